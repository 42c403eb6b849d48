format: 1
controller: pid
gains:
  preview: 0.17
  scale_thrust: true
  position:
    kp: 5.4
    kd: 3.4
    ki: 3.0
    max_integrated: 1.0
    smoothing: 10.0
    max_trim: 15.0
