"""Rotations for a whole log at once. Quaternions are rows of w, x, y and z; NaN passes through."""

import numpy as np
from numpy.typing import NDArray

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.rotations import Quat, compose, rotate, unrotate
from neural_ctrl_ros.maths.vectors import Vec3


def is_unit(quaternions: Array) -> NDArray[np.bool_]:
    """Near enough to be meant as a rotation."""
    return np.abs(np.einsum("ij,ij->i", quaternions, quaternions) - 1) < 0.2


def unit(quaternions: Array) -> Array:
    """Normalised; NaN for what is no rotation."""
    lengths = np.where(is_unit(quaternions), np.linalg.norm(quaternions, axis=1), np.nan)
    return quaternions / lengths[:, None]


def angles_of(quaternions: Array) -> Array:
    """Roll, pitch and yaw: the turns about x, then y, then z of the world."""
    w, x, y, z = unit(quaternions).T
    roll = np.arctan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y))
    pitch = np.arcsin(np.clip(2 * (w * y - x * z), -1, 1))
    yaw = np.arctan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
    return np.column_stack([roll, pitch, yaw])


def quaternions_of(angles: Array) -> Array:
    """The inverse of `angles_of`."""
    (cr, cp, cy), (sr, sp, sy) = np.cos(angles.T / 2), np.sin(angles.T / 2)
    w, x = cr * cp * cy + sr * sp * sy, sr * cp * cy - cr * sp * sy
    y, z = cr * sp * cy + sr * cp * sy, cr * cp * sy - sr * sp * cy
    return np.column_stack([w, x, y, z])


def to_world(quaternions: Array, vectors: Array) -> Array:
    return np.column_stack(rotate(_columns(quaternions), Vec3(*vectors.T)))


def to_body(quaternions: Array, vectors: Array) -> Array:
    return np.column_stack(unrotate(_columns(quaternions), Vec3(*vectors.T)))


def turns_between(before: Array, after: Array) -> Array:
    """Rotation vectors in the body frame, the shorter way round."""
    w, v = compose(_columns(before * [1, -1, -1, -1]), _columns(after))
    axes = np.column_stack(v)
    sine = np.maximum(np.linalg.norm(axes, axis=1), 1e-12)
    return axes * np.copysign(2 * np.arctan2(sine, np.abs(w)) / sine, w)[:, None]


def wrapped(angles: Array) -> Array:
    return (angles + np.pi) % (2 * np.pi) - np.pi


def unwrapped(angles: Array) -> Array:
    known, result = np.isfinite(angles), angles.copy()
    result[known] = np.unwrap(angles[known])
    return result


def _columns(quaternions: Array) -> Quat:
    w, *v = unit(quaternions).T
    return Quat(w, Vec3(*v))
