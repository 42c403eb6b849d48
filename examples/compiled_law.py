"""A law that is compiled like the shipped ones: numbers, loops and records, and no allocation.

neural-ctrl sim rov_helix --vehicle bluerov2 --controller examples/compiled_law.py
"""

import math
from typing import NamedTuple

from neural_ctrl_ros.controllers.interface import Controller, Gains, Situation
from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import component
from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.maths.vectors import copy
from neural_ctrl_ros.support.settings import parameter


class SoftGains(Gains):
    kp: float = parameter(4.0, "stiffness near the reference", "1/s²", (0, 100), tune=(1, 20))
    kd: float = parameter(3.0, "damping", "1/s", (0, 100), tune=(1, 10))
    softness: float = parameter(0.3, "error at which the spring gives way", "m, rad", (0.01, 10))
    bandwidth: float = parameter(1.0, "of the trim", "rad/s", (0, 10), tune=(0.2, 5))


class SoftMemory(Record):
    bias: Array4


@component
class SoftSpring(NamedTuple):
    """A spring that saturates, with a damper and a slow trim."""

    gains: SoftGains
    memory: SoftMemory

    def reset(self, now: Situation) -> None:
        copy(self.memory.bias, now.disturbance)

    def step(self, now: Situation, demand: Array) -> None:
        gains, bias = self.gains, self.memory.bias
        for axis in range(4):
            bias[axis] += blend(gains.bandwidth, now.dt) * (now.unexplained[axis] - bias[axis])
            spring = gains.kp * gains.softness * math.tanh(now.error[axis] / gains.softness)
            damper = gains.kd * now.error_rate[axis]
            demand[axis] = now.feedforward[axis] + spring + damper - bias[axis]


CONTROLLER = Controller("soft_spring", "a saturating spring", ("marine",), SoftGains, SoftSpring)
