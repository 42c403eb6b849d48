format: 1
controller: sliding_mode
gains:
  preview: 0.16
  scale_thrust: true
  position:
    kp: 6.5
    kd: 2.9
    reaching: 0.5
    lead: 0.086
    smoothing: 10.0
    max_trim: 15.0
    switching: 0.3
    layer: 1.0
