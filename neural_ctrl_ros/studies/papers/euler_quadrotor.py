"""The plant of the wavelet paper: a rigid quadrotor in Euler angles, without rotors or drag."""

import math

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.vectors import Vec3, load, over, store
from neural_ctrl_ros.vehicles.motion import GRAVITY


@kernel
def gyroscopic(inertia: Vec3, rates: Vec3) -> Vec3:
    """Angular acceleration without torque, taking the Euler angles' rates for the body's."""
    (jx, jy, jz), (p, q, r) = inertia, rates
    return over(Vec3((jy - jz) * q * r, (jz - jx) * p * r, (jx - jy) * p * q), inertia)


@kernel
def accelerations(
    position: Array, velocity: Array, thrust: float, torque: Vec3, inertia: Vec3, out: Array
) -> None:
    """Of x, y, z, roll, pitch and yaw: (3.3) to (3.8). `thrust` is per unit mass."""
    roll, pitch, yaw = load(position, 3)
    forward, left = math.cos(roll) * math.sin(pitch), -math.sin(roll)
    c, s = math.cos(yaw), math.sin(yaw)
    out[0], out[1] = (c * forward - s * left) * thrust, (s * forward + c * left) * thrust
    out[2] = math.cos(roll) * math.cos(pitch) * thrust - GRAVITY
    store(out, 3, gyroscopic(inertia, load(velocity, 3)) + over(torque, inertia))
