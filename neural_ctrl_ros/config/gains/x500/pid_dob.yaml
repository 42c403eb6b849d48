format: 1
controller: pid_dob
gains:
  preview: 0.19
  scale_thrust: true
  position: {kp: 3.5, kd: 2.3, bandwidth: 1.5, smoothing: 10.0, max_trim: 15.0}
