"""`neural-ctrl speed`"""

import sys
from contextlib import nullcontext, redirect_stdout
from dataclasses import asdict
from importlib.util import find_spec
from pkgutil import resolve_name

import typer

from neural_ctrl_ros.cli.long_work import chosen
from neural_ctrl_ros.cli.output import (
    chatter,
    number,
    print_json,
    print_table,
    progress_bar,
    require_ros,
)
from neural_ctrl_ros.controllers.registry import DEFAULT_CONTROLLER
from neural_ctrl_ros.studies.speed.busy import other_cores_busy
from neural_ctrl_ros.studies.speed.timing import Timing
from neural_ctrl_ros.support.errors import InputError

_PARTS = {  # module and function of each measurement
    "step": ("core:step_times",),
    "simulation": ("core:simulation_rates",),
    "learner": ("core:learner_cost",),
    "lockstep": ("graph:lockstep_speed",),
    "node": ("graph:node_latency",),
    "start": ("core:help_time", "graph:node_start"),
    "bench": ("bench:bench_time",),
}
_NEEDS = {"graph": "rclpy", "bench": "joblib"}
_RATES = (5, 1000)  # Hz
_RATE_TIME = 15.0  # s: two rounds of training


def run_speed(
    only: str, rate: float | None, vehicle: str, controller: str, busy: bool, as_json: bool
) -> None:
    parts = chosen(only, "part", _PARTS)
    if rate is None and (vehicle or controller):
        raise InputError("--vehicle and --controller go with --rate: give your loop rate too")
    if rate is not None and (only or not vehicle):
        raise InputError("--rate takes --vehicle, and no --only")
    if rate is not None and not _RATES[0] <= rate <= _RATES[1]:
        raise InputError(f"--rate is {rate:g}: give {_RATES[0]} to {_RATES[1]} Hz")
    with other_cores_busy() if busy else nullcontext():
        if rate is None:
            _show_timings(parts, as_json)
        else:
            _show_verdict(rate, vehicle, controller or DEFAULT_CONTROLLER, as_json)


def _show_timings(parts: list[str], as_json: bool) -> None:
    timings: list[Timing] = []
    with progress_bar() as bar:
        for part in bar.track(parts, description="timing"):
            for name in _PARTS[part]:
                needed = _NEEDS.get(name.partition(":")[0])
                if needed and not find_spec(needed):
                    chatter.print(f"{part}: left out, since {needed} is not installed")
                else:
                    timings += resolve_name(f"neural_ctrl_ros.studies.speed.{name}")()
    if as_json:
        print_json([asdict(timing) for timing in timings])
        return
    rows = [
        (t.name, t.value, "–".join(map(number, t.spread or ())), t.unit, t.target) for t in timings
    ]
    print_table("", ("", "measured", "spread", "unit", "target"), rows)


def _show_verdict(rate: float, vehicle: str, controller: str, as_json: bool) -> None:
    require_ros()
    from neural_ctrl_ros.studies.speed.loop_rate import MIN_MARGIN, try_rate

    with redirect_stdout(sys.stderr), chatter.status(f"trying {rate:g} Hz for {_RATE_TIME:g} s"):
        verdict = try_rate(vehicle, controller, rate, _RATE_TIME)
    if as_json:
        print_json(asdict(verdict))
    else:
        times = {"median": verdict.median_s, "p99": verdict.p99_s, "worst": verdict.worst_s}
        said = [
            f"{k} {'never' if v is None else f'{number(1e3 * v)} ms'}" for k, v in times.items()
        ]
        print(f"odometry in to command out: {', '.join(said)}")
        print(f"margin, the period over the p99: {verdict.margin:.1f}; {MIN_MARGIN:g} is needed")
        answer = "holds" if verdict.holds else "does not hold"
        print(f"this computer {answer} {rate:g} Hz", *verdict.reasons, sep="\n  ")
    raise typer.Exit(0 if verdict.holds else 1)
