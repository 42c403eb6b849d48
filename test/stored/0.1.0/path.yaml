# Brisk moves along each axis, for the imaginary world to learn from. It needs 0.6 m of room.
shape: waypoints
relative: true
speed: 0.3
acceleration: 0.5
yaw_rate: 0.8
points:
  - {x: 0, y: 0, z: 0.3, yaw: 0}
  - {x: 0, y: 0, z: -0.2, yaw: 0.6}
  - {x: 0.4, y: 0, z: 0, yaw: 0}
  - {x: -0.4, y: 0, z: 0, yaw: 0}
  - {x: 0, y: 0.4, z: 0.2, yaw: -0.6}
  - {x: 0, y: -0.4, z: 0, yaw: 0}
  - {x: 0.2, y: 0.2, z: -0.2, yaw: 0.5}
  - {x: -0.2, y: 0.1, z: 0.2, yaw: -0.4}
  - {x: 0, y: 0, z: 0, yaw: 0}
