shape: square
side: 1.0
speed: 0.2
