format: 1
controller: pid
gains:
  preview: 0.19
  position: {kp: 4.5, kd: 2.8, ki: 2.5, smoothing: 10.0, max_trim: 15.0}
