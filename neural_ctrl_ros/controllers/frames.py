"""Axes turned to a heading, so that a law with weights per axis does not depend on east."""

import math

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array


@kernel
def along(values: Array, axis: int, heading: float) -> float:
    """One of forward, left, up and yaw, from `values` on the world's four axes."""
    if axis >= 2:
        return float(values[axis])
    angle = heading + axis * math.pi / 2
    return float(values[0] * math.cos(angle) + values[1] * math.sin(angle))


@kernel
def to_world(values: Array, heading: float) -> None:
    values[0], values[1] = along(values, 0, -heading), along(values, 1, -heading)
