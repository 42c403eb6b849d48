"""A PD that raises its own gains: a stand-in for the self-tuned baseline of the DNCS paper.

    u = feed-forward + σ_p kp e + σ_d kd ė + kp ∫e / T
    dσ_p/dt = γ (e + ė)ᵀe − leak (σ_p − 1)      dσ_d/dt = γ (e + ė)ᵀė − leak (σ_d − 1)

The paper does not give its tuning rule; this one descends (e + ė)². Each scale stays between 1
and a ceiling, since with delay a higher gain soon makes the error worse. x, y and z share their
scales. The integral is the field form's: without it, a current leaves an offset of decimetres.
"""

from typing import Annotated, NamedTuple

from neural_ctrl_ros.controllers.forms import LearningFieldGains
from neural_ctrl_ros.controllers.interface import Controller, Situation
from neural_ctrl_ros.controllers.pid import PdMemory, integrate, restart_pd
from neural_ctrl_ros.maths.filters import complement
from neural_ctrl_ros.maths.kernels import component, kernel
from neural_ctrl_ros.maths.records import Array, Record
from neural_ctrl_ros.maths.vectors import fill
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.motion import YAW

_MAX_INTEGRATED = 0.3  # m, rad


class TunedAxis(Settings):
    kp: float = parameter(4.0, "stiffness to start from", "1/s²", (0, 500), tune=(0.5, 60))
    kd: float = parameter(2.8, "damping to start from", "1/s", (0, 100), tune=(0.5, 20))
    rate: float = parameter(20.0, "of self-tuning, γ", "1/(m² s)", (0, 1e4), tune=(0.5, 500))
    max_kp_scale: float = parameter(1.7, "ceiling on σ_p", "", (1, 10), tune=(1, 4))
    max_kd_scale: float = parameter(1.3, "ceiling on σ_d", "", (1, 10), tune=(1, 4))
    smoothing: float = parameter(
        2.0, "crossover of the error's complementary filter", "rad/s", (0.1, 1000), tune=(0.3, 30)
    )


class SelfTunedGains(LearningFieldGains):
    position: TunedAxis = TunedAxis()
    heading: TunedAxis = TunedAxis(kp=6.0, kd=3.5)
    leak: float = parameter(0.02, "pull of the scales towards 1", "1/s", (0, 10))
    integral_time: float = parameter(4.0, "of the integral, T", "s", (0.2, 1e6), tune=(0.5, 10))


class SelfTunedMemory(Record):
    pd: PdMemory
    scales: Annotated[Array, 2, 2]  # σ_p and σ_d, of position and of heading


@kernel
def self_tune(gains: TunedAxis, scales: Array, e: float, rate: float, dt: float) -> None:
    """Move σ_p and σ_d by one axis's share of the gradient."""
    scales[0] += dt * gains.rate * (e + rate) * e
    scales[1] += dt * gains.rate * (e + rate) * rate


@kernel
def confine(gains: TunedAxis, scales: Array, leak: float) -> None:
    scales[0] = min(max(scales[0] - leak * (scales[0] - 1), 1.0), gains.max_kp_scale)
    scales[1] = min(max(scales[1] - leak * (scales[1] - 1), 1.0), gains.max_kd_scale)


@component
class SelfTunedPd(NamedTuple):
    gains: SelfTunedGains
    memory: SelfTunedMemory

    def reset(self, now: Situation) -> None:
        restart_pd(self.memory.pd, now)
        for group in range(2):
            fill(self.memory.scales[group], 1.0)

    def step(self, now: Situation, demand: Array) -> None:
        memory, pd = self.memory, self.memory.pd
        tuning = self.gains.learning and now.driving and now.measured and not now.saturated
        for axis in range(4):
            gains = self.gains.heading if axis == YAW else self.gains.position
            rate = now.error_rate[axis]
            error = complement(pd.error[axis], now.error[axis], rate, gains.smoothing, now.dt)
            pd.error[axis] = error
            ki = gains.kp / self.gains.integral_time
            integrate(pd.trim, now, axis, ki, error, _MAX_INTEGRATED)
            self_tune(gains, memory.scales[axis // YAW], error, rate, now.dt * tuning)
        leak = self.gains.leak * now.dt * tuning
        confine(self.gains.position, memory.scales[0], leak)
        confine(self.gains.heading, memory.scales[1], leak)
        for axis in range(4):
            gains = self.gains.heading if axis == YAW else self.gains.position
            scales = memory.scales[axis // YAW]
            demand[axis] = (
                now.feedforward[axis]
                + scales[0] * gains.kp * pd.error[axis]
                + scales[1] * gains.kd * now.error_rate[axis]
                + pd.trim[axis]
            )

    def learned(self) -> dict[str, float]:
        return {
            f"{name} scale/{group}": float(value)
            for group, scales in zip(("position", "heading"), self.memory.scales, strict=True)
            for name, value in zip(("kp", "kd"), scales, strict=True)
        }


CONTROLLER = Controller(
    "self_tuned_pd", "PD that raises its own gains", ("marine",), SelfTunedGains, SelfTunedPd
)
