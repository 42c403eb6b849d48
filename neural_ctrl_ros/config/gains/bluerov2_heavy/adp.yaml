format: 1
controller: adp
gains:
  preview: 0.22
