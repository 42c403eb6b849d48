shape: helix
radius: 1.0
speed: 0.2
climb: -0.5
laps: 2
