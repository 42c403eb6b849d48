"""Actor-critic ADP without backstepping: the baseline of `backstepping_adp`, with k₁ = 0."""

from typing import NamedTuple

from neural_ctrl_ros.controllers.actor_critic import (
    ActorCritic,
    AdpGains,
    act,
    actor_gains,
    improve,
    restart,
)
from neural_ctrl_ros.controllers.interface import Controller, Situation
from neural_ctrl_ros.maths.kernels import component
from neural_ctrl_ros.maths.records import Array


@component
class Adp(NamedTuple):
    gains: AdpGains
    memory: ActorCritic

    def reset(self, now: Situation) -> None:
        restart(self.memory, now)

    def step(self, now: Situation, demand: Array) -> None:
        if self.gains.learning:
            for group in range(2):
                improve(self.gains, self.memory, group, 0.0, now.dt)
        act(self.gains, self.memory, now, demand)

    def learned(self) -> dict[str, float]:
        return actor_gains(self.memory)


CONTROLLER = Controller(
    "adp", "actor-critic optimal control with a disturbance observer", ("marine",), AdpGains, Adp
)
