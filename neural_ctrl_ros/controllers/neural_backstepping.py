"""What `wavelet_backstepping` and `rhonn_backstepping` share: all but their activations.

The paper's identifier has a position neuron and a velocity neuron on each axis. The field form
keeps the velocity neuron, which is the observer of `observed_pd`, and backsteps on the errors:
kd = k₁ + k₂ and kp = κ + k₁k₂. A bank of further units anticipates, as in `anticipation`.
"""

import math

from neural_ctrl_ros.controllers.anticipation import (
    AnticipatingGains,
    Anticipation,
    restart_anticipation,
    to_world,
    train_readout,
    use_linear_features,
    weighted,
)
from neural_ctrl_ros.controllers.interface import Situation
from neural_ctrl_ros.controllers.observed_pd import (
    ObservedAxis,
    ObservedMemory,
    observed_demand,
    restart_observed,
)
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Record
from neural_ctrl_ros.vehicles.motion import YAW

_LEAST_ACTIVATION = 0.5  # the neuron must still hold the vehicle up at a large error


class BacksteppingGains(AnticipatingGains):
    position: ObservedAxis = ObservedAxis(kp=3.5, kd=2.5, max_trim=15.0)


class BacksteppingMemory(Record):
    observed: ObservedMemory
    bank: Anticipation


@kernel
def morlet(s: float, beta: float, frequency: float) -> float:
    return math.exp(-s * s / beta) * math.cos(frequency * s)


@kernel
def paper_wavelet(s: float) -> float:
    """ψ, with the paper's β and λ."""
    return morlet(s, 20.0, 0.01)


@kernel
def logistic(s: float) -> float:
    return 0.5 + 0.5 * math.tanh(s / 2)


@kernel
def restart_backstepping(memory: BacksteppingMemory, now: Situation) -> None:
    restart_observed(memory.observed, now)
    restart_anticipation(memory.bank, now)


@kernel
def backstep(
    gains: BacksteppingGains, memory: BacksteppingMemory, now: Situation, psi: float, demand: Array
) -> None:
    """One step, given the velocity neuron's activation and the features in the bank."""
    bank, psi = memory.bank, max(psi, _LEAST_ACTIVATION)
    if gains.network.linear:
        use_linear_features(gains.network, bank, now)
    train_readout(gains, bank, now)
    present = to_world(bank, weighted(bank, bank.present))
    coming = to_world(bank, weighted(bank, bank.coming))
    for axis in range(3):
        feedback = observed_demand(gains.position, memory.observed, now, axis, present[axis], psi)
        demand[axis] = feedback - coming[axis]
    demand[YAW] = now.feedforward[YAW]
