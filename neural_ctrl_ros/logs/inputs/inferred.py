"""The inputs that a controller would have had, in a log that it did not write."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from neural_ctrl_ros.logs.inputs.script import Cue, Script
from neural_ctrl_ros.signals.alignment import held, sampled, usual_step
from neural_ctrl_ros.signals.attitudes import unwrapped, wrapped
from neural_ctrl_ros.signals.log import Log, Series
from neural_ctrl_ros.signals.metrics import poses_of
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.trajectories.trajectory import KNOT_SPACING, MAX_DURATION, Trajectory
from neural_ctrl_ros.vehicles.drive import COMMAND_SIZE
from neural_ctrl_ros.vehicles.motion import YAW
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_RENEWAL = 10.0  # s between pieces of the reference; each is twice as long
_SMOOTHING = 0.3  # s, of the vehicle's own path
_GAP = 0.25  # s without odometry, after which the loop may have dropped its reference


def inferred_script(log: Log, vehicle: Vehicle) -> Script:
    """Each state is a step, and the loop is engaged whenever the log's commands acted."""
    times, acting = log.odometry.times, log.applied or log.commands
    commands = held(acting, times) if acting else np.full((len(times), COMMAND_SIZE), np.nan)
    engaged = np.isfinite(commands.sum(axis=1))
    engaged |= not engaged.any()
    switches = np.diff(engaged, prepend=not engaged[0])
    cues = [Cue(0, "configure", {"parameters": log.parameters})]
    cues += [Cue(int(row), "engage", bool(engaged[row])) for row in np.flatnonzero(switches)]

    reference, start = reference_of(log)
    renewals = np.diff((times - start) // _RENEWAL, prepend=-1) > 0
    gaps = np.diff(times, prepend=times[0]) > max(_GAP, 2 * usual_step(times))
    for row in np.flatnonzero(engaged & (switches | renewals | gaps)).tolist():
        now = times[row] - start
        first, end = np.searchsorted(reference.times, (now - KNOT_SPACING, now + 2 * _RENEWAL))
        cues.append(Cue(row + 1, "follow", (Trajectory(reference.knots[first:end]), start)))
    notes = [] if log.reference else ["the log has no reference, so the vehicle's path stands in"]
    return Script(
        log,
        vehicle,
        times,
        np.ones(len(times), bool),
        log.odometry.values,
        commands,
        np.full_like(commands, np.nan),
        sorted(cues, key=lambda cue: cue.row),
        notes=notes,
    )


def reference_of(log: Log) -> tuple[Trajectory, float]:
    """And its start. Wherever the log asks for nothing, the vehicle's own path is taken."""
    poses = poses_of(log.odometry)
    start, end = poses.times[[0, -1]].tolist()
    if end - start > MAX_DURATION:
        raise InputError(
            f"{log.name}: without our controller's events, the limit is {MAX_DURATION:.0f} s: "
            "take a part with --start and --end"
        )
    offsets = np.arange(0.0, end - start + 2 * KNOT_SPACING, KNOT_SPACING)
    own = np.zeros((len(offsets), 4))
    for axis, column in enumerate(poses.values.T):
        if (known := np.isfinite(column)).any():
            own[:, axis] = np.interp(start + offsets, poses.times[known], column[known])
    wanted = gaussian_filter1d(own, _SMOOTHING / KNOT_SPACING, axis=0, mode="nearest")
    if log.reference:
        values = log.reference.values.copy()
        values[:, YAW] = unwrapped(values[:, YAW])
        asked = sampled(Series(log.reference.times, values), start + offsets)
        asked[:, YAW] = own[:, YAW] + wrapped(asked[:, YAW] - own[:, YAW])
        wanted = np.where(np.isnan(asked), wanted, asked)
    return Trajectory.from_points(offsets, wanted), start
