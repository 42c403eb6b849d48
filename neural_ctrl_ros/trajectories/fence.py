"""The box that the vehicle must stay in."""

import numpy as np
from pydantic import model_validator

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import Settings, parameter

FAR = 1e8
MARGIN = 0.2  # m inside the fence at which a joystick or a brake stops the reference
_ANYWHERE = (-FAR, FAR)


class Fence(Settings):
    x_min: float = parameter(-FAR, "western side", "m", _ANYWHERE)
    x_max: float = parameter(FAR, "eastern side", "m", _ANYWHERE)
    y_min: float = parameter(-FAR, "southern side", "m", _ANYWHERE)
    y_max: float = parameter(FAR, "northern side", "m", _ANYWHERE)
    z_max: float = parameter(FAR, "ceiling", "m", _ANYWHERE)
    max_depth: float = parameter(100.0, "floor, as a distance below z = 0", "m", _ANYWHERE)

    @model_validator(mode="after")
    def _has_room(self) -> "Fence":
        if self.x_min >= self.x_max or self.y_min >= self.y_max or -self.max_depth >= self.z_max:
            raise ValueError("leaves no room: each lower side must be below its upper side")
        return self


@kernel
def fence_bounds(fence: Fence, axis: int) -> tuple[float, float]:
    if axis == 0:
        return fence.x_min, fence.x_max
    if axis == 1:
        return fence.y_min, fence.y_max
    return -fence.max_depth, fence.z_max


def check_inside(fence: Fence, times: Array, poses: Array) -> None:
    for axis, name in enumerate("xyz"):
        low, high = fence_bounds(fence, axis)
        outside = np.flatnonzero((poses[:, axis] < low) | (poses[:, axis] > high))
        if len(outside):
            value = poses[outside[0], axis]
            raise InputError(
                f"it leaves the fence after {times[outside[0]]:.1f} s: {name} is {value:.2f} m, "
                f"past {low if value < low else high:g} m"
            )
