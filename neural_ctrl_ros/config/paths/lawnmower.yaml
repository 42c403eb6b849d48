shape: lawnmower
length: 4.0
spacing: 1.0
lanes: 4
speed: 0.2
heading: path
