"""The figures of one run of a benchmark."""

import math
from typing import Any

import numpy as np

from neural_ctrl_ros.signals.log import INTERVENTIONS, Series
from neural_ctrl_ros.signals.metrics import distances_of, scored_from, tracking_error
from neural_ctrl_ros.simulation.run import Run
from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.simulation.simulator import DivergenceError
from neural_ctrl_ros.studies.benchmark.rules import event_times

_DIVERGED = {  # what a run scores at most, and when its figures are not numbers
    "rms_position_m": 100.0,
    "max_position_m": 100.0,
    "rms_position_start_m": 100.0,
    "rms_heading_rad": math.pi,
    "jitter": 4.0,
    "effort": 1.0,
}
_STEADY_TIME = 2.0  # s within the bound that count as recovered


def score(run: Run, scenario: Scenario) -> dict[str, Any]:
    figures = {key: float(np.fmin(run.metrics[key], most)) for key, most in _DIVERGED.items()}
    causes = [
        f"at {event.time:.1f} s, {event.kind}: {event.message}"
        for event in run.log.events
        if event.kind in INTERVENTIONS
    ]
    if figures["max_position_m"] == _DIVERGED["max_position_m"]:
        causes.append("diverged")
    recovery = {}
    if events := _events_within(scenario):
        error = tracking_error(run.log)
        distance = Series(error.times, distances_of(error))
        recovery = {"recovery_s": recovery_time(distance, scored_from(run.log), min(events))}
    return {**figures, **recovery, "failure": causes[0] if causes else "", "plant": run.plant}


def score_divergence(error: DivergenceError, scenario: Scenario) -> dict[str, Any]:
    recovery = {"recovery_s": None} if _events_within(scenario) else {}
    return {**_DIVERGED, **recovery, "failure": str(error), "plant": error.plant}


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


def _events_within(scenario: Scenario) -> list[float]:
    return [time for time in event_times(scenario).values() if time < scenario.duration]
