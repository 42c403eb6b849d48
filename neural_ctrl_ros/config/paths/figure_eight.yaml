shape: figure_eight
length: 2.0
width: 1.0
speed: 0.3
laps: 2
