"""Dynamic neural control system (Muñoz et al., 2021), in its field form.

Each axis is ζ̈ = f + b u (24). A dynamic network identifies it, and the control acts on the
identifier rather than on the measurement. With ζ̃ = ζ − ζ̂ and s = ζ̃₂ + λ ζ̃₁:

    identifier (25)  dζ̂₁/dt = ζ̂₂     dζ̂₂/dt = WᵀΨ − needed + b̂ u_felt + K_idᵀ ζ̃
    learning (46)    dW/dt = γ s Ψ − leak W
    input gain (47)  db̂/dt = γ_b s u_felt
    control (42)     u = (feed-forward − WᵀΨ − Kᵀ ζ̂) / b̂

Departures from the paper, whose gains diverge with 10 ms of delay:

- ζ is measured from the reference, so nothing depends on the origin or on a wrapped heading.
- x and y are forward and left at the last reset, so nothing depends on which way is east.
- Ψ is a bias and two drag-shaped neurons of the reference velocity, on top of the nominal model.
- λ is not zero: with the paper's diagonal P₂, position drops out of the learning.
- The identifier is driven by the limited command through the nominal delay and lag.
- It is integrated by backward Euler, which is stable at any odometry rate.
"""

import math
from typing import Annotated, NamedTuple

from neural_ctrl_ros.controllers.forms import LearningFieldGains
from neural_ctrl_ros.controllers.frames import along, to_world
from neural_ctrl_ros.controllers.interface import Controller, Situation
from neural_ctrl_ros.maths.kernels import component, kernel
from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.maths.rotations import yaw_of
from neural_ctrl_ros.maths.vectors import Vec3, clip, dot, load
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.motion import AXES, VELOCITY, YAW, load_motion

_SPEED_SCALE = 0.3  # m/s or rad/s
_MAX_DRAG_WEIGHT = 2.0
_INPUT_GAIN_RANGE = (0.5, 2.0)


class DncsAxis(Settings):
    k1: float = parameter(5.76, "stiffness, K₁", "1/s²", (0, 500), tune=(0.5, 60))
    k2: float = parameter(3.12, "damping, K₂", "1/s", (0, 100), tune=(0.5, 20))
    k_id1: float = parameter(6.0, "identifier's position gain", "1/s²", (0, 1000), tune=(0.3, 100))
    k_id2: float = parameter(10.0, "identifier's velocity gain", "1/s", (0, 1000), tune=(2, 100))
    rate: float = parameter(30.0, "learning rate of the bias, γ", "1/s²", (0, 5000), tune=(2, 500))
    mix: float = parameter(0.6, "weight of position in learning, λ", "1/s", (0, 50), tune=(0.05, 5))
    drag_rate: float = parameter(
        0.03, "learning rate of drag, over γ", "", (0, 1), tune=(0.001, 0.5)
    )
    gain_rate: float = parameter(3.0, "learning rate of b̂, γ_b", "", (0, 100), tune=(0.01, 20))
    max_trim: float = parameter(5.0, "bound on the bias weight", "m/s², rad/s²", (0, 100))


class DncsGains(LearningFieldGains):
    position: DncsAxis = DncsAxis()
    heading: DncsAxis = DncsAxis(k1=7.84, k2=5.6, k_id1=12, k_id2=20, rate=80, max_trim=15)
    leak: float = parameter(0.01, "pull of the weights towards zero", "1/s", (0, 10))


class DncsMemory(Record):
    heading: float  # of the x axis
    position: Array4  # ζ̂₁
    velocity: Array4  # ζ̂₂
    weights: Annotated[Array, 4, 3]
    input_gain: Array4


@component
class Dncs(NamedTuple):
    gains: DncsGains
    memory: DncsMemory

    def reset(self, now: Situation) -> None:
        memory = self.memory
        memory.heading = heading = yaw_of(load_motion(now.state).attitude)
        for axis in range(4):
            memory.position[axis] = -along(now.error, axis, heading)
            memory.velocity[axis] = -along(now.error_rate, axis, heading)
            memory.weights[axis, 0] = along(now.disturbance, axis, heading)
            memory.weights[axis, 1] = memory.weights[axis, 2] = 0.0
            memory.input_gain[axis] = 1.0

    def step(self, now: Situation, demand: Array) -> None:
        memory, heading = self.memory, self.memory.heading
        for axis in range(4):
            gains = self.gains.heading if axis == YAW else self.gains.position
            W, psi = memory.weights[axis], _neurons(along(now.reference[VELOCITY], axis, heading))
            s = _identify(gains, memory, now, axis, dot(load(W, 0), psi))
            W[0] = clip(W[0] + now.dt * (gains.rate * s - self.gains.leak * W[0]), gains.max_trim)
            if self.gains.learning and now.measured and not now.saturated:
                for i in range(1, 3):
                    slope = gains.drag_rate * gains.rate * s * psi[i] - self.gains.leak * W[i]
                    W[i] = clip(W[i] + now.dt * slope, _MAX_DRAG_WEIGHT)
                felt = along(now.felt, axis, heading)
                b = memory.input_gain[axis] + now.dt * gains.gain_rate * s * felt
                memory.input_gain[axis] = min(max(b, _INPUT_GAIN_RANGE[0]), _INPUT_GAIN_RANGE[1])
            f = dot(load(W, 0), _neurons(along(now.ahead[VELOCITY], axis, heading)))
            feedback = gains.k1 * memory.position[axis] + gains.k2 * memory.velocity[axis]
            wanted = along(now.feedforward, axis, heading) - f - feedback
            demand[axis] = wanted / memory.input_gain[axis]
        to_world(demand, heading)

    def learned(self) -> dict[str, float]:
        weights, gain = self.memory.weights, self.memory.input_gain
        series = {"bias": weights[:, 0], "drag": weights[:, 1] + weights[:, 2], "input gain": gain}
        return {
            f"{name}/{axis}": float(value)
            for name, values in series.items()
            for axis, value in zip(AXES, values, strict=True)
        }


@kernel
def _neurons(velocity: float) -> Vec3:
    v = velocity / _SPEED_SCALE
    return Vec3(1.0, math.tanh(v), clip(v * abs(v), 9.0))


@kernel
def _identify(gains: DncsAxis, memory: DncsMemory, now: Situation, axis: int, f: float) -> float:
    """Step the identifier together with the bias weight, and return s."""
    h, heading = now.dt, memory.heading
    zeta1, zeta2 = -along(now.error, axis, heading), -along(now.error_rate, axis, heading)
    felt = along(now.felt, axis, heading)
    known = f - along(now.needed, axis, heading) + memory.input_gain[axis] * felt
    pull1, pull2 = gains.k_id1 + h * gains.rate * gains.mix, gains.k_id2 + h * gains.rate
    pulls = pull2 * zeta2 + pull1 * (zeta1 - memory.position[axis])
    velocity = (memory.velocity[axis] + h * (known + pulls)) / (1 + h * pull2 + h * h * pull1)
    memory.velocity[axis] = velocity
    memory.position[axis] += h * velocity
    return float(zeta2 - velocity + gains.mix * (zeta1 - memory.position[axis]))


CONTROLLER = Controller(
    "dncs", "dynamic neural identifier with an adaptive input gain", ("marine",), DncsGains, Dncs
)
