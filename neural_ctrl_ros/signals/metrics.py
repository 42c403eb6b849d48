"""The figures of a run."""

from typing import Any

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.signals.log import INTERVENTIONS, Log, Series
from neural_ctrl_ros.vehicles.vehicle import Vehicle

SETTLING_TIME = 30.0  # s left out of the score; half of a run shorter than twice this
JITTER_STEP = 0.02  # s


def poses_of(states: Series) -> Series:
    """x, y, z and a continuous yaw."""
    w, x, y, z = states.values[:, 3:7].T
    yaw = np.arctan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
    return Series(states.times, np.column_stack([states.values[:, :3], np.unwrap(yaw)]))


def tracking_error(log: Log) -> Series:
    """The reference less the true pose, or less the measured one where no truth is known."""
    poses = poses_of(log.truth or log.odometry)
    times = log.reference.times
    covered = (times >= poses.times[0]) & (times <= poses.times[-1])
    error = log.reference.values[covered] - poses.at(times[covered])
    error[:, 3] = (error[:, 3] + np.pi) % (2 * np.pi) - np.pi
    return Series(times[covered], error)


def scored_from(log: Log) -> float:
    times = (log.truth or log.odometry).times
    return float(times[0] + min(SETTLING_TIME, (times[-1] - times[0]) / 2) - 1e-6)


def usage_of(vehicle: Vehicle, commands: Series, start: float, end: float) -> Array:
    """Each actuator's command over its range, held and sampled every `JITTER_STEP`."""
    grid = np.arange(start, max(end, start + 3 * JITTER_STEP), JITTER_STEP) + 1e-6
    channels = vehicle.channels(commands.held_at(grid))
    return channels.values / (channels.highest - channels.lowest)


def jitter_of(usage: Array) -> float:
    return float(_rms(np.diff(usage, 2, axis=0)).max())


def metrics(log: Log) -> dict[str, Any]:
    """Errors are 3-D. Jitter and effort are shares of an actuator's range, on the worst one."""
    times, start = (log.truth or log.odometry).times, scored_from(log)
    error = tracking_error(log)
    scored = error.times >= min(start, error.times[-1])
    distance = np.linalg.norm(error.values[:, :3], axis=1)
    usage = usage_of(log.vehicle, log.commands, start, times[-1])
    period = float(np.median(np.diff(times))) if len(times) > 1 else 0.0
    return {
        "rms_position_m": float(_rms(distance[scored])),
        "max_position_m": float(distance[scored].max()),
        "rms_heading_rad": float(_rms(error.values[scored, 3])),
        "rms_position_start_m": float(_rms(distance[~scored])) if not scored.all() else 0.0,
        "jitter": jitter_of(usage),
        "effort": float(_rms(usage).max()),
        "fallbacks": sum(event.kind in INTERVENTIONS for event in log.events),
        "simulated_s": round(float(times[-1] - times[0]) + period, 6),
    }


def _rms(values: Array) -> Array:
    return np.sqrt(np.mean(np.square(values), axis=0))  # type: ignore[no-any-return]
