"""Gauss-Newton on the errors of free runs, with derivatives by finite differences.

In closed loop the commands answer the noise and the disturbances, so a plain fit would blame the
model for both. Each window therefore has nuisances of its own: the error of its first state, and
a disturbance that changes linearly. They are eliminated from the normal equations.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from neural_ctrl_ros.learning.belief import Belief, Scale
from neural_ctrl_ros.learning.prediction import NUISANCES, WEIGHTS, free_runs
from neural_ctrl_ros.learning.windows import Windows, cut
from neural_ctrl_ros.maths.kernels import compiled
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.models.physics import Physics
from neural_ctrl_ros.models.residual import OUTPUT_SHAPE

_ITERATIONS = 3
_DIFFERENCE = 1e-4  # in spreads
_STEP_SHARES = np.array([0.0, 0.1, 0.3, 0.6, 1.0])
_FIRST_TWIST, _FIRST_TILT = 0.1, 0.01  # spreads of the nuisances: m/s or rad/s, and rad
_LEAST_NOISE = 0.002  # m/s or rad/s
_WEIGHT_SPREAD = 0.3  # as a share of the disturbance
_OUTLIER = 2.0  # a window whose squared error is more times the median's counts for less
_EVIDENCE = 0.3  # errors are neither white nor independent from window to window


@dataclass(frozen=True)
class Evidence:
    """Each window's normal equations about `point`."""

    point: Array
    curvature: Array
    slope: Array

    def added_to(self, prior: Belief, weights: Array) -> Belief:
        precision = np.linalg.inv(prior.covariance)
        covariance = np.linalg.inv(precision + np.tensordot(weights, self.curvature, 1))
        pull = weights @ self.slope + precision @ (prior.mean - self.point)
        return Belief(self.point + covariance @ pull, (covariance + covariance.T) / 2)


class Fitter:
    """Building it compiles the free runs."""

    def __init__(self, physics: Physics) -> None:
        self.scale = Scale(physics.parameters)
        self._dynamics = physics.dynamics()
        self._weight_spread = np.tile(physics.disturbance, OUTPUT_SHAPE[0]) * _WEIGHT_SPREAD
        self._nuisance_spread = np.concatenate(
            [[_FIRST_TWIST] * 6, [_FIRST_TILT] * 2, physics.disturbance, physics.disturbance]
        )
        none = cut([], physics, 0.0, False)
        self._free_runs = compiled(
            free_runs,
            self._dynamics,
            none.starts,
            none.starts,
            none.inputs,
            none.offsets,
            none.twists[None],
        )

    def errors(self, model: ForwardModel, windows: Windows) -> Array:
        """The squared error of the velocity at the end of each window; inf if it diverges."""
        self._dynamics.residual.hidden = model.hidden
        trial = np.concatenate([model.vector, model.output.ravel(), np.zeros(NUISANCES)])
        misses = self._predict(trial[None], windows)[0] - windows.twists
        at_end = misses[np.arange(len(misses)), windows.offsets.argmax(axis=1), :3]
        return np.nan_to_num((at_end**2).sum(axis=1), nan=np.inf, posinf=np.inf)

    def fit_physics(
        self, windows: Windows, weights: Array, prior: Belief, start: Array
    ) -> tuple[Belief, Evidence]:
        """Raises `LinAlgError` if the free runs diverge."""
        scale = self.scale

        def trials(points: Array) -> Array:
            return np.pad(scale.values(points), ((0, 0), (0, WEIGHTS + NUISANCES)))

        point = np.clip(start, scale.lowest, scale.highest)
        for _ in range(_ITERATIONS):
            evidence, cost = self._linearise(trials, point, windows)
            belief = evidence.added_to(prior, weights)
            target = _within(belief, scale.lowest, scale.highest)
            point = _best_step(point, target, cost, weights, prior)
        return Belief(point, belief.covariance), evidence

    def fit_residual(self, windows: Windows, weights: Array, values: Array, hidden: Array) -> Array:
        """The output layer. It enters almost linearly, so one step is enough."""
        self._dynamics.residual.hidden = hidden

        def trials(points: Array) -> Array:
            rows = np.pad(points * self._weight_spread, ((0, 0), (len(values), NUISANCES)))
            rows[:, : len(values)] = values
            return rows

        prior = Belief(np.zeros(WEIGHTS), np.eye(WEIGHTS))
        evidence, cost = self._linearise(trials, prior.mean, windows)
        point = _best_step(prior.mean, evidence.added_to(prior, weights).mean, cost, weights, prior)
        return (point * self._weight_spread).reshape(OUTPUT_SHAPE)

    def _predict(self, trials: Array, windows: Windows) -> Array:
        out = np.zeros((len(trials), *windows.twists.shape))
        self._free_runs(
            self._dynamics, trials, windows.starts, windows.inputs, windows.offsets, out
        )
        return out

    def _linearise(
        self, trials: Callable[[Array], Array], point: Array, windows: Windows
    ) -> tuple[Evidence, Callable[[Array], Array]]:
        """Also returns what gives each window's cost at other points."""
        count, size = len(windows.times), len(point)
        rows = trials(point + _DIFFERENCE * np.eye(1 + NUISANCES + size, size, -1 - NUISANCES))
        rows[1 : 1 + NUISANCES, -NUISANCES:] = np.diag(self._nuisance_spread) * _DIFFERENCE
        columns = self._predict(rows, windows)
        columns[1:] -= columns[0]
        columns[0] = windows.twists - columns[0]
        columns = columns.reshape(len(rows), count, -1).transpose(1, 0, 2)
        if not np.isfinite(columns[:, 0]).all():
            raise np.linalg.LinAlgError("the free runs diverge")
        noise, trust = _noise(columns[:, 0], columns[:, 1 : 1 + NUISANCES] / _DIFFERENCE, windows)
        columns[:, 0] /= noise
        columns[:, 1:] *= 1 / (noise * _DIFFERENCE)

        gram, own = columns @ columns.transpose(0, 2, 1), slice(1, 1 + NUISANCES)
        inverse = np.linalg.inv(gram[:, own, own] + np.eye(NUISANCES))
        gram = (gram - gram[:, :, own] @ inverse @ gram[:, own]) * trust[:, None, None]

        def cost(points: Array) -> Array:
            misses = windows.twists - self._predict(trials(points), windows)
            misses = (misses.reshape(len(points), count, -1) / noise).transpose(1, 2, 0)
            shared = columns[:, own] @ misses
            explained = (shared * (inverse @ shared)).sum(axis=1)
            return ((misses**2).sum(axis=1) - explained) * trust[:, None]

        rest = slice(1 + NUISANCES, None)
        return Evidence(point, gram[:, rest, rest], gram[:, rest, 0]), cost


def _noise(misses: Array, nuisances: Array, windows: Windows) -> tuple[Array, Array]:
    """From what the nuisances leave: the noise of each value in a window, and each one's trust."""
    guess = 0.01
    gram = nuisances @ nuisances.transpose(0, 2, 1) + guess**2 * np.eye(NUISANCES)
    fitted = np.linalg.solve(gram, nuisances @ misses[:, :, None])
    left = (misses - (fitted.transpose(0, 2, 1) @ nuisances)[:, 0]).reshape(windows.twists.shape)
    freedom = np.maximum((windows.offsets >= 0).sum(axis=1) - NUISANCES / 6, 1)
    variances = (left**2).sum(axis=1) / freedom[:, None] + _LEAST_NOISE**2
    usual = np.median(variances, axis=0)
    trust = _EVIDENCE / np.maximum((variances / usual).mean(axis=1) / _OUTLIER, 1)
    return np.tile(np.sqrt(usual), left.shape[1]), trust


def _within(belief: Belief, lowest: Array, highest: Array) -> Array:
    """The likeliest point, with each parameter that leaves its bounds pinned to them."""
    point, pinned = belief.mean, np.zeros(len(lowest), bool)
    while (outside := ~pinned & ((point < lowest) | (point > highest))).any():
        pinned |= outside
        shift = (np.clip(point, lowest, highest) - belief.mean)[pinned]
        columns = belief.covariance[:, pinned]
        point = belief.mean + columns @ np.linalg.solve(columns[pinned], shift)
    return np.clip(point, lowest, highest)


def _best_step(
    point: Array, target: Array, cost: Callable[[Array], Array], weights: Array, prior: Belief
) -> Array:
    points = point + _STEP_SHARES[:, None] * (target - point)
    distances = (points - prior.mean).T
    total = weights @ cost(points)
    total += (distances * np.linalg.solve(prior.covariance, distances)).sum(axis=0)
    return points[np.argmin(np.where(np.isfinite(total), total, np.inf))]
