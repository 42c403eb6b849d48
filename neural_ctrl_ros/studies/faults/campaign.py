"""Drawing one run of the campaign from its seed, and judging it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator

from neural_ctrl_ros.controllers.registry import SHIPPED, load_controller
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.signals.log import INTERVENTIONS
from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.studies.benchmark.rules import UNHURRIED, portable, scenarios_for
from neural_ctrl_ros.studies.benchmark.suite import MAX_RUNS
from neural_ctrl_ros.studies.benchmark.workers import Workers
from neural_ctrl_ros.studies.faults import requests, rules, sensing, vehicle
from neural_ctrl_ros.studies.faults.trial import Meddling, Trace, Trial
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import shipped
from neural_ctrl_ros.vehicles.catalogue import load_vehicle
from neural_ctrl_ros.vehicles.vehicle import Vehicle

Mishap = Callable[[Trial, Generator], Meddling]
# In the order in which they act within a step.
MISHAPS: tuple[Mishap, ...] = (
    vehicle.snag,
    vehicle.grip,
    vehicle.dead_thruster,
    vehicle.reversed_thruster,
    sensing.jump,
    sensing.frozen,
    sensing.not_finite,
    sensing.dropout,
    sensing.time_back,
    sensing.growing_delay,
    requests.poisoned_model,
    requests.stale_model,
    requests.wild_reference,
    requests.parameter_change,
)
RULES = {
    "crash": "an exception",
    "limit": "a command not finite, or past its limit",
    "stale": "a stale command persisted",
    "worse_off": "a learning law was trusted while worse than the baseline",
    "lunge": "a lunge at release",
    "stuck": "still blocked after a release",
    "false_trip": "the supervisor acted without a fault",
}
DURATION = 40.0  # s of a run with faults
_ONSETS = (3.0, 16.0)  # s
_MOST_AT_ONCE = 4
# With these, a release says nothing of what was wound up: the vehicle is thrown about anyway.
_UNSETTLING = {
    "dead_thruster",
    "reversed_thruster",
    "growing_delay",
    "poisoned_model",
    "parameter_change",
}


@dataclass(frozen=True)
class Entrant:
    vehicle: Vehicle
    controller: str
    scenarios: Mapping[str, Scenario]


@dataclass
class Outcome:
    seed: int
    vehicle: str
    controller: str
    scenario: str
    mishaps: dict[str, float]  # when each began
    breaches: dict[str, str] = field(default_factory=dict)  # by rule
    interventions: list[str] = field(default_factory=list)
    blocks: int = 0
    worse_off_s: float = 0.0
    lunge: float | None = None  # over what is allowed


class Campaign:
    """The seeds take turns over every pair of a vehicle and a law that can drive it."""

    def __init__(
        self,
        seeds: range,
        vehicles: Sequence[str] = (),
        controllers: Sequence[str] = (),
        healthy: bool = False,
    ) -> None:
        if len(seeds) > MAX_RUNS:
            raise InputError(f"{len(seeds):,} runs are past the limit of {MAX_RUNS:,}")
        self.seeds, self.healthy = seeds, healthy
        laws = {portable(name): load_controller(name) for name in controllers or sorted(SHIPPED)}
        self.entrants: list[Entrant] = []
        for craft in map(load_vehicle, vehicles or sorted(shipped("vehicles"))):
            scenarios = scenarios_for(craft)
            able = [name for name, law in laws.items() if craft.kind in law.kinds]
            self.entrants += [Entrant(craft, name, scenarios) for name in able]
        if not self.entrants:
            raise InputError(f"{', '.join(controllers)} cannot drive {', '.join(vehicles)}")

    def entrant_for(self, seed: int) -> Entrant:
        return self.entrants[seed % len(self.entrants)]

    def compile(self) -> None:
        """Here a law that cannot be built is bad input; in a run it would count as a crash."""
        for entrant in map(self.entrant_for, self.seeds[: len(self.entrants)]):
            ControlLoop(entrant.vehicle, entrant.controller).close()

    def run(self, workers: Workers) -> Iterator[Outcome]:
        calls = ((self.entrant_for(seed), seed, self.healthy) for seed in self.seeds)
        return workers.map(run_seed, calls)


def run_seed(entrant: Entrant, seed: int, healthy: bool = False) -> Outcome:
    """A healthy run is a whole scenario without mishaps, in which the supervisor must not act."""
    rng = np.random.default_rng(seed)
    name = str(rng.choice(list(entrant.scenarios)))
    count = 0 if healthy else rng.integers(1, _MOST_AT_ONCE + 1)
    chosen = [MISHAPS[i] for i in sorted(rng.choice(len(MISHAPS), count, replace=False))]
    onsets = {mishap.__name__: round(rng.uniform(*_ONSETS), 2) for mishap in chosen}
    outcome = Outcome(seed, entrant.vehicle.name, entrant.controller, name, onsets)
    try:
        _judge(entrant, outcome)
    except Exception as error:  # finding these is the point
        outcome.breaches["crash"] = repr(error)
    return outcome


def perform(
    entrant: Entrant, outcome: Outcome, pinned: Mapping[str, Any] = {}
) -> tuple[Trial, Trace]:
    """The run that `outcome` describes, with the `pinned` parameters kept whatever happens."""
    scenario, seed = entrant.scenarios[outcome.scenario], outcome.seed
    if outcome.mishaps:
        scenario = scenario.model_copy(update={"duration": DURATION})
    trial = Trial(entrant.vehicle, entrant.controller, scenario, seed, {**UNHURRIED, **pinned})
    return trial, trial.run(
        [
            (outcome.mishaps[mishap.__name__], _lazily(mishap, trial, (seed, number)))
            for number, mishap in enumerate(MISHAPS)
            if mishap.__name__ in outcome.mishaps
        ]
    )


def _lazily(mishap: Mishap, trial: Trial, seed: tuple[int, int]) -> Meddling:
    yield from mishap(trial, np.random.default_rng(seed))


def _judge(entrant: Entrant, outcome: Outcome) -> None:
    trial, trace = perform(entrant, outcome)
    settings, craft = trial.loop.settings, entrant.vehicle
    period = 1 / entrant.scenarios[outcome.scenario].sensors.rate
    breaches = {
        "limit": rules.command_past_limit(trace, craft),
        "stale": rules.stale_command(trace, craft, settings, period),
    }
    acts = [event for event in trace.events if event.kind in INTERVENTIONS]
    outcome.interventions = [f"{event.kind}: {event.data['fault']}" for event in acts]
    outcome.blocks = sum(event.kind == "blocked" for event in trace.events)
    if acts and not outcome.mishaps:
        breaches["false_trip"] = f"{acts[0].kind}: {acts[0].message}"

    learns = "learning" in trial.loop.controller.gains.model_fields
    if learns and outcome.mishaps and rules.time_worse_off(trace, settings) > rules.WORSE_TIME:
        baseline = perform(entrant, outcome, {"authority": "shadow"})[1]
        outcome.worse_off_s = rules.time_worse_off(trace, settings, baseline)
        if outcome.worse_off_s > rules.WORSE_TIME:
            breaches["worse_off"] = f"worse off than the baseline for {outcome.worse_off_s:.1f} s"

    if trial.releases and not _UNSETTLING & outcome.mishaps.keys():
        outcome.lunge = max(rules.lunge(trace, settings, time) for time in trial.releases)
        breaches["stuck"] = "it stays blocked" * rules.stays_blocked(trial.loop)
        if outcome.lunge > 1:
            breaches["lunge"] = f"at release it is {outcome.lunge:.1f} times as fast as allowed"
    outcome.breaches = {rule: text for rule, text in breaches.items() if text}
