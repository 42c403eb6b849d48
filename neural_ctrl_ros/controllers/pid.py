"""PID with model feed-forward: the baseline, and what the supervisor falls back to.

    a = feed-forward + kp ê + kd ė + ki ∫ê

ê is the error through a complementary filter with ė, which removes position noise and adds no
lag. The integral stops in saturation, and grows at a bounded rate. While another law drives, it
follows the disturbance estimate instead, so that it is ready to take over.
"""

from typing import NamedTuple

from neural_ctrl_ros.controllers.interface import Controller, Gains, Situation
from neural_ctrl_ros.maths.filters import complement
from neural_ctrl_ros.maths.kernels import component, kernel
from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.maths.vectors import clip
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.motion import YAW


class PdAxis(Settings):
    kp: float = parameter(5.0, "stiffness", "1/s²", (0, 500), tune=(0.5, 60))
    kd: float = parameter(3.0, "damping", "1/s", (0, 100), tune=(0.5, 20))
    smoothing: float = parameter(
        2.0, "below this the error is measured, above it integrated from its rate", "rad/s",
        (0.1, 1000), tune=(0.3, 30),
    )  # fmt: skip
    max_trim: float = parameter(
        5.0, "largest steady disturbance to cancel", "m/s², rad/s²", (0, 100)
    )


class PidAxis(PdAxis):
    ki: float = parameter(3.0, "integral gain", "1/s³", (0, 1000), tune=(2, 100))
    max_integrated: float = parameter(
        0.15, "error beyond which the integral grows no faster", "m, rad", (0.001, 100)
    )


class PidGains(Gains):
    position: PidAxis = PidAxis()
    heading: PidAxis = PidAxis(kp=8.0, kd=4.0, ki=6.0, max_trim=15.0, max_integrated=0.4)


class PdMemory(Record):
    error: Array4
    trim: Array4


@kernel
def restart_pd(memory: PdMemory, now: Situation) -> None:
    for axis in range(4):
        memory.error[axis], memory.trim[axis] = now.error[axis], -now.disturbance[axis]


@kernel
def pd_demand(gains: PdAxis, memory: PdMemory, now: Situation, axis: int) -> float:
    """Filter the error, and return feed-forward, proportional and derivative terms."""
    rate = now.error_rate[axis]
    error = complement(memory.error[axis], now.error[axis], rate, gains.smoothing, now.dt)
    memory.error[axis] = error
    return float(now.feedforward[axis] + gains.kp * error + gains.kd * rate)


@kernel
def integrate(trim: Array, now: Situation, axis: int, ki: float, error: float, most: float) -> None:
    """One step of an integral that does not wind up. Errors past `most` add no more to it."""
    if not now.driving:
        trim[axis] = -now.disturbance[axis]
    elif error * trim[axis] < 0:
        trim[axis] += ki * error * now.dt
    elif not now.saturated:
        trim[axis] += ki * clip(error, most) * now.dt


@component
class Pid(NamedTuple):
    gains: PidGains
    memory: PdMemory

    def reset(self, now: Situation) -> None:
        restart_pd(self.memory, now)

    def step(self, now: Situation, demand: Array) -> None:
        memory = self.memory
        for axis in range(4):
            gains = self.gains.heading if axis == YAW else self.gains.position
            pd = pd_demand(gains, memory, now, axis)
            integrate(memory.trim, now, axis, gains.ki, memory.error[axis], gains.max_integrated)
            memory.trim[axis] = clip(memory.trim[axis], gains.max_trim)
            demand[axis] = pd + memory.trim[axis]


CONTROLLER = Controller(
    "pid", "PID with model feed-forward", ("marine", "multirotor"), PidGains, Pid
)
