"""Between our frames and an autopilot's: north-east-down world, forward-right-down body.

Each swap is its own inverse. Components may be numbers, or whole columns of a log.
"""

from collections.abc import Iterable
from typing import Any

from neural_ctrl_ros.maths.rotations import Quat, rotate, unrotate
from neural_ctrl_ros.maths.vectors import Vec3

_HALF_ROOT = 0.5**0.5
Components = tuple[Any, ...]


def swap_world(vector: Iterable[Any]) -> Components:
    north, east, down = vector
    return (east, north, -down)


def swap_body(vector: Iterable[Any]) -> Components:
    forward, right, down = vector
    return (forward, -right, -down)


def swap_attitude(quaternion: Iterable[Any]) -> Components:
    """Of a body-to-world quaternion (w, x, y, z)."""
    w, x, y, z = quaternion
    return tuple(_HALF_ROOT * part for part in (w + z, x + y, x - y, w - z))


def swap_state(state: Iterable[Any]) -> Components:
    """Of the 13 numbers of a state: position, attitude, then velocity and rates in the body."""
    s = tuple(state)
    return (*swap_world(s[:3]), *swap_attitude(s[3:7]), *swap_body(s[7:10]), *swap_body(s[10:]))


def to_body(quaternion: Iterable[Any], vector: Iterable[Any]) -> Components:
    """A world vector in the body frame, within either convention."""
    w, *axis = quaternion
    return tuple(unrotate(Quat(w, Vec3(*axis)), Vec3(*vector)))


def to_world(quaternion: Iterable[Any], vector: Iterable[Any]) -> Components:
    w, *axis = quaternion
    return tuple(rotate(Quat(w, Vec3(*axis)), Vec3(*vector)))
