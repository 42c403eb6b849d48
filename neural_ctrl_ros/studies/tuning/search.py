"""CMA-ES on short runs, held to the rules, and then checked on whole runs.

All candidates of a generation meet the same plants, one for each scenario, and the next generation
meets others. The rules bind on few plants, which a generation would seldom draw. So the search
keeps watch on the hardest that its audits have found, and runs them only for the candidates that
would otherwise be selected.
"""

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from neural_ctrl_ros.studies.benchmark.rules import TUNING_SEEDS
from neural_ctrl_ros.studies.benchmark.workers import require
from neural_ctrl_ros.studies.tuning import judging
from neural_ctrl_ros.studies.tuning.judging import Verdict, hardest_first, strain
from neural_ctrl_ros.studies.tuning.problem import Case, Outcome
from neural_ctrl_ros.studies.tuning.space import Space, Values
from neural_ctrl_ros.support.errors import RunError

Evaluate = Callable[[Sequence[Values], Sequence[Case]], list[dict[Case, Outcome]]]

_SEARCH_SEEDS, _VALIDATION_SEEDS = TUNING_SEEDS[:80], TUNING_SEEDS[80:]
_FIRST_SPREAD, _REPAIR_SPREAD = 0.07, 0.03  # of each range
_AUDITS = 8
_REPAIRS = 3
_RETREATS = 8  # earlier gains to go back to
_AVERAGED = 0.1  # the share of the generations whose means make the result


@dataclass(frozen=True)
class Result:
    values: Values
    start: Verdict
    tuned: Verdict
    improved: bool  # if not, `values` are the start's
    validation_seeds: range


class Search:
    def __init__(
        self, space: Space, scenarios: Sequence[str], budget: int, seed: int, evaluate: Evaluate
    ) -> None:
        self._space, self._scenarios, self._evaluate = space, scenarios, evaluate
        self._rng = np.random.default_rng(seed)
        # Fewer plants for a smaller budget: each costs as much to build as several runs.
        self._seeds = _SEARCH_SEEDS[: max(budget // 2, 2)]
        self._validation_seeds = _VALIDATION_SEEDS[: min(max(budget // 8, 2), 10)]
        self._unaudited: list[int] = []
        self._watched: list[Case] = []
        self._ever_watched: list[Case] = []
        self._caught: list[Case] = []  # broke a rule in validation
        self._means: list[Sequence[float]] = []
        self._strategy = self._begin(space.start, _FIRST_SPREAD)
        self.generations = math.ceil(budget * len(space) / self._strategy.popsize)

    def run(self, on_progress: Callable[[str, int], None]) -> Result:
        """`on_progress` is given what is going on, and how many generations are done."""
        for generation in range(self.generations):
            on_progress("searching", generation)
            if generation % max(self.generations // _AUDITS, 3) == 0:
                self._audit()
            self._advance()

        on_progress("validating", self.generations)
        start = judging.verdict(self._validate(self._space.start))
        for repair in range(_REPAIRS + 1):
            values = self._favourite()
            outcomes = self._validate(values)
            tuned = judging.verdict(outcomes)
            if not tuned.broken or repair == _REPAIRS:
                break
            on_progress(f"going on, since {tuned.broken}", self.generations)
            broken = [
                case for case in hardest_first(outcomes, outcomes) if strain(outcomes, case) > 1
            ]
            self._caught += [case for case in broken if case not in self._caught][:2]
            self._repair()

        if not tuned.broken and (start.broken or _is_better(tuned, start)):
            return Result(values, start, tuned, True, self._validation_seeds)
        if not start.broken:
            return Result(self._space.start, start, start, False, self._validation_seeds)
        raise RunError(
            f"found no gains that keep the rules: with the best, {tuned.broken}. Raise --budget, "
            "widen the law's `tune` ranges, or leave that scenario out with --scenarios"
        )

    def _begin(self, values: Values, spread: float) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # that it cannot plot without matplotlib
            cma = require("cma")
        point = self._space.point(values) + [0.5] * (len(values) == 1)  # cma needs two dimensions
        options = {"bounds": [0, 1], "verbose": -9, "seed": math.nan}
        options["randn"] = lambda *shape: self._rng.standard_normal(shape)
        return cma.CMAEvolutionStrategy(point, spread, options)

    def _repair(self) -> None:
        """Search on from the latest gains along the way that pass what validation caught."""
        earlier = self._means[:: -math.ceil(len(self._means) / _RETREATS)]
        trail = [*map(self._space.values, earlier), self._space.start]
        strains = [
            max(1.0, *(strain(outcomes, case) for case in outcomes))
            for outcomes in self._evaluate(trail, _paired(self._caught))
        ]
        self._strategy = self._begin(trail[int(np.argmin(strains))], _REPAIR_SPREAD)
        for _ in range(2 * self._averaged()):
            self._advance()

    def _advance(self) -> None:
        points = self._strategy.ask()
        candidates = [self._space.values(point) for point in points]
        cases = [Case(name, int(self._rng.choice(self._seeds))) for name in self._scenarios]
        outcomes = self._evaluate(candidates, cases)
        costs = [judging.cost(own) for own in outcomes]
        totals = [cost + judging.penalty(own) for cost, own in zip(costs, outcomes, strict=True)]
        watched = [case for case in _paired(self._watched + self._caught) if case not in cases]
        checked: set[int] = set()
        # A penalty can only grow, so the rest would not be selected whatever these runs showed.
        while watched and (due := sorted(_better_half(totals) - checked)):
            for i, more in zip(
                due, self._evaluate([candidates[i] for i in due], watched), strict=True
            ):
                totals[i] = costs[i] + judging.penalty(outcomes[i] | more)
            checked.update(due)
        self._strategy.tell(points, totals)
        self._means.append(self._strategy.result.xfavorite)

    def _audit(self) -> None:
        """Try the present gains on more plants, and watch those that strain each rule most."""
        seeds = []
        for _ in range(max(len(self._seeds) // _AUDITS, 1)):
            self._unaudited = self._unaudited or list(self._seeds)
            seeds.append(self._unaudited.pop())
        cases = _paired([*self._ever_watched, *self._cases(seeds, whole=False)])
        self._watched = judging.worth_watching(self._evaluate([self._favourite()], cases)[0])
        self._ever_watched += self._watched

    def _validate(self, values: Values) -> dict[Case, Outcome]:
        return self._evaluate([values], _paired(self._cases(self._validation_seeds, whole=True)))[0]

    def _cases(self, seeds: Sequence[int], whole: bool) -> list[Case]:
        return [
            *(Case(name, seed, whole, delayed=True) for name in self._scenarios for seed in seeds),
            *(Case(name, seeds[0], whole, worst=True) for name in self._scenarios),
        ]

    def _favourite(self) -> Values:
        """The mean of the last few means, which evens out the luck of their plants."""
        if not self._means:
            return self._space.start
        return self._space.values(np.mean(self._means[-self._averaged() :], axis=0).tolist())

    def _averaged(self) -> int:
        return math.ceil(_AVERAGED * self.generations)


def _paired(cases: Iterable[Case]) -> list[Case]:
    """With each delayed case, the plain one that it is compared with."""
    return list(dict.fromkeys(c for case in cases for c in (case._replace(delayed=False), case)))


def _better_half(totals: Sequence[float]) -> set[int]:
    return set(sorted(range(len(totals)), key=totals.__getitem__)[: len(totals) // 2])


def _is_better(tuned: Verdict, start: Verdict) -> bool:
    return tuned.cost < start.cost and tuned.rms_position_m <= start.rms_position_m
