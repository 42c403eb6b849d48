format: 1
controller: sliding_mode
gains:
  position:
    kp: 6.0
    kd: 2.8
    smoothing: 0.9
    reaching: 0.42
    switching: 0.084
    layer: 0.3
    lead: 0.03
  heading:
    kp: 11.0
    kd: 6.0
    reaching: 0.9
    switching: 0.18
    layer: 0.3
    lead: 0.03
