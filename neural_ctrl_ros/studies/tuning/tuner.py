"""From a vehicle and a law to a gains file."""

from collections.abc import Callable, Sequence
from contextlib import closing
from importlib.metadata import version
from math import degrees
from pathlib import Path
from uuid import uuid4

import yaml

from neural_ctrl_ros.controllers.registry import controller_for
from neural_ctrl_ros.loop.settings import gains_in, resolve_settings
from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.studies.benchmark.rules import EXTRA_DELAY, portable
from neural_ctrl_ros.studies.benchmark.workers import Workers
from neural_ctrl_ros.studies.tuning.judging import Verdict
from neural_ctrl_ros.studies.tuning.problem import Case, Outcome, Problem
from neural_ctrl_ros.studies.tuning.progress_file import ProgressFile, digest
from neural_ctrl_ros.studies.tuning.rig import run_cases
from neural_ctrl_ros.studies.tuning.search import Result, Search
from neural_ctrl_ros.studies.tuning.space import Space, Values
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import flatten
from neural_ctrl_ros.vehicles.vehicle import Vehicle


class Tuner:
    def __init__(self, vehicle: Vehicle, controller: str, scenarios: dict[str, Scenario]) -> None:
        self._law = law = controller_for(controller, vehicle)
        self._settings = resolve_settings(vehicle, law)
        gains = gains_in(self._settings, law)
        self.space = Space(gains, vehicle.kind)
        if not self.space:
            raise InputError(
                f"controller '{controller}' has nothing to tune: none of its parameters is "
                "declared with tune=(low, high)"
            )
        self._problem = Problem(vehicle, portable(controller), scenarios, flatten(gains))
        self._key = uuid4().hex

    def tune(
        self,
        budget: int,
        seed: int,
        workers: Workers,
        progress_file: Path,
        on_progress: Callable[[str, int, int], None] = lambda *_: None,
    ) -> Result:
        """`budget` is in candidates for each parameter. Goes on from `progress_file`, if any."""

        def evaluate(
            candidates: Sequence[Values], cases: Sequence[Case]
        ) -> list[dict[Case, Outcome]]:
            question = digest([candidates, cases])
            if (answer := progress.recall(question)) is None:
                answer = self._run(workers, candidates, cases)
                progress.keep(question, answer)
            return [{c: Outcome(*o) for c, o in zip(cases, own, strict=True)} for own in answer]

        search = Search(self.space, list(self._problem.scenarios), budget, seed, evaluate)
        with closing(ProgressFile(progress_file, self._identity(budget, seed))) as progress:
            return search.run(lambda doing, done: on_progress(doing, done, search.generations))

    def gains_text(self, result: Result, command: str) -> str:
        """The gains file. It also holds whatever else differs from the law's declared defaults."""
        declared, seeds = flatten(self._law.gains()), result.validation_seeds
        gains = {
            name: value
            for name, value in (self._problem.gains | result.values).items()
            if name in result.values or value != declared[name]
        }
        comment = [
            *command.splitlines(),
            f"Validated in simulation, on seeds {seeds[0]} to {seeds[-1]}.",
            f"Start: {describe(result.start)}",
            f"Tuned: {describe(result.tuned) if result.improved else 'no better; start kept'}",
        ]
        content = {"format": 1, "controller": self._law.name, "gains": gains}
        return "".join(f"# {line}\n" for line in comment) + yaml.safe_dump(content, sort_keys=False)

    def _identity(self, budget: int, seed: int) -> str:
        """A few runs stand for the code. They also compile it, before any worker needs it."""
        problem = self._problem
        probes = [Case(name, 0) for name in problem.scenarios]
        files = [problem.vehicle, self._settings, *problem.scenarios.values()]
        return digest(
            [
                [self._law.name, self.space.ranges, budget, seed, version("cma")],
                [file.model_dump(mode="json") for file in files],
                run_cases(self._key, problem, [self.space.start], probes),
            ]
        )

    def _run(
        self, workers: Workers, candidates: Sequence[Values], cases: Sequence[Case]
    ) -> list[list[Outcome]]:
        """Shared out by plant, and by candidate too where there are more workers than plants."""
        plants = list(dict.fromkeys(case._replace(delayed=False) for case in cases))
        across = min(workers.count, len(plants))
        down = min(workers.count // across, len(candidates))
        jobs = [
            (
                range(row, len(candidates), down),
                [c for c in cases if c._replace(delayed=False) in plants[column::across]],
            )
            for row in range(down)
            for column in range(across)
        ]
        calls = [
            (self._key, self._problem, [candidates[i] for i in rows], own) for rows, own in jobs
        ]
        found = {
            (i, case): outcome
            for (rows, own), answer in zip(jobs, workers.map(run_cases, calls), strict=True)
            for i, outcomes in zip(rows, answer, strict=True)
            for case, outcome in zip(own, outcomes, strict=True)
        }
        return [[found[i, case] for case in cases] for i in range(len(candidates))]


def describe(verdict: Verdict) -> str:
    figures = (
        f"{1000 * verdict.rms_position_m:.1f} mm, {degrees(verdict.rms_heading_rad):.2f} deg; "
        f"in the worst scenario {verdict.jitter:.2%} jitter, and {verdict.delayed_ratio:.2f} "
        f"times the error with {1000 * EXTRA_DELAY:g} ms more delay"
    )
    return f"{figures}; breaks a rule: {verdict.broken}" if verdict.broken else figures
