# Body frame: forward, left, up, from the centre of gravity. SI units.
format: 1
name: x500
kind: multirotor
description: Holybro X500 under PX4, as in PX4's Gazebo model
gains: x500
command: attitude  # attitude and thrust; or wrench, for a mixer

# The model x500 of PX4/PX4-gazebo-models. The rotors are in PX4's order.
mass: 2.064  # the body and four rotors
inertia: [0.02167, 0.02167, 0.04]  # of the body alone
rotor_thrust: 8.549  # 8.54858e-6 N s² at 1000 rad/s
rotor_torque: 0.016
lag: 0.019  # the mean of 0.0125 s up and 0.025 s down
rotors:
  - {position: [0.174, -0.174, 0.06], spin: ccw}  # front right
  - {position: [-0.174, 0.174, 0.06], spin: ccw}  # rear left
  - {position: [0.174, 0.174, 0.06], spin: cw}  # front left
  - {position: [-0.174, -0.174, 0.06], spin: cw}  # rear right

# Measured on PX4 v1.15 in software-in-the-loop, with MC_ROLL_P at 6.5. It is about 1 / MC_ROLL_P.
attitude_lag: 0.15

# Estimates.
rotor_radius: 0.127
clearance: 0.23
delay: 0.04

# Estimates: drag is (0.1 + 0.02 |v|) v m/s².
linear_drag: 0.1
quadratic_drag: 0.02

# Chosen in simulation.
limits: {speed: 5.0, acceleration: 6.0, yaw_rate: 1.5, yaw_acceleration: 2.0}
parameters:
  governor: {speed: 0.7, acceleration: 1.0, yaw_rate: 0.7, yaw_acceleration: 1.0}
  limited: {acceleration: 1.0}
  contact: {max_push: 2.0, still_speed: 0.07}
  supervisor:
    max_gap: 0.3
    max_age: 0.3
    max_error: 1.5
    error_time: 2.0
    saturation_time: 3.0
    swing_speed: 1.0
    swing_demand: 4.0
    max_speed: 7.0
    max_tilt: 1.05
