format: 1
controller: dncs
gains:
  position: {k1: 5.0, k2: 3.3, k_id1: 4.0, rate: 35.0, mix: 0.4, drag_rate: 0.05, gain_rate: 5.0}
  heading: {k1: 6.0, k2: 5.4, k_id2: 23.0, rate: 40.0, gain_rate: 0.9}
