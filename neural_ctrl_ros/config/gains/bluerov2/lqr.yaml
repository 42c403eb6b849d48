format: 1
controller: lqr
gains:
  preview: 0.22
