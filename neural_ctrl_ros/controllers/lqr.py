"""LQR with a Kalman filter, on a model that has the nominal delay and lag.

Each axis, measured from the reference, with w the feedback and T the delay:

    ṗ = v      v̇ = a      ȧ = (2z − w − a)/lag      ż = 2 (w − z)/T      (first-order Padé)
    w = −K (p̂, v̂, a, z)   minimises  ∫ (ω⁴ p² + 2 β ω² v² + w²) dt
    u = feed-forward − d̂ + w

The filter estimates p, v and a random-walk disturbance d from the measured error and its rate.
It is driven by the limited command, so nothing winds up. Both gains solve Riccati equations in
`prepare`.
"""

from typing import Annotated, NamedTuple

import numpy as np

from neural_ctrl_ros.controllers.interface import Controller, Gains, Situation
from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import component, kernel
from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.maths.vectors import clip
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.motion import YAW
from neural_ctrl_ros.vehicles.multirotor import MultirotorVehicle
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_HOLD = 0.01  # s of delay: half a step at 50 Hz


class LqrAxis(Settings):
    frequency: float = parameter(3.0, "cost of the error, ω", "rad/s", (0.1, 50), tune=(0.8, 10))
    rate_cost: float = parameter(0.5, "cost of its rate, β", "", (0, 100), tune=(0.01, 3))
    observer: float = parameter(
        7.0, "natural frequency of the disturbance estimate", "rad/s", (0.05, 100), tune=(0.5, 15)
    )
    agility: float = parameter(
        25.0, "trust in the measured velocity over the model", "rad/s", (0, 500), tune=(1, 60)
    )
    smoothing: float = parameter(
        2.0, "velocity noise over position noise", "rad/s", (0.1, 100), tune=(0.3, 30)
    )
    max_trim: float = parameter(5.0, "bound on d̂", "m/s², rad/s²", (0, 100))


class LqrGains(Gains):
    position: LqrAxis = LqrAxis()
    heading: LqrAxis = LqrAxis(frequency=4.0, rate_cost=1.0, max_trim=15.0)


class LqrMemory(Record):
    feedback: Annotated[Array, 4, 4]  # K of each axis
    correction: Annotated[Array, 4, 3, 2]  # the filter's gain
    delay: float
    estimate: Annotated[Array, 4, 3]  # p̂, v̂, d̂
    delayed: Array4  # z
    last: Array4  # w


def regulator_gain(a: Array, b: Array, q: Array, r: Array) -> Array:
    """K such that u = −Kx minimises ∫ xᵀqx + uᵀru for ẋ = ax + bu."""
    from scipy.linalg import solve_continuous_are  # slow, and listing the laws imports this file

    return np.asarray(np.linalg.solve(r, b.T @ solve_continuous_are(a, b, q, r)), np.float64)


def feedback_gain(gains: LqrAxis, delay: float, lag: float) -> Array:
    a = np.array([[0, 1, 0, 0], [0, 0, 1, 0], [0, 0, -1 / lag, 2 / lag], [0, 0, 0, -2 / delay]])
    b = np.array([[0], [0], [-1 / lag], [2 / delay]])
    q = np.diag([gains.frequency**4, 2 * gains.rate_cost * gains.frequency**2, 0, 0])
    return regulator_gain(a, b, q, np.eye(1)).ravel()


def filter_gain(gains: LqrAxis) -> Array:
    """The dual problem, with the velocity's noise as the unit."""
    process = np.diag([0, gains.agility**2, gains.observer**4])
    noise = np.diag([gains.smoothing**-2, 1])
    return regulator_gain(np.eye(3, k=-1), np.eye(3, 2), process, noise).T


@component
class Lqr(NamedTuple):
    gains: LqrGains
    memory: LqrMemory

    def prepare(self, vehicle: Vehicle) -> None:
        self.memory.delay = delay = vehicle.delay + _HOLD
        for axis in range(4):
            gains = self.gains.heading if axis == YAW else self.gains.position
            lag = vehicle.lag
            if isinstance(vehicle, MultirotorVehicle) and axis < 2:  # it must tilt first
                lag = vehicle.attitude_lag
            self.memory.feedback[axis] = feedback_gain(gains, delay, lag)
            self.memory.correction[axis] = filter_gain(gains)

    def reset(self, now: Situation) -> None:
        memory = self.memory
        for axis in range(4):
            x = memory.estimate[axis]
            x[0], x[1], x[2] = -now.error[axis], -now.error_rate[axis], now.disturbance[axis]
            memory.delayed[axis] = memory.last[axis] = 0.0

    def step(self, now: Situation, demand: Array) -> None:
        memory = self.memory
        for axis in range(4):
            gains = self.gains.heading if axis == YAW else self.gains.position
            x, K = memory.estimate[axis], memory.feedback[axis]
            _filter(x, memory.correction[axis], now, axis)
            x[2] = clip(x[2], gains.max_trim)
            a = now.felt[axis] - now.needed[axis] + x[2]
            # Unless the last demand was carried out, what is on its way is best guessed as `a`.
            sent = memory.last[axis] if now.driving and not now.saturated else a
            memory.delayed[axis] += blend(2 / memory.delay, now.dt) * (sent - memory.delayed[axis])
            w = -(K[0] * x[0] + K[1] * x[1] + K[2] * a + K[3] * memory.delayed[axis])
            memory.last[axis] = w
            demand[axis] = now.feedforward[axis] - x[2] + w


@kernel
def _filter(x: Array, L: Array, now: Situation, axis: int) -> None:
    """Predict, then correct by backward Euler, which is stable at any odometry rate."""
    h = now.dt
    acceleration = now.felt[axis] - now.needed[axis] + x[2]
    x[0] += h * (x[1] + h * acceleration / 2)
    x[1] += h * acceleration
    dp, dv = -now.error[axis] - x[0], -now.error_rate[axis] - x[1]
    a, b, c, d = 1 + h * L[0, 0], h * L[0, 1], h * L[1, 0], 1 + h * L[1, 1]
    scale = h / (a * d - b * c)
    for i in range(3):
        x[i] += scale * (L[i, 0] * (d * dp - b * dv) + L[i, 1] * (a * dv - c * dp))


CONTROLLER = Controller(
    "lqr",
    "LQR and Kalman filter on a model with delay, lag and a disturbance",
    ("marine", "multirotor"),
    LqrGains,
    Lqr,
)
