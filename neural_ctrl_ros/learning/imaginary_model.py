"""Fitting one axis's forward model on free runs, by back-propagation through time.

A free run starts from a measured velocity and the residual d as it stood, and then sees only
commands. Its loss is ½ mean(((v̂ − v)/0.1)²). The run carries δ = v̂ − v rather than v̂, so
the turning of the frame, which both share, drops out.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from neural_ctrl_ros.maths.kernels import compiled, kernel
from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.maths.vectors import fill
from neural_ctrl_ros.models.axis_networks import (
    GAIN,
    MODEL_SIZE,
    SPEED_SCALE,
    STEP,
    ImaginedAxis,
    predicted,
    updated_residual,
)
from neural_ctrl_ros.models.small_network import backpropagate, descend

FREE_RUN = 10  # steps
# The columns of a history, which has one row a step. Each is a mean over that step.
VELOCITY, ACCELERATION, FELT, RESIDUAL = range(4)
# Closed-loop data makes a vehicle look weaker than it is, which would raise the loop's gain.
_GAIN_RANGE = (0.8, 2.0)
_SPEED_ERROR = 0.1  # m/s or rad/s
_PULL = 0.002  # towards the first weights


class Fit(Record):
    axis: ImaginedAxis
    model: Annotated[Array, MODEL_SIZE]
    first: Annotated[Array, MODEL_SIZE]
    moments: Annotated[Array, 2, MODEL_SIZE]
    gradient: Annotated[Array, MODEL_SIZE]
    drift: Annotated[Array, FREE_RUN + 1]  # δ
    by_input: Array4


def fit_model(fit: Fit, history: Array, starts: ArrayLike, updates: int, rate: float) -> float:
    """Share the free runs from rows `starts` among `updates` steps of Adam; the mean loss.

    First writes the model's residual into `history`. With a `rate` of zero this only evaluates.
    """
    return _compiled_fit()(fit, history, np.asarray(starts, float), updates, rate)


@lru_cache(maxsize=1)
def _compiled_fit() -> Callable[..., float]:
    return compiled(_fit, Fit(), np.zeros((1, 1)), np.zeros(1), 1, 0.0)


def _fit(fit: Fit, history: Array, starts: Array, updates: int, rate: float) -> float:
    model, runs, loss = fit.model, len(starts) // updates, 0.0
    _write_residuals(fit, history)
    for update in range(updates):
        for i in range(MODEL_SIZE):
            fit.gradient[i] = _PULL * (model[i] - fit.first[i])
        for run in range(update * runs, (update + 1) * runs):
            loss += run_free(fit, history, int(starts[run])) / (runs * updates)
            backpropagate_free_run(fit, history, int(starts[run]), 1 / runs)
        if rate > 0:
            descend(model, fit.gradient, fit.moments, rate)
            model[0] = min(model[0], 0.0)
            model[GAIN] = min(max(model[GAIN], _GAIN_RANGE[0]), _GAIN_RANGE[1])
    return loss


@kernel
def run_free(fit: Fit, history: Array, start: int) -> float:
    """The loss of the run that begins at row `start`, which must not be the first."""
    loss, residual = 0.0, history[start - 1, RESIDUAL]
    fill(fit.drift, 0.0)
    for k in range(FREE_RUN):
        miss = _miss(fit.model, history, start + k, fit.drift[k])
        fit.drift[k + 1] = fit.drift[k] + STEP * (residual - miss)
        loss += (fit.drift[k + 1] / _SPEED_ERROR) ** 2
    return loss / (2 * FREE_RUN)


@kernel
def backpropagate_free_run(fit: Fit, history: Array, start: int, weight: float) -> None:
    """Add `weight` times the gradient of the run just made, with its d taken as given."""
    by_drift = 0.0
    for k in range(FREE_RUN - 1, -1, -1):
        row = start + k
        by_drift += weight * fit.drift[k + 1] / (FREE_RUN * _SPEED_ERROR**2)
        seed, velocity = STEP * by_drift, history[row, VELOCITY] + fit.drift[k]
        backpropagate(fit.model, (velocity / SPEED_SCALE,), seed, fit.gradient, fit.by_input)
        fit.gradient[GAIN] += seed * history[row, FELT]
        by_drift += fit.by_input[0] / SPEED_SCALE


@kernel
def _write_residuals(fit: Fit, history: Array) -> None:
    history[0, RESIDUAL] = residual = _miss(fit.model, history, 0, 0.0)
    for row in range(1, len(history)):
        residual = updated_residual(fit.axis, residual, _miss(fit.model, history, row, 0.0), STEP)
        history[row, RESIDUAL] = residual


@kernel
def _miss(model: Array, history: Array, row: int, drift: float) -> float:
    velocity, felt = history[row, VELOCITY] + drift, history[row, FELT]
    expected = predicted(model, velocity, felt)
    return float(history[row, ACCELERATION] - expected)
