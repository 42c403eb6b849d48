format: 1
kind: marine
description: a fast figure eight, 2 m by 1 m, with changes of depth and heading
duration: 120
start: [0, 0, -5, 0]  # x, y, z, yaw
path:
  shape: figure_eight
  length: 2.0
  width: 1.0
  height: 0.5
  yaw_swing: 1.6
  speed: 0.6
  laps: 9
vehicles:
  bluerov2_heavy: {path.speed: 0.4}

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
  rate: 50
  position_noise: 0.004
  velocity_noise: 0.01
