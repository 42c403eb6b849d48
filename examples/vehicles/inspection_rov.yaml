# An invented vehicle, five times as heavy as a BlueROV2, to show what a file needs.
# Body frame: forward, left, up, from the centre of gravity. SI units.
# Six-vectors: surge, sway, heave, roll, pitch, yaw.
format: 1
name: inspection_rov
kind: marine
description: a 60 kg ROV with four vectored thrusters and three vertical ones
gains: bluerov2_heavy

mass: 60
inertia: [2.6, 4.4, 5.2]
buoyancy: 598  # 9 N more than its weight
centre_of_buoyancy: [0, 0, 0.08]
added_mass: [28, 45, 62, 1.2, 2.4, 2.2]
linear_damping: [15, 22, 28, 2, 3, 3]
quadratic_damping: [95, 150, 210, 6, 10, 9]

thrusters:
  - {position: [0.32, -0.22, 0], direction: [1, 0.7, 0]}  # front right
  - {position: [0.32, 0.22, 0], direction: [1, -0.7, 0]}  # front left
  - {position: [-0.32, -0.22, 0], direction: [1, -0.7, 0]}  # rear right
  - {position: [-0.32, 0.22, 0], direction: [1, 0.7, 0]}  # rear left
  - {position: [0.16, -0.24, 0.15], direction: [0, 0, 1]}  # right
  - {position: [0.16, 0.24, 0.15], direction: [0, 0, 1]}  # left
  - {position: [-0.32, 0, 0.15], direction: [0, 0, 1]}  # rear

# One row is enough: 140 N forward and 120 N in reverse.
voltage: 48
thrust_curves:
  - {voltage: 48, dead_band: 0.04, forward: [40, 110], reverse: [35, 94], peak_current: 20}

delay: 0.10
lag: 0.15
limits: {speed: 0.7, acceleration: 0.6, yaw_rate: 0.8, yaw_acceleration: 1.0}
