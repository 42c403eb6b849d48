format: 1
controller: pid
gains:
  preview: 0.25
  position: {kp: 6.8, kd: 3.5, ki: 3.5, smoothing: 1.5}
  heading: {kp: 9.0, kd: 5.8, ki: 14.0, max_trim: 25.0, max_integrated: 1.0}
