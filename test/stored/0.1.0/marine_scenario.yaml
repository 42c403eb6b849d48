format: 1
kind: marine
description: a lawnmower survey that picks up 2 kg, off-centre, half-way
duration: 120
start: [0, 0, -5, 0]  # x, y, z, yaw
path:
  shape: lawnmower
  length: 4.0
  spacing: 1.0
  lanes: 5
  speed: 0.3
  heading: path
payload: {time: 60, mass: 2.0, weight: 10.0, position: [0.1, 0.03, -0.1]}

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
