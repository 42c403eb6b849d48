format: 1
controller: pid
gains:
  preview: 0.19
  scale_thrust: true
  position: {kp: 4.5, kd: 2.8, ki: 2.5, max_integrated: 1.0, smoothing: 10.0, max_trim: 15.0}
