format: 1
kind: multirotor
description: a circle near the ground in strong gusts, nose along the path, at 100 Hz; it drops a load
rate: 100
start: [0, 0, 0.5, 1.0]
path: {shape: circle, radius: 1.5, speed: 1.8, laps: 23}
air: {wind: 3, gusts: 1.2}
payload: {time: 70, share: -0.15}
plant: {rotor_gain: [0.95, 1.05]}
sensors: {rate: 100, position_noise: 0.004, velocity_noise: 0.03}
