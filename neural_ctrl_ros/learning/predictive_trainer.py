"""Tunes `learned_predictive` for the vehicle and its surroundings as they now are.

The spectrum of the flow is the one under which the law's filter finds the recent data likeliest.
The feedback is the rung that does best in imagined runs: on the model, and on the model with
more delay, more lag and stronger actuators. Both replace the incumbent only by beating it.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from neural_ctrl_ros.controllers.learned_predictive import (
    AerialMemory,
    MarineMemory,
    PredictiveGains,
)
from neural_ctrl_ros.controllers.predictive.aerial import AERIAL, AerialCraft
from neural_ctrl_ros.controllers.predictive.ladder import RUNGS
from neural_ctrl_ros.controllers.predictive.marine import MARINE, MarineCraft
from neural_ctrl_ros.controllers.predictive.priming import (
    SURROUNDINGS_RANGE,
    prime,
    set_learning,
    take_model,
    take_tuning,
)
from neural_ctrl_ros.learning.experience import Experience, Stretch
from neural_ctrl_ros.learning.predictive_runs import DRAWS, Stage, Theatre
from neural_ctrl_ros.maths.kernels import compiled
from neural_ctrl_ros.maths.records import Array, clear
from neural_ctrl_ros.models.forward import ForwardModel, nominal_model
from neural_ctrl_ros.models.marine import LearnedMarineBody
from neural_ctrl_ros.models.multirotor import LearnedFlyingBody
from neural_ctrl_ros.signals.log import Series
from neural_ctrl_ros.signals.metrics import jitter_of, usage_of
from neural_ctrl_ros.vehicles.drive import COMMAND_SIZE
from neural_ctrl_ros.vehicles.motion import STATE_SIZE
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_KINDS: dict[str, Any] = {
    "marine": (MARINE, MarineMemory, MarineCraft, LearnedMarineBody),
    "multirotor": (AERIAL, AerialMemory, AerialCraft, LearnedFlyingBody),
}
_EVERY_ROUND_UNTIL, _THEN_EVERY = 5, 4
_REPLAYED, _SKIPPED, _SHORTEST = 14.0, 1.5, 3.0  # s
_FACTOR = 1.6
_CONVINCING = 6.0  # in the filter's cost: odds of twenty to one
_REHEARSED, _SETTLING = 9.0, 2.5  # s
_MORE_DELAY, _MORE_LAG, _MORE_STRENGTH = 0.04, 1.15, 1.15
_JITTER = 0.0135  # of an actuator's range, at a smoothness of 1
_HEADING_LEVER = 0.2  # m


class PredictiveTrainer:
    def __init__(self, gains: PredictiveGains, vehicle: Vehicle) -> None:
        self._gains = gains
        self._kind, memory, craft, body = _KINDS[vehicle.kind]
        # A multirotor is imagined with its attitude loop as a lag, wherever that loop runs.
        self._vehicle = vehicle.model_copy(update={"command": "attitude"})
        self._law, self._truth, self._stage = memory(), memory(), Stage()
        nominal = nominal_model(vehicle)
        assert nominal is not None
        for item in (self._law, self._truth):
            prime(item, self._kind, nominal)
            set_learning(item, True)
        crafts = (
            craft(body(m.craft.model, m.craft.residual), m.craft) for m in (self._law, self._truth)
        )
        theatre = Theatre(self._law.core, *crafts, self._vehicle.drive(), self._stage)
        self._theatre, table = theatre, np.zeros((1, STATE_SIZE))
        self._replay = compiled(Theatre.replay, theatre, np.zeros(1), table, table, 0.0)
        self._rehearse = compiled(Theatre.rehearse, theatre, table, 0.0, 0.0, table, table)
        self._surroundings, self._rung = (
            np.array(self._kind.surroundings[0]),
            self._kind.cautious_rung,
        )
        self._rounds = self._searches = 0

    def train(self, experience: Experience, model: ForwardModel | None) -> dict[str, Array] | None:
        stretch = experience[-1]
        if model is None or stretch.times[-1] - stretch.times[0] < _SHORTEST:
            return None
        if not self._rounds and model.trainer == type(self).__name__ and "rung" in model.weights:
            self._surroundings, self._rung = (
                model.weights["surroundings"],
                int(model.weights["rung"]),
            )
        self._rounds += 1
        if self._rounds > _EVERY_ROUND_UNTIL and self._rounds % _THEN_EVERY:
            return None
        for item in (self._law, self._truth):
            item.core.primed = False  # so that the fast parameters are the model's too
            take_model(item, self._kind, model)
        self._fit_surroundings(stretch)
        self._choose_rung(stretch, model)
        return {"surroundings": self._surroundings, "rung": np.array(float(self._rung))}

    def _fit_surroundings(self, stretch: Stretch) -> None:
        first = int(np.searchsorted(stretch.times, stretch.times[-1] - _REPLAYED))
        data = [
            np.ascontiguousarray(x[first:])
            for x in (stretch.times, stretch.states, stretch.commands)
        ]

        def cost(surroundings: Array) -> float:
            take_tuning(self._law, surroundings, self._rung)
            clear(self._stage)
            return float(np.nan_to_num(self._replay(self._theatre, *data, _SKIPPED), nan=np.inf))

        least = cost(self._surroundings) - _CONVINCING
        for candidate in self._candidates():
            if (found := cost(candidate)) < least:
                self._surroundings, least = candidate, found

    def _candidates(self) -> Iterator[Array]:
        """Typical surroundings, then steps from the best so far: its level, and one other number."""
        yield from map(np.array, self._kind.surroundings[1:])
        self._searches += 1
        for place in (0, 1 + self._searches % 4):
            for step in (_FACTOR, 1 / _FACTOR):
                before = self._surroundings
                yield np.clip(
                    before * np.where(np.arange(5) == place, step, 1), *SURROUNDINGS_RANGE
                )
                if self._surroundings is not before:
                    break

    def _choose_rung(self, stretch: Stretch, model: ForwardModel) -> None:
        noise = np.sqrt(self._law.core.estimator.noise)
        dt = max(float(np.median(np.diff(stretch.times))), 0.01)
        draws = np.random.default_rng(0).standard_normal((round(_REHEARSED / dt), DRAWS))
        self._theatre.true_craft.dynamics.set_values(model.vector)
        scored = slice(round(_SETTLING / dt), None)

        def rehearse(rung: int, stressed: bool) -> tuple[float, float]:
            take_tuning(self._law, self._surroundings, rung)
            stage, true = self._stage, self._truth.core.actuators
            clear(stage)
            stage.noise, stage.strength = noise, _MORE_STRENGTH if stressed else 1.0
            stage.actuators.delay = true.delay + _MORE_DELAY * stressed
            stage.actuators.lags = true.lags * (_MORE_LAG if stressed else 1.0) ** np.arange(1, 4)
            errors, sent = np.zeros((len(draws), 4)), np.zeros((len(draws), COMMAND_SIZE))
            self._rehearse(self._theatre, draws, dt, self._gains.preview, errors, sent)
            error = math.sqrt(np.mean((errors[scored] * (1, 1, 1, _HEADING_LEVER)) ** 2))
            commands = Series(np.arange(len(sent))[scored] * dt, sent[scored])
            usage = usage_of(self._vehicle, commands, *commands.times[[0, -1]])
            return error if math.isfinite(error) else math.inf, jitter_of(usage)

        def score(rung: int) -> float:
            error, jitter = rehearse(rung, False)
            excess = max(jitter * self._gains.smoothness / _JITTER, 1.0)
            return (3 * error + rehearse(rung, True)[0]) * excess**4

        scores = {self._rung: score(self._rung)}
        for step in (2, -1):
            for _ in range(3):
                rung = min(max(self._rung + step, 0), RUNGS - 1)
                if rung in scores:
                    break
                scores[rung] = score(rung)
                if not scores[rung] < scores[self._rung]:
                    break
                self._rung = rung
