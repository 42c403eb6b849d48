format: 1
controller: adp
gains:
  preview: 0.22
  heading: {max_trim: 25.0}
