"""The figures of a run."""

from itertools import pairwise
from typing import Any

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.signals.alignment import covered
from neural_ctrl_ros.signals.attitudes import angles_of, unwrapped, wrapped
from neural_ctrl_ros.signals.log import Log, Series
from neural_ctrl_ros.vehicles.vehicle import Vehicle

SETTLING_TIME = 30.0  # s left out of the score; half of a run shorter than twice this
JITTER_STEP = 0.02  # s
_BLOCK = 2000.0  # s of commands that are resampled at once


def poses_of(states: Series) -> Series:
    """x, y, z and a continuous yaw."""
    yaw = unwrapped(angles_of(states.values[:, 3:7])[:, 2])
    return Series(states.times, np.column_stack([states.values[:, :3], yaw]))


def tracking_error(log: Log) -> Series:
    """The reference less the true pose, or less the measured one where no truth is known."""
    poses = poses_of(log.states)
    known = covered(poses, log.reference.times, reach=0)
    times = log.reference.times[known]
    error = log.reference.values[known] - poses.at(times)
    error[:, 3] = wrapped(error[:, 3])
    return Series(times, error)


def distances_of(error: Series) -> Array:
    """Along the axes that were both asked for and measured; NaN where there is none."""
    offsets = error.values[:, :3]
    distances = np.sqrt(np.nansum(np.square(offsets), axis=1))
    return np.where(np.isnan(offsets).all(axis=1), np.nan, distances)


def scored_from(log: Log) -> float:
    """A window that the user chose is scored whole."""
    times = log.states.times
    settling = min(SETTLING_TIME, (times[-1] - times[0]) / 2) if log.origin is None else 0.0
    return float(times[0] + settling - 1e-6)


def usage_of(vehicle: Vehicle, commands: Series, start: float, end: float) -> Array:
    """Each actuator's command over its range, held and sampled every `JITTER_STEP`."""
    grid = np.arange(start, max(end, start + 3 * JITTER_STEP), JITTER_STEP) + 1e-6
    channels = vehicle.channels(commands.held_at(grid))
    return channels.values / (channels.highest - channels.lowest)


def jitter_of(usage: Array) -> float:
    return float(_rms(np.diff(usage, 2, axis=0)).max())


def metrics(log: Log) -> dict[str, Any]:
    """Errors are 3-D. Jitter and effort are shares of an actuator's range, on the worst one.

    What needs a reference, or commands and a vehicle, is NaN without them.
    """
    times, start = log.states.times, scored_from(log)
    error = tracking_error(log)
    scored = error.times >= min(start, error.times.max(initial=-np.inf))
    distance = distances_of(error)
    jitter = effort = np.nan
    if log.vehicle and log.commands:
        jitter, effort = _jitter_and_effort(log.vehicle, log.commands, start, times[-1])
    period = float(np.median(np.diff(times))) if len(times) > 1 else 0.0
    early = distance[~scored]
    return {
        "rms_position_m": _rms_of_known(distance[scored]),
        "max_position_m": float(np.fmax.reduce(distance[scored], initial=np.nan)),
        "rms_heading_rad": _rms_of_known(error.values[scored, 3]),
        "rms_position_start_m": 0.0 if len(error) and not len(early) else _rms_of_known(early),
        "jitter": jitter,
        "effort": effort,
        "fallbacks": len(log.interventions),
        "simulated_s": round(float(times[-1] - times[0]) + period, 6),
    }


def _jitter_and_effort(vehicle: Vehicle, commands: Series, start: float, end: float) -> list[float]:
    """Block by block, as a log with few samples may still span days."""
    edges = np.linspace(start, end, int((end - start) // _BLOCK) + 2)
    blocks = (usage_of(vehicle, commands, *span) for span in pairwise(edges))
    parts = np.array([(_rms(np.diff(usage, 2, axis=0)), _rms(usage)) for usage in blocks])
    return _rms(parts).max(axis=1).tolist()


def _rms_of_known(values: Array) -> float:
    known = values[~np.isnan(values)]
    return float(_rms(known)) if len(known) else np.nan


def _rms(values: Array) -> Array:
    return np.sqrt(np.mean(np.square(values), axis=0))  # type: ignore[no-any-return]
