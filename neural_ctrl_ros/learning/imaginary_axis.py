"""The imaginary world of one axis: fit the model, train the twin on it, and judge the pair."""

import numpy as np

from neural_ctrl_ros.learning.imaginary_model import FREE_RUN, RESIDUAL, VELOCITY, Fit, fit_model
from neural_ctrl_ros.maths.records import Array, assign
from neural_ctrl_ros.models.axis_networks import STEP, Networks
from neural_ctrl_ros.models.imagined_runs import (
    DELAY,
    LOAD,
    SPEED,
    STRENGTH,
    Conditions,
    Twin,
    World,
    draw_runs,
    step_shares,
    train,
)

HELD_OUT = 25  # the newest steps, on which a model is judged and not fitted
SHORTEST_HISTORY = HELD_OUT + FREE_RUN + 2
ADDED_DELAY = 0.08  # s, in the gate's second test; half of it once the timing is measured
_BOLDER = 0.25  # times the cost of a changing command, from then on
_RUNS, _GATE_RUNS = 4, 24
_MODEL_RATE, _TWIN_RATE = 0.006, 0.002
_TRAVEL = 0.6  # m or rad; keeping station, a model would fit the noise and the waves


class AxisLearner:
    def __init__(self, world: World, networks: Networks, seed: int) -> None:
        self.world, self.incumbent = world, Twin(networks=networks)
        self.twin = Twin(networks=networks)
        self._fit = Fit(axis=world.axis, model=networks.model, first=networks.model)
        self._trusted = Fit(axis=world.axis, model=networks.model)
        self._rng = np.random.default_rng(seed)
        self._added_delay = ADDED_DELAY

    def take_timing(self, delay: float, lag: float) -> None:
        """With the real delay and lag in its imagination, the twin needs less caution."""
        self.world.true_response = step_shares(delay, lag)
        if self._added_delay == ADDED_DELAY:
            self._added_delay /= 2
            self.world.axis.change_cost *= _BOLDER

    def improve_model(self, history: Array, updates: int) -> None:
        """Fit on the older rows. The world takes the result if it predicts the newest better."""
        last = len(history) - FREE_RUN
        unseen = np.arange(last - HELD_OUT + FREE_RUN, last + 1)
        if STEP * np.ptp(np.cumsum(history[:, VELOCITY])) > _TRAVEL:
            starts = self._rng.integers(1, last - HELD_OUT + 1, _RUNS * updates)
            fit_model(self._fit, history, starts, updates, _MODEL_RATE)
            loss = fit_model(self._fit, history, unseen, 1, 0.0)
            if loss < fit_model(self._trusted, history, unseen, 1, 0.0):
                self._trusted.model = self._fit.model
        fit_model(self._trusted, history, unseen[:1], 1, 0.0)  # leaves its residual in `history`
        self.world.model = self.twin.networks.model = self._trusted.model

    def train_twin(self, recent: Array, updates: int) -> None:
        """Imagine runs that start around the rows `recent` of the history."""
        train(self.world, self.twin, self._draw(recent, _RUNS * updates), updates, _TWIN_RATE)

    def passes_gate(self, recent: Array) -> bool:
        """Whether the twin beats the incumbent on fresh runs, both as it is and with more delay."""
        draws = self._draw(recent, _GATE_RUNS)
        for delay in (0.0, self._added_delay):
            draws[:, DELAY] = delay
            new, old = (train(self.world, t, draws, 1, 0.0) for t in (self.twin, self.incumbent))
            if not new < old:
                return False
        return True

    def promote(self) -> None:
        assign(self.incumbent.networks, self.twin.networks)

    def _draw(self, recent: Array, count: int) -> Array:
        around = Conditions(recent[:, VELOCITY], recent[:, RESIDUAL])
        draws = draw_runs(self._rng, self.world, count, around)
        if not self.twin.networks.informed:  # mirrored pairs keep the draws' noise out of the bias
            centre = np.zeros(STRENGTH)
            centre[[SPEED, LOAD]] = around.velocity.mean(), around.residual.mean()
            draws[1::2] = draws[::2]
            draws[1::2, :STRENGTH] = 2 * centre - draws[::2, :STRENGTH]
        return draws
