format: 1
controller: sliding_mode
gains:
  position:
    kp: 5.5
    kd: 2.6
    smoothing: 0.6
    reaching: 0.75
    switching: 0.1
    layer: 0.3
    lead: 0.03
  heading:
    kp: 6.0
    kd: 2.8
    reaching: 0.8
    switching: 0.12
    layer: 0.3
    lead: 0.03
