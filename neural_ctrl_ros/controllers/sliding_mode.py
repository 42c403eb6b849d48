"""Integral sliding mode with a boundary layer.

    a = feed-forward + kp ê + kd (ė + lead · ë) + u        u = k s + η s / √(|s|² + φ²)

s is the velocity that the nominal PD loop would have, less the measured one, so the motion
starts on the surface: ds/dt = −(u + unexplained acceleration). It is driven by what the actuators
really gave, so nothing winds up. |s| is taken over x, y and z together: no direction is special.
"""

import math
from typing import NamedTuple

from neural_ctrl_ros.controllers.forms import FieldGains
from neural_ctrl_ros.controllers.interface import Controller, Situation
from neural_ctrl_ros.controllers.observed_pd import LeadingAxis, error_acceleration
from neural_ctrl_ros.controllers.pid import PdMemory, pd_demand, restart_pd
from neural_ctrl_ros.maths.kernels import component, kernel
from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.maths.vectors import clip, load, norm
from neural_ctrl_ros.support.settings import parameter
from neural_ctrl_ros.vehicles.motion import YAW


class SlidingAxis(LeadingAxis):
    reaching: float = parameter(1.0, "linear reaching gain, k", "1/s", (0.01, 100), tune=(0.1, 15))
    switching: float = parameter(
        0.3, "switching gain, η", "m/s², rad/s²", (0, 100), tune=(0.02, 10)
    )
    layer: float = parameter(0.3, "boundary layer, φ", "m/s, rad/s", (0.001, 100), tune=(0.02, 5))


class SlidingModeGains(FieldGains):
    position: SlidingAxis = SlidingAxis()
    heading: SlidingAxis = SlidingAxis(kp=8.0, kd=4.0, max_trim=15.0)


class SlidingModeMemory(Record):
    pd: PdMemory  # its trim is u
    surface: Array4  # s


@component
class SlidingMode(NamedTuple):
    gains: SlidingModeGains
    memory: SlidingModeMemory

    def reset(self, now: Situation) -> None:
        memory = self.memory
        restart_pd(memory.pd, now)
        for axis in range(4):
            gains = self.gains.heading if axis == YAW else self.gains.position
            memory.surface[axis] = memory.pd.trim[axis] / _slope(gains, 0.0)

    def step(self, now: Situation, demand: Array) -> None:
        memory, s = self.memory, self.memory.surface
        distance = norm(load(s, 0))
        for axis in range(4):
            gains = self.gains.heading if axis == YAW else self.gains.position
            slope = _slope(gains, abs(s[YAW]) if axis == YAW else distance)
            moved = (s[axis] - now.dt * now.unexplained[axis]) / (1 + now.dt * slope)
            s[axis] = clip(moved, gains.max_trim / slope)
            memory.pd.trim[axis] = u = slope * s[axis]
            sooner = gains.lead * error_acceleration(now, axis, -u)
            demand[axis] = pd_demand(gains, memory.pd, now, axis) + gains.kd * sooner + u


@kernel
def _slope(gains: SlidingAxis, distance: float) -> float:
    """u over s, at that distance from the surface."""
    return gains.reaching + gains.switching / math.hypot(distance, gains.layer)


CONTROLLER = Controller(
    "sliding_mode",
    "integral sliding mode with a boundary layer",
    ("marine", "multirotor"),
    SlidingModeGains,
    SlidingMode,
)
