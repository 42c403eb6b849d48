format: 1
controller: pid
gains:
  preview: 0.22
  position: {kp: 6.5, kd: 3.1, ki: 3.0, smoothing: 0.6, max_integrated: 0.5}
  heading: {kp: 12.0, kd: 5.0, ki: 9.0}
