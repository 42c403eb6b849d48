"""Backstepping on a recurrent Morlet wavelet network, in its field form.

The velocity neuron has the paper's wavelet, of the velocity error. The bank has seven narrower
wavelets on each axis of the reference velocity.
"""

from typing import NamedTuple

from neural_ctrl_ros.controllers.anticipation import anticipated, planned
from neural_ctrl_ros.controllers.interface import Controller, Situation
from neural_ctrl_ros.controllers.neural_backstepping import (
    BacksteppingGains,
    BacksteppingMemory,
    backstep,
    morlet,
    paper_wavelet,
    restart_backstepping,
)
from neural_ctrl_ros.maths.kernels import component, kernel
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.vectors import Vec3, load, norm

_UNITS = 7  # on each axis, one `network.speed` apart


@component
class WaveletBackstepping(NamedTuple):
    gains: BacksteppingGains
    memory: BacksteppingMemory

    def reset(self, now: Situation) -> None:
        restart_backstepping(self.memory, now)

    def step(self, now: Situation, demand: Array) -> None:
        network, bank = self.gains.network, self.memory.bank
        bank.count = _wavelets(planned(network, bank, now.reference), bank.present)
        _wavelets(planned(network, bank, now.ahead), bank.coming)
        backstep(self.gains, self.memory, now, paper_wavelet(norm(load(now.error_rate, 0))), demand)

    def learned(self) -> dict[str, float]:
        return anticipated(self.memory.bank)


@kernel
def _wavelets(velocity: Vec3, features: Array) -> int:
    """Write the features, and return how many there are."""
    for axis in range(3):
        for unit in range(_UNITS):
            features[_UNITS * axis + unit] = morlet(velocity[axis] - unit + _UNITS // 2, 2.0, 0.5)
    return 3 * _UNITS


CONTROLLER = Controller(
    "wavelet_backstepping",
    "backstepping on a recurrent Morlet wavelet network",
    ("multirotor",),
    BacksteppingGains,
    WaveletBackstepping,
)
