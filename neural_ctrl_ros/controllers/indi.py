"""Incremental nonlinear dynamic inversion, on the translational axes and the heading.

    a = H(felt) + (a_wanted − H(measured acceleration))        H = ω² / (s² + 2ζω s + ω²)

The same filter acts on the input and on the acceleration, which keeps them in step, and the
increment is taken from what the actuators really gave, so nothing winds up. Rearranged, it is
the observer of `observed_pd` with ψ = 1.
"""

from typing import NamedTuple

from neural_ctrl_ros.controllers.interface import Controller, Gains, Situation
from neural_ctrl_ros.controllers.observed_pd import (
    ObservedAxis,
    ObservedMemory,
    observed_demand,
    restart_observed,
)
from neural_ctrl_ros.maths.kernels import component
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.vehicles.motion import YAW


class IndiGains(Gains):
    position: ObservedAxis = ObservedAxis()
    heading: ObservedAxis = ObservedAxis(kp=8.0, kd=4.0, max_trim=15.0)


@component
class Indi(NamedTuple):
    gains: IndiGains
    memory: ObservedMemory

    def reset(self, now: Situation) -> None:
        restart_observed(self.memory, now)

    def step(self, now: Situation, demand: Array) -> None:
        for axis in range(4):
            gains = self.gains.heading if axis == YAW else self.gains.position
            demand[axis] = observed_demand(gains, self.memory, now, axis, 0.0, 1.0)


CONTROLLER = Controller(
    "indi", "incremental nonlinear dynamic inversion", ("marine", "multirotor"), IndiGains, Indi
)
