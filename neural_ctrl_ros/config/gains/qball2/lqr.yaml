format: 1
controller: lqr
gains:
  preview: 0.19
  scale_thrust: true
  position: {frequency: 2.2, observer: 4.0, smoothing: 10.0, max_trim: 15.0}
