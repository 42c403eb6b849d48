format: 1
controller: imaginary_world
gains:
  preview: 0.2
  heading: {max_demand: 25.0}
