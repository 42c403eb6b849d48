format: 1
controller: pid_dob
gains:
  preview: 0.17
  scale_thrust: true
  position:
    kp: 5.2
    kd: 2.75
    bandwidth: 0.9
    smoothing: 10.0
    max_trim: 15.0
