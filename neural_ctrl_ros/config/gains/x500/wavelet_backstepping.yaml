format: 1
controller: wavelet_backstepping
gains:
  preview: 0.19
  scale_thrust: true
  position: {kp: 4.0, kd: 2.6, bandwidth: 4.5, lead: 0.08, smoothing: 10.0, max_trim: 15.0}
