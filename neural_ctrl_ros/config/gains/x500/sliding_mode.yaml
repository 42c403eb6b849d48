format: 1
controller: sliding_mode
gains:
  preview: 0.19
  scale_thrust: true
  position: {kp: 4.0, kd: 2.4, reaching: 1.2, lead: 0.08, smoothing: 10.0, max_trim: 15.0}
