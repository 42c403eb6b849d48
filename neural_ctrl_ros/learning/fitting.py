"""Gauss-Newton on the errors of free runs, with derivatives by finite differences.

In closed loop the commands answer the noise and the disturbances, so a plain fit would blame the
model for both. Each window therefore has nuisances of its own, which `evidence` eliminates.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from neural_ctrl_ros.learning.belief import Belief, Scale
from neural_ctrl_ros.learning.dead_reckoning import horizontal_parameters
from neural_ctrl_ros.learning.evidence import Evidence, fit_nuisances, weigh
from neural_ctrl_ros.learning.prediction import NUISANCES, WEIGHTS, free_runs
from neural_ctrl_ros.learning.windows import Cycle, Windows, cut
from neural_ctrl_ros.maths.kernels import compiled
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.models.residual import OUTPUT_SHAPE

_DIFFERENCE = 1e-4  # in spreads
_LONGEST_STEP = 2.0  # spreads
_STALE = 0.7  # spreads from where a window's derivatives were taken
_FIRST_TWIST, _FIRST_TILT = 0.1, 0.01  # spreads of the nuisances: m/s or rad/s, and rad
_WEIGHT_SPREAD = 0.3  # as a share of the disturbance


class _Linearised(NamedTuple):
    """One window about `point`."""

    point: Array
    columns: Array  # the misses, then their derivatives by nuisance and by parameter
    nuisances: Array


class Fitter:
    """Building it compiles the free runs."""

    def __init__(self, nominal: ForwardModel) -> None:
        physics = nominal.physics
        self._horizontal = horizontal_parameters(physics)
        self._nominal_horizontal = nominal.vector[self._horizontal]
        self.scale = Scale(physics.parameters)
        self._dynamics, self._least = physics.dynamics(), physics.least_disturbance
        self._weight_spread = np.tile(physics.disturbance, OUTPUT_SHAPE[0]) * _WEIGHT_SPREAD
        self._nuisance_spread = np.concatenate(
            [[_FIRST_TWIST] * 6, [_FIRST_TILT] * 2, np.tile(physics.disturbance, 3)]
        )
        self._known: dict[float, _Linearised] = {}  # by the window's stamp
        none = cut([], nominal, Cycle(0.0), False)
        self._free_runs = compiled(
            free_runs,
            self._dynamics,
            none.starts,
            none.starts,
            none.starts,
            none.inputs,
            none.offsets,
            none.twists[None],
        )

    def forget(self) -> None:
        """The stamps that windows are known by mean something else from now on."""
        self._known = {}

    def predictions(self, model: ForwardModel, windows: Windows) -> Array:
        """The twists of a free run through each window."""
        self._dynamics.residual.hidden = model.hidden
        trial = np.concatenate([model.vector, model.output.ravel(), np.zeros(NUISANCES)])
        unknown = np.zeros((len(windows.times), NUISANCES))
        return self._predict(trial[None], unknown, windows)[0]

    def errors(self, model: ForwardModel, windows: Windows) -> tuple[float, float]:
        return errors_of(self.predictions(model, windows), windows)

    def fit_physics(
        self, windows: Windows, prior: Belief, start: Array, iterations: int, margin: float = 1.0
    ) -> tuple[Belief, Evidence]:
        """Raises `LinAlgError` if the free runs diverge. `weigh` explains `margin`."""
        scale = self.scale

        def trials(points: Array) -> Array:
            return np.pad(scale.values(points), ((0, 0), (0, WEIGHTS + NUISANCES)))

        point = np.clip(start, scale.lowest, scale.highest)
        for _ in range(iterations):
            columns = self._refreshed(trials, point, windows)
            evidence = weigh(point, columns, windows, self._least, margin)
            belief = evidence.added_to(prior)
            step = _within(belief, scale.lowest, scale.highest) - point
            point = point + step / max(np.abs(step).max() / _LONGEST_STEP, 1)
        return Belief(point, belief.covariance), evidence

    def fit_residual(self, windows: Windows, values: Array, hidden: Array) -> Array:
        """The output layer. It enters almost linearly, so one step is enough."""
        self._dynamics.residual.hidden = hidden

        def trials(points: Array) -> Array:
            rows = np.pad(points * self._weight_spread, ((0, 0), (len(values), NUISANCES)))
            rows[:, : len(values)] = values
            return rows

        prior = Belief(np.zeros(WEIGHTS), np.eye(WEIGHTS))
        columns, _ = self._linearise(trials, prior.mean, windows)
        point = weigh(prior.mean, columns, windows, self._least).added_to(prior).mean
        return (point * self._weight_spread).reshape(OUTPUT_SHAPE)

    def _predict(self, trials: Array, guesses: Array, windows: Windows) -> Array:
        """Where surge and sway are not measured, their parameters stay the file's."""
        blind = windows.measured[:, 0] == 0
        if not blind.any():
            return self._run(trials, guesses, windows)
        out, held = np.zeros((len(trials), *windows.twists.shape)), trials.copy()
        held[:, self._horizontal] = self._nominal_horizontal
        for rows, own in ((~blind, trials), (blind, held)):
            out[:, rows] = self._run(own, guesses[rows], windows.chosen(rows))
        return out * windows.measured[:, None]

    def _run(self, trials: Array, guesses: Array, windows: Windows) -> Array:
        out = np.zeros((len(trials), *windows.twists.shape))
        self._free_runs(
            self._dynamics, trials, guesses, windows.starts, windows.inputs, windows.offsets, out
        )
        return out

    def _refreshed(self, trials: Callable[[Array], Array], point: Array, windows: Windows) -> Array:
        """Every window's columns. Only new windows, and those left far behind, are run again."""
        stamps, known = windows.times.tolist(), self._known
        stale = np.array(
            [s not in known or np.abs(known[s].point - point).max() > _STALE for s in stamps]
        )
        if stale.any():
            found = zip(*self._linearise(trials, point, windows.chosen(stale)), strict=True)
            for stamp, (columns, nuisances) in zip(windows.times[stale], found, strict=True):
                known[stamp] = _Linearised(point, columns.copy(), nuisances)
        self._known = {stamp: known[stamp] for stamp in stamps}
        columns = np.array([known[stamp].columns for stamp in stamps])
        moved = point - np.array([known[stamp].point for stamp in stamps])
        columns[:, 0] -= (moved[:, None] @ columns[:, 1 + NUISANCES :])[:, 0]
        return columns

    def _linearise(
        self, trials: Callable[[Array], Array], point: Array, windows: Windows
    ) -> tuple[Array, Array]:
        """About the motion that the nuisances explain: a run without them follows the commands."""
        size, stamps = len(point), windows.times.tolist()
        rows = trials(point + _DIFFERENCE * np.eye(1 + NUISANCES + size, size, -1 - NUISANCES))
        rows[1 : 1 + NUISANCES, -NUISANCES:] = np.diag(self._nuisance_spread) * _DIFFERENCE
        known, none = self._known, np.zeros(NUISANCES)
        guesses = np.array([known[s].nuisances if s in known else none for s in stamps])
        if (new := ~guesses.any(axis=1)).any():
            only_nuisances = rows[: 1 + NUISANCES]
            _, guesses[new] = self._columns(only_nuisances, guesses[new], windows.chosen(new))
        return self._columns(rows, guesses, windows)

    def _columns(self, rows: Array, guesses: Array, windows: Windows) -> tuple[Array, Array]:
        """The misses with their derivatives, by window, and better guesses."""
        runs = self._predict(rows, guesses * self._nuisance_spread, windows)
        runs[1:] -= runs[0]
        runs[1:] *= 1 / _DIFFERENCE
        runs[0] = windows.twists - runs[0]
        if not np.isfinite(runs.sum()):
            raise np.linalg.LinAlgError("the free runs diverge")
        columns = runs.reshape(len(rows), len(guesses), -1).transpose(1, 0, 2)
        nuisances = columns[:, 1 : 1 + NUISANCES]
        columns[:, 0] += (guesses[:, None] @ nuisances)[:, 0]
        return columns, fit_nuisances(columns[:, 0], nuisances)


def errors_of(twists: Array, windows: Windows) -> tuple[float, float]:
    """RMS errors of the velocity at the windows' ends and of the rates throughout, or inf."""
    squares = (twists - windows.twists) ** 2
    if not np.isfinite(squares).all():
        return math.inf, math.inf
    at_end, rates = windows.at_end(squares)[:, :3], squares[windows.offsets >= 0][:, 3:]
    return math.sqrt(at_end.sum(axis=1).mean()), math.sqrt(rates.sum(axis=1).mean())


def _within(belief: Belief, lowest: Array, highest: Array) -> Array:
    """The likeliest point, with each parameter that leaves its bounds pinned to them."""
    point, pinned = belief.mean, np.zeros(len(lowest), bool)
    while (outside := ~pinned & ((point < lowest) | (point > highest))).any():
        pinned |= outside
        shift = (np.clip(point, lowest, highest) - belief.mean)[pinned]
        columns = belief.covariance[:, pinned]
        point = belief.mean + columns @ np.linalg.solve(columns[pinned], shift)
    return np.clip(point, lowest, highest)
