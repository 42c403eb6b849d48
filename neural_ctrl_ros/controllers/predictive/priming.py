"""Putting a forward model, and what was tuned for it, into the law's memory."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from neural_ctrl_ros.controllers.predictive.ladder import BANDWIDTHS, RUNGS, optimal_gains
from neural_ctrl_ros.controllers.predictive.state import FAST
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.models.physics import DELAY, LAG

_LEAST_DOUBT = 0.1  # of a learned parameter, over how wrong the file may be
_DRIFT_SHARE = 0.1  # of the imaginary world's, which has to cover sudden changes too
# A spectrum's deviation, frequency, damping and cut-off, and the noise of the bias.
SURROUNDINGS_RANGE = np.array([(0.003, 10), (0.2, 5), (0.05, 4), (0.5, 20), (0.003, 1)]).T


@dataclass(frozen=True)
class Kind:
    """How the law is set up for a kind of vehicle."""

    axes: int
    slow: tuple[str, ...]  # parts of the names of parameters that the fast layer leaves alone
    sudden: Mapping[str, float]  # likewise of those that can change at a stroke, and how fast
    surroundings: tuple[tuple[float, ...], ...]  # typical ones; the first is assumed at the start
    vertical_flow: float
    cautious_rung: int
    unproven_rung: int  # the highest while the lags are not measured
    highest_rung: int
    settling_time: float  # s in which the fast layer may only shorten delay and lag
    timing: str  # the lag that tells whether they are
    feedback: tuple[tuple[list[int], float, float], ...]  # channels, share of ω, gentleness
    closing_speed: float  # m/s at which an error is taken back, at most
    correction: float  # m/s² that feedback may ask for
    describe: Callable[[Any, ForwardModel], Array]  # fills the craft's memory; returns the lags


def prime(memory: Any, kind: Kind, nominal: ForwardModel) -> None:
    """Start from the vehicle file alone."""
    core, fast = memory.core, memory.core.estimator.fast
    core.estimator.axes, core.estimator.spectrum.vertical = kind.axes, kind.vertical_flow
    core.estimator.settling_time = kind.settling_time
    for k, (place, p) in enumerate(_fast_parameters(kind, nominal)):
        scale = nominal.deviations[p.name]
        fast.place[k], fast.scale[k] = place, scale
        fast.lowest[k], fast.highest[k] = p.lowest / scale, p.highest / scale
        fast.drift[k] = _DRIFT_SHARE / p.memory
        fast.sudden[k] = sum(rate for part, rate in kind.sudden.items() if part in p.name)
    turning = np.array([1.0, 1.0, 1.0, 4.0])
    core.planner.closing_speed = kind.closing_speed * turning
    core.planner.correction = kind.correction * turning
    take_model(memory, kind, nominal)
    core.estimator.values[: len(nominal.values)] = nominal.vector
    take_tuning(memory, kind.surroundings[0], kind.cautious_rung)
    core.primed = True


def set_learning(memory: Any, learning: bool) -> None:
    """Without it the fast parameters stand still, and only the observers run."""
    f = memory.core.estimator
    count = FAST + (np.count_nonzero(f.fast.scale) if learning else 0)
    if count != f.count:
        f.count, f.P[FAST:, :FAST], f.P[:FAST, FAST:] = count, 0.0, 0.0


def take_model(memory: Any, kind: Kind, model: ForwardModel) -> None:
    """The slow parameters are used as they are. The fast ones become the filter's priors."""
    core, vector = memory.core, model.vector
    f, fast = core.estimator, core.estimator.fast
    used = fast.scale > 0
    places, scales = fast.place[used].astype(int), fast.scale[used]
    fast.prior[used] = vector[places] / scales
    deviations = np.array(list(model.deviations.values()))[places] / scales
    fast.doubt[used] = np.clip(deviations, _LEAST_DOUBT, 1.0)
    if core.primed:
        vector[places] = f.values[places]
    f.values[: len(vector)] = vector
    residual = memory.craft.residual
    residual.hidden, residual.output, residual.active = (
        model.hidden,
        model.output,
        model.output.any(),
    )

    core.actuators.lags = lags = kind.describe(memory.craft, model)
    core.actuators.delay = vector[DELAY]
    lags[lags[:, 2] == 0, 0] = core.actuators.lags[lags[:, 2] == 0, 0] = vector[LAG]
    for channels, share, gentleness in kind.feedback:
        gains = optimal_gains(lags[channels[0]], share * BANDWIDTHS, gentleness)
        core.ladder.gains[:, channels] = gains[:, None]
    core.advised = True


def take_tuning(memory: Any, surroundings: Any, rung: float) -> None:
    f = memory.core.estimator
    spectrum, (*flow, bias) = f.spectrum, np.clip(surroundings, *SURROUNDINGS_RANGE)
    spectrum.deviation, spectrum.frequency, spectrum.damping, spectrum.cut_off = flow
    f.bias_noise = (bias, bias, bias, 0.3)
    f.transition.span = memory.core.planner.transition.span = -1.0
    memory.core.ladder.wanted = int(np.clip(rung, 0, RUNGS - 1))


def _fast_parameters(kind: Kind, model: ForwardModel) -> list[tuple[int, Any]]:
    parameters = enumerate(model.physics.parameters)
    return [(i, p) for i, p in parameters if not any(part in p.name for part in kind.slow)]
