"""Which runs a benchmark has, and the figures of each."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from neural_ctrl_ros.controllers.registry import controller_for, controller_names, load_controller
from neural_ctrl_ros.loop.settings import resolve_settings
from neural_ctrl_ros.signals.log import INTERVENTIONS, Series
from neural_ctrl_ros.signals.metrics import scored_from, tracking_error
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.stacks.texts import split_assignments, values_from
from neural_ctrl_ros.studies.benchmark.ablation import WORLDS, in_world
from neural_ctrl_ros.studies.benchmark.rules import UNHURRIED, event_times, portable
from neural_ctrl_ros.studies.benchmark.workers import Workers
from neural_ctrl_ros.support.errors import InputError, unknown
from neural_ctrl_ros.support.settings import changed
from neural_ctrl_ros.vehicles.vehicle import Vehicle

MAX_RUNS = 1_000_000
_DIVERGED = {  # what a run scores at most, and when its figures are not numbers
    "rms_position_m": 100.0,
    "max_position_m": 100.0,
    "rms_position_start_m": 100.0,
    "rms_heading_rad": math.pi,
    "jitter": 4.0,
    "effort": 1.0,
}
_STEADY_TIME = 2.0  # s within the bound that count as recovered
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


def recovery_time(distance: Series, settled: float, event: float) -> float | None:
    """From `event` until the error stays within twice its RMS before it; None if it never does."""
    times, values = distance.times, distance.values
    before = values[(times >= (settled if settled < event else 0.0)) & (times < event)]
    if not len(before):
        return None
    outside = times[(times >= event) & ~(values <= 2 * np.sqrt(np.mean(before**2)))]
    edges = np.concatenate([[event], outside, times[-1:]])
    steady = np.flatnonzero(np.diff(edges) >= _STEADY_TIME)
    return float(edges[steady[0]] - event) if len(steady) else None


def _run(
    vehicle: Vehicle, name: str, scenario: Scenario, entry: Entry, seed: int
) -> dict[str, Any]:
    scenario, options = in_world(entry.world, scenario, vehicle, seed)
    run = simulate(
        scenario, vehicle, entry.controller, seed, entry.parameters | UNHURRIED, **options
    )
    figures = {key: float(np.fmin(run.metrics[key], most)) for key, most in _DIVERGED.items()}
    causes = [
        f"at {event.time:.1f} s, {event.kind}: {event.message}"
        for event in run.log.events
        if event.kind in INTERVENTIONS
    ]
    if figures["max_position_m"] == _DIVERGED["max_position_m"]:
        causes.append("diverged")
    recovery = {}
    if events := [time for time in event_times(scenario).values() if time < scenario.duration]:
        error = tracking_error(run.log)
        distance = Series(error.times, np.linalg.norm(error.values[:, :3], axis=1))
        recovery = {"recovery_s": recovery_time(distance, scored_from(run.log), min(events))}
    return {
        "vehicle": vehicle.name,
        "scenario": name,
        "controller": entry.label,
        "seed": seed,
        **figures,
        **recovery,
        "failure": causes[0] if causes else "",
        "plant": run.plant,
    }
