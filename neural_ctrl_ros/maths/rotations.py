"""Unit quaternions (w, x, y, z) that turn body vectors into world vectors."""

import math
from typing import NamedTuple

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.vectors import Vec3, cross, dot, norm


class Quat(NamedTuple):
    w: float
    v: Vec3


@kernel
def rotate(q: Quat, body: Vec3) -> Vec3:
    t = cross(q.v, body) * 2.0
    return body + t * q.w + cross(q.v, t)


@kernel
def unrotate(q: Quat, world: Vec3) -> Vec3:
    return rotate(Quat(-q.w, q.v), world)


@kernel
def compose(a: Quat, b: Quat) -> Quat:
    """The Hamilton product: `b` first, then `a`."""
    return Quat(a.w * b.w - dot(a.v, b.v), b.v * a.w + a.v * b.w + cross(a.v, b.v))


@kernel
def normalised(q: Quat) -> Quat:
    scale = 1.0 / math.sqrt(q.w * q.w + dot(q.v, q.v))
    return Quat(q.w * scale, q.v * scale)


@kernel
def from_rotation_vector(turn: Vec3) -> Quat:
    angle = norm(turn)
    return Quat(math.cos(angle / 2), turn * (math.sin(angle / 2) / angle if angle > 1e-9 else 0.5))


@kernel
def to_rotation_vector(q: Quat) -> Vec3:
    """The shorter way round, whichever sign `q` has."""
    sine = norm(q.v)
    scale = 2 * math.atan2(sine, abs(q.w)) / sine if sine > 1e-9 else 2.0
    return q.v * (scale if q.w >= 0 else -scale)


@kernel
def from_yaw(yaw: float) -> Quat:
    return Quat(math.cos(yaw / 2), Vec3(0.0, 0.0, math.sin(yaw / 2)))


@kernel
def yaw_of(q: Quat) -> float:
    """The heading of the nose: zero to the east, growing anticlockwise."""
    x, y, z = q.v
    return math.atan2(2 * (q.w * z + x * y), 1 - 2 * (y * y + z * z))


@kernel
def tilt_of(q: Quat) -> float:
    """The angle between the body's up and the world's."""
    return 2 * math.asin(min(1.0, math.sqrt(q.v.x * q.v.x + q.v.y * q.v.y)))


@kernel
def wrap(angle: float) -> float:
    """The same direction in [-π, π)."""
    return angle - 2 * math.pi * math.floor(angle / (2 * math.pi) + 0.5)
