"""Horizontal control of a multirotor that is heavier, or weaker, than its file says.

What holds it up also pushes it sideways, so the vertical disturbance tells by how much every
horizontal demand falls short. PX4 gets the same effect from its hover thrust estimate.
"""

from neural_ctrl_ros.controllers.interface import Situation
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.vehicles.motion import GRAVITY

_LEAST, _MOST = 0.5, 2.2


@kernel
def remove_thrust_error(now: Situation) -> float:
    """Restate x and y as if the file were right, and return the factor for their demand."""
    scale = min(max(1 - now.disturbance[2] / GRAVITY, _LEAST), _MOST)
    for axis in range(2):
        shortfall = now.felt[axis] * (1 - 1 / scale)
        now.felt[axis] -= shortfall
        now.unexplained[axis] += shortfall
        now.disturbance[axis] += shortfall
    return float(scale)
