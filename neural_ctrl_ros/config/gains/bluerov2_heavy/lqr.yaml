format: 1
controller: lqr
gains:
  preview: 0.22
  position: {frequency: 2.8, observer: 6.0}
  heading: {max_trim: 25.0}
