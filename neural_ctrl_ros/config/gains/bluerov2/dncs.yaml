format: 1
controller: dncs
gains:
  position: {k1: 4.7, k2: 3.2, k_id1: 4.0, rate: 22.0, drag_rate: 0.04, gain_rate: 20.0}
  heading: {k1: 8.4, k2: 4.3, k_id2: 26.0, rate: 18.0, gain_rate: 0.9}
