format: 1
kind: multirotor
description: a hover in 5 m/s of wind with gusts
duration: 120
start: [0, 0, 1.5, 0]  # x, y, z, yaw; the ground is at z = 0
path:
  shape: hold
  duration: 120
air: {wind: 5.0, gusts: 0.6}  # m/s, from any direction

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
