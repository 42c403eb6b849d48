format: 1
kind: marine
description: the figure eight on a plant that gets the commanded wrench as it is, one step later
path: {shape: figure_eight, length: 2.0, width: 1.0, height: 0.5, yaw_swing: 1.6, speed: 0.4, laps: 9}
plant:
  delay: 0.02
  lag: 0.001
  thruster_gain: 1
  dead_band_error: 0
  inflow_loss: 0
  voltage: 1
  battery_resistance: 0
  battery_drain: 0
