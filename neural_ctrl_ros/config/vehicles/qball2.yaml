# Body frame: forward, left, up, from the centre of gravity. SI units.
format: 1
name: qball2
kind: multirotor
description: Quanser QBall 2, a caged indoor quadrotor with slow rotors
gains: qball2
command: attitude  # attitude and thrust; or wrench, for a mixer

# Quanser's lab file QBall_2_System_Parameters.m: round nominal figures. The rotors' order and
# spin are assumed.
mass: 1.79
inertia: [0.03, 0.03, 0.04]
rotor_thrust: 12.0
rotor_torque: 0.0333  # 0.4 N m at 12 N
lag: 0.067  # 15 rad/s
clearance: 0.3
rotors:
  - {position: [0.2, 0, 0], spin: cw}  # front
  - {position: [-0.2, 0, 0], spin: cw}  # rear
  - {position: [0, 0.2, 0], spin: ccw}  # left
  - {position: [0, -0.2, 0], spin: ccw}  # right

# Estimates. The attitude lag is PX4's; Quanser's stock gains work out at about 0.2 s.
rotor_radius: 0.127
delay: 0.04
attitude_lag: 0.15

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
