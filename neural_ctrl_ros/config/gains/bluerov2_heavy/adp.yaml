format: 1
controller: adp
gains:
  preview: 0.22
  heading: {bandwidth: 4.5, q_rate: 10.0, q_error: 76.0, max_trim: 25.0}
