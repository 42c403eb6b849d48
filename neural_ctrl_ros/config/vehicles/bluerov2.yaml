# Body frame: forward, left, up, from the centre of gravity. SI units.
# Six-vectors: surge, sway, heave, roll, pitch, yaw.
format: 1
name: bluerov2
kind: marine
description: BlueROV2 with six thrusters; low drag; pitch is not driven
gains: bluerov2

# Wu 2018 (Flinders University thesis), as transcribed in OsloMet-OceanLab/BlueROV2. They were
# found for a Heavy; no set with added mass is published for this frame.
mass: 11.5
inertia: [0.16, 0.16, 0.16]
buoyancy: 114.8
added_mass: [5.5, 12.7, 14.57, 0.12, 0.12, 0.12]
linear_damping: [4.03, 6.22, 5.18, 0.07, 0.07, 0.07]
quadratic_damping: [18.18, 21.66, 36.99, 1.55, 1.55, 1.55]

# Geometry: the Gazebo model clydemcqueen/bluerov2_gz. Order and directions: ArduSub's vectored
# frame, with every MOT_n_DIRECTION at 1.
centre_of_buoyancy: [0, 0, 0.049]
thrusters:
  - {position: [0.14, -0.092, -0.011], direction: [-1, -1, 0]}  # front right
  - {position: [0.14, 0.092, -0.011], direction: [-1, 1, 0]}  # front left
  - {position: [-0.15, -0.092, -0.011], direction: [1, -1, 0]}  # rear right
  - {position: [-0.15, 0.092, -0.011], direction: [1, 1, 0]}  # rear left
  - {position: [0, -0.109, 0.066], direction: [0, 0, -1]}  # right
  - {position: [0, 0.109, 0.066], direction: [0, 0, -1]}  # left

# T200 thruster: a x + b x² fitted to Blue Robotics' bollard data, "T200 Public Performance
# Data 10-20V, September 2019" (RMS residual 0.15 to 0.6 N). Dead band: half its width / 400 µs.
voltage: 16.0
thrust_curves:
  - {voltage: 10, dead_band: 0.100, forward: [18.27, 16.36], reverse: [14.69, 12.58], peak_current: 13.6}
  - {voltage: 12, dead_band: 0.090, forward: [21.99, 21.32], reverse: [18.11, 15.62], peak_current: 17.1}
  - {voltage: 14, dead_band: 0.080, forward: [25.33, 26.76], reverse: [21.01, 19.38], peak_current: 20.7}
  - {voltage: 16, dead_band: 0.070, forward: [28.23, 31.32], reverse: [22.93, 23.40], peak_current: 24.3}
  - {voltage: 18, dead_band: 0.070, forward: [25.10, 43.00], reverse: [23.61, 28.52], peak_current: 28.2}
  - {voltage: 20, dead_band: 0.065, forward: [19.91, 56.19], reverse: [18.95, 37.10], peak_current: 32.2}

# Estimates: no measurement is published of the whole chain, or of a T200 reversing.
delay: 0.10
lag: 0.12

# Chosen in simulation. From 0.8 m/s through the water, the Munk moment in pitch is stronger than
# the righting moment, and this frame has no thruster to oppose it.
limits: {speed: 0.65, acceleration: 0.8, yaw_rate: 1.2, yaw_acceleration: 1.5}
levelling: {kp: 0.0, kd: 3.0, ki: 2.0}
parameters:
  supervisor.max_heading_error: 1.4  # a weak thruster can twist the heading by a radian
  supervisor.saturation_time: 10  # a head current can take all thrust while the path is kept
