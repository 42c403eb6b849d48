shape: circle
radius: 1.0
speed: 0.2
laps: 1
