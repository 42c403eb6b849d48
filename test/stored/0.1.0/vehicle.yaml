# Identified from 'dive'.
# What the data did not show is as in the file before.
# Scale: the thrusters' mean gain is taken as 1, so masses, drags and buoyancy are in the
# newtons of the vehicle file's thrust curves.
# Only the model file holds the flow, and these:
#   thruster_1_gain 0.94
#   thruster_2_gain 0.84
#   thruster_3_gain 1.14
#   thruster_4_gain 1.08
#   thruster_5_gain 0.94
#   thruster_6_gain 1.07
format: 1
name: bluerov2
kind: marine
description: BlueROV2 with six thrusters; low drag; pitch is not driven
gains: bluerov2
mass: 11.5
inertia: [0.16, 0.16, 0.16]
delay: 0.098129
lag: 0.099585
limits: {speed: 0.65, acceleration: 0.8, yaw_rate: 1.2, yaw_acceleration: 1.5}
parameters: {supervisor.max_heading_error: 1.4, supervisor.saturation_time: 10}
buoyancy: 118.73
centre_of_buoyancy: [0.0015922, 0.00057031, 0.047379]
added_mass: [6.4704, 17.095, 20.283, 0.12, 0.16312, 0.17584]
linear_damping: [6.3401, 12.781, 4.2327, 0.07, 0.17913, 0.033833]
quadratic_damping: [17.852, 27.326, 35.08, 1.55, 1.6914, 1.3415]
thrusters:
- position: [0.14, -0.092, -0.011]
  direction: [-1.0, -1.0, 0.0]
- position: [0.14, 0.092, -0.011]
  direction: [-1.0, 1.0, 0.0]
- position: [-0.15, -0.092, -0.011]
  direction: [1.0, -1.0, 0.0]
- position: [-0.15, 0.092, -0.011]
  direction: [1.0, 1.0, 0.0]
- position: [0.0, -0.109, 0.066]
  direction: [0.0, 0.0, -1.0]
- position: [0.0, 0.109, 0.066]
  direction: [0.0, 0.0, -1.0]
thrust_curves:
- voltage: 10.0
  dead_band: 0.1
  forward: [18.27, 16.36]
  reverse: [14.69, 12.58]
  peak_current: 13.6
- voltage: 12.0
  dead_band: 0.09
  forward: [21.99, 21.32]
  reverse: [18.11, 15.62]
  peak_current: 17.1
- voltage: 14.0
  dead_band: 0.08
  forward: [25.33, 26.76]
  reverse: [21.01, 19.38]
  peak_current: 20.7
- voltage: 16.0
  dead_band: 0.07
  forward: [28.23, 31.32]
  reverse: [22.93, 23.4]
  peak_current: 24.3
- voltage: 18.0
  dead_band: 0.07
  forward: [25.1, 43.0]
  reverse: [23.61, 28.52]
  peak_current: 28.2
- voltage: 20.0
  dead_band: 0.065
  forward: [19.91, 56.19]
  reverse: [18.95, 37.1]
  peak_current: 32.2
voltage: 16.0
levelling: {kp: 0.0, kd: 3.0, ki: 2.0, stiffening: 0.0, max_trim: 10.0}
