"""Which runs a benchmark has."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from neural_ctrl_ros.controllers.registry import controller_for, controller_names, load_controller
from neural_ctrl_ros.loop.settings import resolve_settings
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.simulation.simulator import DivergenceError
from neural_ctrl_ros.stacks.texts import split_assignments, values_from
from neural_ctrl_ros.studies.benchmark.ablation import WORLDS, in_world
from neural_ctrl_ros.studies.benchmark.rules import UNHURRIED, portable
from neural_ctrl_ros.studies.benchmark.scoring import score, score_divergence
from neural_ctrl_ros.studies.benchmark.workers import Workers
from neural_ctrl_ros.support.errors import InputError, unknown
from neural_ctrl_ros.support.settings import changed
from neural_ctrl_ros.vehicles.vehicle import Vehicle

MAX_RUNS = 1_000_000
_WARM_UP_TIME = 1.0  # s


@dataclass(frozen=True)
class Entry:
    """A controller with its changes: `dncs`, `dncs:learning=false` or `pid:gains=mine.yaml`."""

    label: str
    controller: str
    parameters: dict[str, Any] = field(default_factory=dict)
    world: str = "full"  # one of `ablation.WORLDS`


def entries_for(vehicle: Vehicle, labels: Sequence[str] = (), frozen: bool = True) -> list[Entry]:
    """Those named, or all that can drive `vehicle`. `frozen` adds each with learning=false."""
    labels = labels or [n for n in controller_names() if vehicle.kind in load_controller(n).kinds]
    entries: dict[str, Entry] = {}
    for label in labels:
        name, *assignments = label.split(":")
        texts = split_assignments(assignments, "=")
        gains_file = texts.pop("gains", "")
        if (world := texts.pop("world", "full")) not in WORLDS:
            raise unknown("world", world, WORLDS)
        entry = Entry(label, portable(name), values_from(texts), world)
        controller = controller_for(entry.controller, vehicle)
        settings = resolve_settings(vehicle, controller, gains_file, entry.parameters)
        if gains_file:  # a worker on another machine does not have the file
            entry = replace(entry, parameters=settings.model_dump())
        entries[label] = entry
        if (
            frozen
            and getattr(settings, "learning", False)
            and "learning" not in texts
            and world == "full"
        ):
            twin = f"{label}:learning=false"
            entries[twin] = Entry(twin, entry.controller, entry.parameters | {"learning": False})
    return list(entries.values())


def parse_seeds(text: str) -> range:
    found = re.fullmatch(r"(\d{1,9})(?::(\d{1,9}))?", text.strip())
    seeds = range(int(found[1]), int(found[2] or int(found[1]) + 1)) if found else range(0)
    if not seeds:
        raise InputError(
            f"--seeds is '{text}': give one seed, or FIRST:END without END itself, as in 1000:1020"
        )
    return seeds


@dataclass(frozen=True)
class Suite:
    vehicle: Vehicle
    scenarios: dict[str, Scenario]
    entries: Sequence[Entry]
    seeds: range

    def __post_init__(self) -> None:
        if len(self) > MAX_RUNS:
            raise InputError(
                f"{len(self):,} runs are past the limit of {MAX_RUNS:,}: use fewer seeds"
            )

    def __len__(self) -> int:
        return len(self.scenarios) * len(self.entries) * len(self.seeds)

    def compile(self) -> None:
        """Fill the compile cache, so that the workers do not each do it."""
        brief = changed(
            next(iter(self.scenarios.values())), {"duration": _WARM_UP_TIME}, "scenario"
        )
        for entry in self.entries:
            with suppress(DivergenceError):  # the runs will count it
                simulate(brief, self.vehicle, entry.controller, self.seeds[0], entry.parameters)

    def run(self, workers: Workers) -> Iterator[dict[str, Any]]:
        return workers.map(
            _run,
            (
                (self.vehicle, name, scenario, entry, seed)
                for name, scenario in self.scenarios.items()
                for entry in self.entries
                for seed in self.seeds
            ),
        )


def _run(
    vehicle: Vehicle, name: str, scenario: Scenario, entry: Entry, seed: int
) -> dict[str, Any]:
    scenario, options = in_world(entry.world, scenario, vehicle, seed)
    labels = {"vehicle": vehicle.name, "scenario": name, "controller": entry.label, "seed": seed}
    try:
        run = simulate(
            scenario, vehicle, entry.controller, seed, entry.parameters | UNHURRIED, **options
        )
    except DivergenceError as error:
        return labels | score_divergence(error, scenario)
    return labels | score(run, scenario)
