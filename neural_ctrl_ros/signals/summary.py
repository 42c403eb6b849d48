"""The figures that any log has, with or without a reference."""

from typing import Any

import numpy as np

from neural_ctrl_ros.signals.alignment import longest_step, usual_step
from neural_ctrl_ros.signals.log import Log, Series

_STRIDE = 0.5  # s between the points that measure a path, so that noise adds little


def speeds_of(states: Series) -> Series:
    """Of the components that were measured."""
    velocities = states.values[:, 7:10]
    speeds = np.sqrt(np.nansum(np.square(velocities), axis=1, keepdims=True))
    speeds[np.isnan(velocities).all(axis=1)] = np.nan
    return Series(states.times, speeds)


def summary(log: Log) -> dict[str, Any]:
    """NaN for what the log cannot tell."""
    times, states = log.odometry.times, log.states
    return {
        "duration_s": round(float(times[-1] - times[0]), 6),
        "samples": len(times),
        "rate_hz": round(1 / usual_step(times), 3),
        "longest_gap_s": round(float(np.diff(times).max()), 6),
        "distance_m": _distance(states),
        "max_speed_m_s": float(np.fmax.reduce(speeds_of(states).values[:, 0])),
        "commanded_s": _commanded_time(log),
    }


def _distance(states: Series) -> float:
    times = states.times
    _, rows = np.unique((times - times[0]) // _STRIDE, return_index=True)
    rows = np.union1d(rows, len(times) - 1)
    steps = np.diff(states.values[rows, :3], axis=0)
    whole = np.diff(times[rows]) <= _STRIDE + longest_step(times)
    known = whole & ~np.isnan(steps).all(axis=1)
    return float(np.sqrt(np.nansum(steps[known] ** 2, axis=1)).sum()) if known.any() else np.nan


def _commanded_time(log: Log) -> float:
    if not (acting := log.applied or (log.controller and log.commands)):
        return 0.0 if log.commands else np.nan
    times = np.clip(acting.times, *log.odometry.times[[0, -1]])
    return round(float(np.diff(times)[~np.isnan(acting.values[:-1, 0])].sum()), 6)
