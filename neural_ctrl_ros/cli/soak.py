"""`neural-ctrl endurance` and `neural-ctrl restarts`"""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from neural_ctrl_ros.cli.long_work import long_work
from neural_ctrl_ros.cli.output import chatter, print_json, print_table, require_ros
from neural_ctrl_ros.logs.bag_reader import read_bag
from neural_ctrl_ros.logs.run_folder import create_run_folder
from neural_ctrl_ros.reports.results import plain_json, write_json
from neural_ctrl_ros.studies.soak.drift import Endurance, judge
from neural_ctrl_ros.studies.soak.samples import read_samples
from neural_ctrl_ros.support.errors import RunError

_SHOWN = slice(None, None, 3)  # of the tenths: all ten would not fit a terminal


def run_endurance(
    vehicle: str, hours: float, rate: float, seed: int, out: Path | None, as_json: bool
) -> None:
    with _folder(out) as folder, long_work() as show:
        from neural_ctrl_ros.studies.soak.endurance import endure, plan_endurance

        plan = plan_endurance(vehicle, hours, rate, seed, folder)
        endure(plan, partial(chatter.print, soft_wrap=True), partial(show, "simulated seconds"))
        result = judge(read_bag(folder / "bag"), read_samples(folder), hours * 3600)
        figures = plain_json(asdict(result))
        write_json(folder / "endurance.json", figures)
    if as_json:
        print_json(figures)
    else:
        _print_endurance(result)
    _fail_on(result.failures)


def run_restarts(runs: int, first: int, seed: int, out: Path | None, as_json: bool) -> None:
    outcomes = []
    with _folder(out) as folder, long_work() as show:
        from neural_ctrl_ros.studies.soak.restarts import run_once

        for number in range(first, first + runs):
            show("runs", number - first, runs)
            outcomes.append(outcome := run_once(seed, number, folder / str(number)))
            if outcome.failure:
                chatter.print(f"run {number}: {outcome.failure}", soft_wrap=True)
    if as_json:
        print_json([asdict(outcome) for outcome in outcomes])
    else:
        counts = Counter(fault for outcome in outcomes for fault in outcome.faults)
        totals = [("runs", runs), ("commands checked", sum(each.commands for each in outcomes))]
        print_table("", ("", ""), [*totals, *sorted(counts.items())])
    _fail_on(
        [
            f"--first {each.number}, {each.controller} on {each.vehicle}: {each.failure}"
            for each in outcomes
            if each.failure
        ]
    )


@contextmanager
def _folder(out: Path | None) -> Iterator[Path]:
    require_ros()
    if out:
        yield create_run_folder(out)
    else:
        with TemporaryDirectory(prefix="neural_ctrl_") as folder:
            yield Path(folder)


def _print_endurance(result: Endurance) -> None:
    for title, rows in (
        ("memory, MB", result.megabytes),
        ("position error", result.errors),
        ("the law", result.law),
        ("the model", result.model),
    ):
        cells = ([k, *("" if math.isnan(v) else v for v in row[_SHOWN])] for k, row in rows.items())
        print_table(title, ("up to hour", *(f"{hour:.3g}" for hour in result.hours[_SHOWN])), cells)
        print()
    print_table("CPU time, min", ("", ""), result.cpu_minutes.items())


def _fail_on(failures: list[str]) -> None:
    if failures:
        raise RunError("\n  ".join([f"{len(failures)} checks failed", *failures]))
