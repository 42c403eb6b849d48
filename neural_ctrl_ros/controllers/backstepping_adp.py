"""Backstepping with actor-critic ADP (Che and Yu), in its field form.

The virtual velocity (8) is the reference's less k₁ e. The actor and critic work on the error from
it; see `actor_critic`.
"""

from typing import NamedTuple

from neural_ctrl_ros.controllers.actor_critic import (
    ActorCritic,
    AdpAxis,
    AdpGains,
    act,
    actor_gains,
    improve,
    restart,
)
from neural_ctrl_ros.controllers.interface import Controller, Situation
from neural_ctrl_ros.maths.kernels import component
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.support.settings import parameter


class BacksteppingAxis(AdpAxis):
    k1: float = parameter(1.4, "gain of the virtual velocity", "1/s", (0, 20), tune=(0.2, 6))


class BacksteppingAdpGains(AdpGains):
    position: BacksteppingAxis = BacksteppingAxis(q_error=20.0)
    heading: BacksteppingAxis = BacksteppingAxis(k1=2.0, q_rate=6.0, q_error=36.0, max_trim=15.0)


@component
class BacksteppingAdp(NamedTuple):
    gains: BacksteppingAdpGains
    memory: ActorCritic

    def reset(self, now: Situation) -> None:
        restart(self.memory, now)

    def step(self, now: Situation, demand: Array) -> None:
        gains = self.gains
        if gains.learning:
            improve(gains, self.memory, 0, gains.position.k1, now.dt)
            improve(gains, self.memory, 1, gains.heading.k1, now.dt)
        act(gains, self.memory, now, demand)

    def learned(self) -> dict[str, float]:
        return actor_gains(self.memory)


CONTROLLER = Controller(
    "backstepping_adp",
    "virtual velocity and actor-critic optimal control, with a disturbance observer",
    ("marine",),
    BacksteppingAdpGains,
    BacksteppingAdp,
)
