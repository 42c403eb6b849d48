# Body frame: forward, left, up, from the centre of gravity. SI units.
# Six-vectors: surge, sway, heave, roll, pitch, yaw.
format: 1
name: bluerov2_heavy
kind: marine
description: BlueROV2 Heavy with eight thrusters; high drag
gains: bluerov2_heavy

# von Benzon et al. 2022, doi 10.3390/jmse10121898, as transcribed in
# ViktorNfa/bluerov2_dynamics. Buoyancy: 0.0134 m³ of fresh water.
mass: 13.5
inertia: [0.26, 0.23, 0.37]
buoyancy: 131.45
centre_of_buoyancy: [0, 0, 0.01]
added_mass: [6.36, 7.12, 18.68, 0.189, 0.135, 0.222]
linear_damping: [13.7, 0, 33.0, 0, 0.8, 0]
quadratic_damping: [141, 217, 190, 1.19, 0.47, 1.5]

# Positions: the same source, made symmetric. Order and directions: ArduSub's vectored 6-DOF
# frame, with every MOT_n_DIRECTION at 1.
thrusters:
  - {position: [0.156, -0.111, -0.085], direction: [-1, -1, 0]}  # front right
  - {position: [0.156, 0.111, -0.085], direction: [-1, 1, 0]}  # front left
  - {position: [-0.156, -0.111, -0.085], direction: [1, -1, 0]}  # rear right
  - {position: [-0.156, 0.111, -0.085], direction: [1, 1, 0]}  # rear left
  - {position: [0.12, -0.218, 0], direction: [0, 0, -1]}  # vertical, front right
  - {position: [0.12, 0.218, 0], direction: [0, 0, -1]}  # vertical, front left
  - {position: [-0.12, -0.218, 0], direction: [0, 0, -1]}  # vertical, rear right
  - {position: [-0.12, 0.218, 0], direction: [0, 0, -1]}  # vertical, rear left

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

# Chosen in simulation. At 0.6 m/s the Munk moment tilts it by a radian.
limits: {speed: 0.45, acceleration: 0.8, yaw_rate: 1.2, yaw_acceleration: 1.5}
levelling: {kp: 13.0, kd: 10.0, ki: 1.8, stiffening: 3.7}
parameters:
  supervisor.max_heading_error: 1.4  # a weak thruster can twist the heading by a radian
  supervisor.saturation_time: 10  # a head current can take all thrust while the path is kept
