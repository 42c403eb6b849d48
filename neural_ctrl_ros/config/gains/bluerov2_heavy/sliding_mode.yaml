format: 1
controller: sliding_mode
gains:
  position:
    kp: 6.5
    kd: 3.0
    smoothing: 0.6
    reaching: 0.66
    switching: 0.132
    layer: 0.3
    lead: 0.03
  heading:
    kp: 8.0
    kd: 4.5
    reaching: 1.2
    switching: 0.24
    layer: 0.3
    lead: 0.03
