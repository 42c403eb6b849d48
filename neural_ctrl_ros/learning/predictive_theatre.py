"""A copy of the predictive law, set up to be tried on recorded data and on an imagined vehicle."""

import math
from typing import Any, NamedTuple

import numpy as np

from neural_ctrl_ros.controllers.learned_predictive import AerialMemory, MarineMemory
from neural_ctrl_ros.controllers.predictive.aerial import AERIAL, AerialCraft
from neural_ctrl_ros.controllers.predictive.marine import MARINE, MarineCraft
from neural_ctrl_ros.controllers.predictive.priming import (
    Kind,
    prime,
    set_learning,
    take_model,
    take_tuning,
)
from neural_ctrl_ros.learning.experience import Stretch
from neural_ctrl_ros.learning.predictive_runs import DRAWS, ROWS, Runs, Stage, Tables
from neural_ctrl_ros.maths.kernels import bound
from neural_ctrl_ros.maths.records import Array, clear
from neural_ctrl_ros.models.forward import ForwardModel, nominal_model
from neural_ctrl_ros.models.marine import LearnedMarineBody
from neural_ctrl_ros.models.multirotor import LearnedFlyingBody
from neural_ctrl_ros.signals.log import Series
from neural_ctrl_ros.signals.metrics import jitter_of, usage_of
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_KINDS: dict[str, tuple[Kind, Any, Any, Any]] = {
    "marine": (MARINE, MarineMemory, MarineCraft, LearnedMarineBody),
    "multirotor": (AERIAL, AerialMemory, AerialCraft, LearnedFlyingBody),
}
_REPLAYED, _SKIPPED = 13.0, 1.5  # s
_REHEARSED, _SETTLING = 8.0, 2.0  # s
_MORE_DELAY, _MORE_LAG, _MORE_STRENGTH = 0.04, 1.15, 1.15
_HEADING_LEVER = 0.2  # m
_LOST = 100.0  # m


class Rehearsal(NamedTuple):
    error: float
    jitter: float


class Theatre:
    def __init__(self, vehicle: Vehicle, preview: float) -> None:
        self.kind, memory, craft, body = _KINDS[vehicle.kind]
        # A multirotor is imagined with its attitude loop as a lag, wherever that loop runs.
        self._vehicle, self._preview = vehicle.model_copy(update={"command": "attitude"}), preview
        self._law, self._truth, self._stage, self._tables = memory(), memory(), Stage(), Tables()
        self._tables.draws = np.random.default_rng(0).standard_normal((ROWS, DRAWS))
        nominal = nominal_model(vehicle)
        assert nominal is not None
        crafts = []
        for item in (self._law, self._truth):
            prime(item, self.kind, nominal)
            set_learning(item, True)
            crafts.append(craft(body(item.craft.model, item.craft.residual), item.craft))
        self._true_dynamics = crafts[1].dynamics
        runs = Runs(
            self._law.core, crafts[0], crafts[1], self._vehicle.drive(), self._stage, self._tables
        )
        self._replay = bound(Runs.replay, runs, 0, 0.0)
        self._rehearse = bound(Runs.rehearse, runs, 0, 0.0, 0.0)
        self._rows, self.period, self._noise = 0, 0.0, np.zeros(8)

    def set_scene(self, model: ForwardModel, stretch: Stretch) -> None:
        for item in (self._law, self._truth):
            item.core.primed = False  # so that the fast parameters are the model's too
            take_model(item, self.kind, model)
        self._true_dynamics.set_values(model.vector)
        tables = self._tables
        self._rows = rows = min(int(np.sum(stretch.times > stretch.times[-1] - _REPLAYED)), ROWS)
        tables.times[:rows], tables.states[:rows] = stretch.times[-rows:], stretch.states[-rows:]
        tables.commands[:rows] = stretch.commands[-rows:]
        self.period = float(np.median(np.diff(stretch.times)))

    def unlikeliness(self, surroundings: Array) -> float:
        """Of the recent data, to the law's filter. This also measures the sensors' noise."""
        take_tuning(self._law, surroundings, 0)
        clear(self._stage)
        cost = self._replay(self._rows, _SKIPPED)
        self._noise = np.sqrt(self._law.core.estimator.noise)
        return cost if math.isfinite(cost) else math.inf

    def rehearse(self, surroundings: Array, rung: int, stressed: bool = False) -> Rehearsal:
        """Hold a pose. `stressed` adds delay, lag and strength that the law is not told of."""
        take_tuning(self._law, surroundings, rung)
        stage, true, dt = self._stage, self._truth.core.actuators, self.period
        clear(stage)
        stage.noise, stage.strength = self._noise, _MORE_STRENGTH if stressed else 1.0
        stage.actuators.delay = true.delay + _MORE_DELAY * stressed
        stage.actuators.lags = true.lags * (_MORE_LAG if stressed else 1.0) ** np.arange(1, 4)
        steps = min(round(_REHEARSED / dt), ROWS)
        self._rehearse(steps, dt, self._preview)

        scored = slice(round(_SETTLING / dt), steps)
        error = math.sqrt(np.mean((self._tables.errors[scored] * (1, 1, 1, _HEADING_LEVER)) ** 2))
        if not error < _LOST:
            return Rehearsal(_LOST, 1.0)
        sent = Series(dt * np.arange(steps, dtype=np.float64), self._tables.sent[:steps])
        return Rehearsal(error, jitter_of(usage_of(self._vehicle, sent, _SETTLING, sent.times[-1])))
