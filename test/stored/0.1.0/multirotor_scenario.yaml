format: 1
kind: multirotor
description: the figure eight, with 25 % more mass from half-way
duration: 120
start: [0, 0, 1.5, 0]  # x, y, z, yaw; the ground is at z = 0
path:
  shape: figure_eight
  length: 2.5
  width: 1.5
  speed: 1.947  # at the crossing; a lap takes 6.3 s
  laps: 20
payload: {time: 60, share: 0.25}

# [from, to] is drawn for each seed; one number fixes it. Factors multiply the vehicle file.
plant:
  mass: [0.85, 1.15]
  thrust_gain: [0.85, 1.15]
  drag: [0.5, 2]
  rotor_drag: [0.05, 0.15]  # 1/s
  delay: [0.02, 0.06]  # s
  attitude_lag: [0.07, 0.22]  # s
sensors:
  rate: 50
  position_noise: 0.002
  velocity_noise: 0.02
