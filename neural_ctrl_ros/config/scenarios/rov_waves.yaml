format: 1
kind: marine
description: station keeping in irregular waves
duration: 120
start: [0, 0, -5, 0]  # x, y, z, yaw
path:
  shape: hold
  duration: 120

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
  waves: 0.15  # m/s RMS
  wave_period: [3.5, 7]  # s
sensors:
  rate: 50
  position_noise: 0.004
  velocity_noise: 0.01
