"""Speeding up and slowing down along a path, with continuous acceleration."""

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.rotations import wrap
from neural_ctrl_ros.trajectories.trajectory import KNOT_SPACING, Trajectory
from neural_ctrl_ros.vehicles.motion import ACCELERATION, POSE, VELOCITY, YAW

_PEAK_SLOPE = 1.5  # of the smoothstep 3u² − 2u³


def ramped(t: Array, ramp: float) -> Array:
    """The progress of a clock whose rate rises from 0 to 1 along a smoothstep of `ramp` seconds."""
    u = np.clip(t / ramp, 0, 1)
    return ramp * (u**3 - u**4 / 2) + np.maximum(t - ramp, 0)  # type: ignore[no-any-return]


def eased(t: Array, span: float, ramp: float) -> Array:
    """Progress from 0 to `span`, from rest to rest, in `span + ramp` seconds."""
    return ramped(t, ramp) - ramped(t - span, ramp)


def straight_move(
    start: Array, end: Array, speed: float, acceleration: float, yaw_rate: float
) -> Trajectory:
    """From rest to rest along a line, turning the shorter way."""
    change = end - start
    change[YAW] = wrap(change[YAW])
    distance = float(np.linalg.norm(change[:3]))
    span = max(distance / speed, abs(change[YAW]) / yaw_rate)
    if span < 1e-6:
        return Trajectory.from_points([0.0], [start])
    ramp = max(_PEAK_SLOPE * distance / span / acceleration, 2.0)
    span = max(span, ramp)  # overlapping ramps would save little
    return Trajectory.from_function(
        lambda t: start + np.outer(eased(t, span, ramp) / span, change), span + ramp
    )


def slowing(path: Trajectory, progress: float, ramp: float) -> Trajectory:
    """Come to rest on `path` from its time `progress`; this covers `ramp / 2` of it."""
    t = _ramp_times(ramp)
    rate, bend = _smoothstep(t, ramp)
    return Trajectory(_retimed(path, t, progress + t - ramped(t, ramp), 1 - rate, -bend))


def resuming(path: Trajectory, progress: float, ramp: float) -> Trajectory:
    """Start from rest at the time `progress` of `path`, and follow the rest of it."""
    t = _ramp_times(ramp)
    start = _retimed(path, t, progress + ramped(t, ramp), *_smoothstep(t, ramp))
    rest = path.knots[path.times > progress + ramp / 2 + 1e-3].copy()
    rest[:, 0] += ramp / 2 - progress
    return Trajectory(np.vstack([start, rest]))


def _ramp_times(ramp: float) -> Array:
    return np.linspace(0, ramp, int(np.ceil(ramp / KNOT_SPACING)) + 1)


def _smoothstep(t: Array, ramp: float) -> tuple[Array, Array]:
    u = t / ramp
    return u * u * (3 - 2 * u), 6 * u * (1 - u) / ramp


def _retimed(path: Trajectory, t: Array, progress: Array, rate: Array, bend: Array) -> Array:
    at, rate, bend = path.at(progress), rate[:, None], bend[:, None]
    acceleration = at[:, ACCELERATION] * rate**2 + at[:, VELOCITY] * bend
    return np.column_stack([t, at[:, POSE], at[:, VELOCITY] * rate, acceleration])
