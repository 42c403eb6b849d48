"""Backstepping on a recurrent high-order network: the wavelet paper's baseline, in field form.

The velocity neuron has a product of two logistic units, scaled to 1 at no error so that it
learns as fast as the wavelet. The bank has a logistic unit on each axis of the reference
velocity, and their products in pairs.
"""

from typing import NamedTuple

from neural_ctrl_ros.controllers.anticipation import anticipated, planned
from neural_ctrl_ros.controllers.interface import Controller, Situation
from neural_ctrl_ros.controllers.neural_backstepping import (
    BacksteppingGains,
    BacksteppingMemory,
    backstep,
    logistic,
    restart_backstepping,
)
from neural_ctrl_ros.maths.kernels import component, kernel
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.vectors import Vec3, load, norm

_SWING = 4.0  # gives a centred logistic unit a slope of 1


@component
class RhonnBackstepping(NamedTuple):
    gains: BacksteppingGains
    memory: BacksteppingMemory

    def reset(self, now: Situation) -> None:
        restart_backstepping(self.memory, now)

    def step(self, now: Situation, demand: Array) -> None:
        network, bank = self.gains.network, self.memory.bank
        bank.count = _high_order_terms(planned(network, bank, now.reference), bank.present)
        _high_order_terms(planned(network, bank, now.ahead), bank.coming)
        backstep(self.gains, self.memory, now, _activation(now), demand)

    def learned(self) -> dict[str, float]:
        return anticipated(self.memory.bank)


@kernel
def _high_order_terms(velocity: Vec3, features: Array) -> int:
    """Write the features, and return how many there are."""
    for axis in range(3):
        features[axis] = _SWING * (logistic(velocity[axis]) - 0.5)
    for axis in range(3):
        features[3 + axis] = features[axis] * features[axis]
        features[6 + axis] = features[axis] * features[(axis + 1) % 3]
    return 9


@kernel
def _activation(now: Situation) -> float:
    return (
        4 * logistic(-norm(load(now.error, 0)) / 4) * logistic(-norm(load(now.error_rate, 0)) / 4)
    )


CONTROLLER = Controller(
    "rhonn_backstepping",
    "backstepping on a recurrent high-order network",
    ("multirotor",),
    BacksteppingGains,
    RhonnBackstepping,
)
