"""PD with model feed-forward and a disturbance observer in place of the integral.

    a = feed-forward + kp ê + kd ė − d̂        d̂ = L/(s + L) · (measured − modelled acceleration)

The model is driven by what the actuators were really given, so nothing winds up.
"""

from typing import NamedTuple

from neural_ctrl_ros.controllers.interface import Controller, Gains, Situation
from neural_ctrl_ros.controllers.pid import PdAxis, PdMemory, pd_demand, restart_pd
from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import component
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.vectors import clip
from neural_ctrl_ros.support.settings import parameter
from neural_ctrl_ros.vehicles.motion import YAW


class DobAxis(PdAxis):
    bandwidth: float = parameter(1.5, "of the observer, L", "rad/s", (0, 100), tune=(0.2, 20))


class DobGains(Gains):
    position: DobAxis = DobAxis()
    heading: DobAxis = DobAxis(kp=8.0, kd=4.0, max_trim=15.0)


@component
class PidDob(NamedTuple):
    gains: DobGains
    memory: PdMemory

    def reset(self, now: Situation) -> None:
        restart_pd(self.memory, now)

    def step(self, now: Situation, demand: Array) -> None:
        trim = self.memory.trim
        for axis in range(4):
            gains = self.gains.heading if axis == YAW else self.gains.position
            trim[axis] += blend(gains.bandwidth, now.dt) * (-now.unexplained[axis] - trim[axis])
            trim[axis] = clip(trim[axis], gains.max_trim)
            demand[axis] = pd_demand(gains, self.memory, now, axis) + trim[axis]


CONTROLLER = Controller(
    "pid_dob",
    "PD with model feed-forward and a disturbance observer",
    ("marine", "multirotor"),
    DobGains,
    PidDob,
)
