"""Tunes `learned_predictive` for the vehicle and its surroundings as they now are.

The spectrum of the flow is the one under which the law's filter finds the recent data likeliest.
The feedback is the rung that does best in imagined runs, within the budget for jitter and without
being fragile. Each replaces the incumbent only by beating it.
"""

from collections.abc import Iterator

import numpy as np

from neural_ctrl_ros.controllers.learned_predictive import PredictiveGains
from neural_ctrl_ros.controllers.predictive.ladder import highest_rung
from neural_ctrl_ros.controllers.predictive.priming import SURROUNDINGS_RANGE
from neural_ctrl_ros.learning.experience import Experience, Stretch
from neural_ctrl_ros.learning.predictive_theatre import Rehearsal, Theatre
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.signals.metrics import jitter_of, usage_of
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_EVERY_ROUND_UNTIL, _THEN_EVERY = 5, 4
_SHORTEST = 3.0  # s of data
_FACTOR = 1.6  # of one step in the search for the spectrum
_CONVINCING = 6.0  # in the filter's cost: odds of twenty to one
_JITTER = 0.012  # of an actuator's range, at a smoothness of 1
_PROVEN = 0.35  # a lag's deviation over its value; the file's is 0.4 or more
_MOST_FRAGILE = 4.0  # times the error, under stress
_RECENT, _MOST_UNDERESTIMATE = 8.0, 1.6  # s of real commands; times the imagined jitter


class PredictiveTrainer:
    def __init__(self, gains: PredictiveGains, vehicle: Vehicle) -> None:
        self._vehicle, self._budget = vehicle, _JITTER / gains.smoothness
        self._theatre = Theatre(vehicle, gains.preview)
        self._surroundings = np.array(self._theatre.kind.surroundings[0])
        self._rung = self._theatre.kind.cautious_rung
        self._rounds = self._searches = 0

    def train(self, experience: Experience, model: ForwardModel | None) -> dict[str, Array] | None:
        stretch = experience[-1]
        if model is None or stretch.times[-1] - stretch.times[0] < _SHORTEST:
            return None
        if not self._rounds and model.trainer == type(self).__name__:
            self._surroundings = np.clip(model.weights["surroundings"], *SURROUNDINGS_RANGE)
            self._rung = max(int(model.weights["rung"]), 0)
        self._rounds += 1
        if self._rounds > _EVERY_ROUND_UNTIL and self._rounds % _THEN_EVERY:
            return None
        self._theatre.set_scene(model, stretch)
        self._fit_surroundings()
        self._choose_rung(stretch, model)
        return {"surroundings": self._surroundings, "rung": np.array(float(self._rung))}

    def _fit_surroundings(self) -> None:
        least = self._theatre.unlikeliness(self._surroundings) - _CONVINCING
        for candidate in self._candidates():
            if (found := self._theatre.unlikeliness(candidate)) < least:
                self._surroundings, least = candidate, found
        self._searches += 1

    def _candidates(self) -> Iterator[Array]:
        """Typical surroundings, then steps from the best so far: in level, and in one other way."""
        yield from map(np.array, self._theatre.kind.surroundings[1:])
        for place in (0, 1 + self._searches % 4):
            for factor in (_FACTOR, 1 / _FACTOR):
                before, candidate = self._surroundings, self._surroundings.copy()
                candidate[place] *= factor
                yield np.clip(candidate, *SURROUNDINGS_RANGE)
                if self._surroundings is not before:
                    break

    def _choose_rung(self, stretch: Stretch, model: ForwardModel) -> None:
        theatre, surroundings, end = self._theatre, self._surroundings, stretch.times[-1]
        kind = theatre.kind
        proven = model.deviations[kind.timing] < _PROVEN * model.values[kind.timing]
        highest = min(
            highest_rung(theatre.period), kind.highest_rung if proven else kind.unproven_rung
        )
        self._rung = min(self._rung, highest)
        incumbent = theatre.rehearse(surroundings, self._rung)
        # The real command also carries the path, the levelling and the gaps.
        usage = usage_of(self._vehicle, stretch.sent, max(stretch.times[0], end - _RECENT), end)
        underestimate = np.clip(
            jitter_of(usage) / (incumbent.jitter + 1e-9), 1, _MOST_UNDERESTIMATE
        )

        def score(rung: int, plain: Rehearsal) -> float:
            roughness = max(plain.jitter * underestimate / self._budget, 1.0)
            stressed = theatre.rehearse(surroundings, rung, stressed=True)
            fragility = max(stressed.error / (_MOST_FRAGILE * plain.error + 1e-9), 1.0)
            return plain.error * roughness**4 * fragility**2

        scores = {self._rung: score(self._rung, incumbent)}
        for step in (2 if self._rung < highest - 3 else 1, -1):
            while (rung := min(max(self._rung + step, 0), highest)) not in scores:
                scores[rung] = score(rung, theatre.rehearse(surroundings, rung))
                if scores[rung] < scores[self._rung]:
                    self._rung = rung
