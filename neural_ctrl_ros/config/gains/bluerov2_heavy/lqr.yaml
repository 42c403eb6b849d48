format: 1
controller: lqr
gains:
  preview: 0.22
  heading: {frequency: 4.3, rate_cost: 0.3, observer: 9.0, max_trim: 25.0}
