format: 1
controller: imaginary_world
gains:
  preview: 0.2
  heading: {observer: 1.2}
