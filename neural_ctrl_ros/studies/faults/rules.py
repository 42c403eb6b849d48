"""What must hold in a run, whatever befalls it. Each rule returns a breach, or nothing."""

import numpy as np

from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.loop.settings import LoopSettings
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.studies.faults.trial import Mask, Trace
from neural_ctrl_ros.vehicles.motion import POSE
from neural_ctrl_ros.vehicles.multirotor import MultirotorVehicle
from neural_ctrl_ros.vehicles.multirotor_drive import ATTITUDE, THRUST
from neural_ctrl_ros.vehicles.vehicle import Vehicle

WORSE_TIME = 1.0  # s
_WORSE_MARGIN = 0.5  # of supervisor.max_error
_NEARBY = 2.0  # s either side, over which the baseline's error is taken at its worst
_LUNGE_TIME, _LUNGE = 3.0, 2.0  # s after a release; times governor.speed
_ROUNDING = 1e-6


def command_past_limit(trace: Trace, vehicle: Vehicle) -> str:
    past = past_limit(trace.commands, vehicle)
    return f"a command is not finite or too large at {_when(trace, past)}" if past.any() else ""


def past_limit(commands: Array, vehicle: Vehicle) -> Mask:
    """Which rows are not finite, or more than the vehicle may be given."""
    channels = vehicle.channels(commands)
    low, high = channels.lowest - _ROUNDING, channels.highest + _ROUNDING
    past: Mask = np.any((channels.values < low) | (channels.values > high), axis=1)
    past |= ~np.isfinite(commands).all(axis=1)
    if isinstance(vehicle, MultirotorVehicle) and vehicle.takes_attitude:
        most = vehicle.envelope.max_thrust * vehicle.full_thrust
        past |= _tilts(commands) > vehicle.envelope.max_tilt + _ROUNDING
        past |= commands[:, THRUST] > most + _ROUNDING
    return past


def stale_command(trace: Trace, vehicle: Vehicle, settings: LoopSettings, period: float) -> str:
    """Without sound odometry: zero under water, and in the air level with a steady thrust."""
    overdue = trace.silence > settings.supervisor.max_gap + 3 * period + 2 * trace.period
    if vehicle.takes_attitude:
        changing = np.abs(np.diff(trace.commands[:, THRUST], prepend=0)) > _ROUNDING
        driving = (_tilts(trace.commands) > _ROUNDING) | (changing & np.roll(overdue, 1))
    else:
        driving = np.any(trace.commands, axis=1)
    stale = overdue & driving
    return f"a stale command persists at {_when(trace, stale)}" if stale.any() else ""


def lunge(trace: Trace, settings: LoopSettings, release: float) -> float:
    """The most speed beyond the governed reference's after a release, over what is allowed."""
    rows = slice(round(release / trace.period), round((release + _LUNGE_TIME) / trace.period))
    speed = np.linalg.norm(trace.truth[rows, 7:10], axis=1)
    surplus = speed - np.linalg.norm(trace.governed_velocity[rows, :3], axis=1)
    return float(surplus[trace.driven[rows]].max(initial=0) / (_LUNGE * settings.governor.speed))


def stays_blocked(loop: ControlLoop) -> bool:
    """At the end of a run, when nothing has held it for seconds."""
    far = (
        np.linalg.norm(loop.memory.asked[POSE, :3] - loop.pose[:3])
        > _WORSE_MARGIN * loop.settings.supervisor.max_error
    )
    return bool(loop.memory.contact.count and loop.memory.running and far)


def time_worse_off(trace: Trace, settings: LoopSettings, baseline: Trace | None = None) -> float:
    """The longest spell for which the law is trusted while far worse than the baseline alone.

    Without the `baseline`'s run, it is the most that this can be.
    """
    allowed: Array | float = _WORSE_MARGIN * settings.supervisor.max_error
    if baseline is not None:
        reach = round(_NEARBY / trace.period)
        padded = np.pad(_errors(baseline), reach)
        nearby = np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1).max(axis=1)
        allowed = allowed + nearby
    worse = np.pad(trace.on_trust & (_errors(trace) > allowed), 1)
    edges = np.flatnonzero(np.diff(worse))
    return float((edges[1::2] - edges[::2]).max(initial=0) * trace.period)


def _errors(trace: Trace) -> Array:
    return np.linalg.norm(trace.errors[:, :3], axis=1)  # type: ignore[no-any-return]


def _tilts(commands: Array) -> Array:
    return 2 * np.arcsin(np.linalg.norm(commands[:, ATTITUDE + 1 : ATTITUDE + 3], axis=1))  # type: ignore[no-any-return]


def _when(trace: Trace, rows: Mask) -> str:
    return f"{(np.argmax(rows) + 1) * trace.period:.2f} s"
