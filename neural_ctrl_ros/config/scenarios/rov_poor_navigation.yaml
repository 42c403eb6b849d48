format: 1
kind: marine
description: the helix on 10 Hz odometry with 3 cm noise and drop-outs
duration: 120
start: [0, 0, -5, 0]  # x, y, z, yaw
path:
  shape: helix
  radius: 2.0
  speed: 0.3
  climb: -1.0  # m a lap
  laps: 3

# [from, to] is drawn for each seed; one number fixes it. Factors multiply the vehicle file.
plant:
  mass: [0.9, 1.1]
  added_mass: [0.7, 1.3]
  damping: [0.5, 1.5]
  buoyancy: [-5, 5]  # N
  thruster_gain: [0.7, 1.1]
  delay: [0.06, 0.14]  # s
  lag: [0.05, 0.2]  # s
water:
  current: [0, 0.3]  # m/s
  turbulence: 0.03
sensors:
  rate: 10
  position_noise: 0.03
  velocity_noise: 0.01
  dropout_length: 0.3  # s
  dropout_interval: 5
