"""A timed reference on the four axes, as it travels on the `trajectory` topic."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neural_ctrl_ros.maths.kernels import compiled
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.trajectories.interpolation import interpolate_all
from neural_ctrl_ros.vehicles.motion import POSE, YAW

MAX_POINTS = 50_000
KNOT_SPACING = 0.2  # s; a quintic through knots this far apart is within 1 µm of any shipped path
MAX_DURATION = (MAX_POINTS - 1000) * KNOT_SPACING
_SPARSE = 0.5  # s; points this far apart are waypoints, not samples of a curve
_LARGEST = 1e8


@dataclass(frozen=True)
class Trajectory:
    """`knots` has one row a point: time from the start, pose, velocity, acceleration.

    Yaw is continuous, not wrapped.
    """

    knots: Array

    @classmethod
    def from_points(
        cls,
        times: ArrayLike,
        poses: ArrayLike,
        velocities: ArrayLike | None = None,
        accelerations: ArrayLike | None = None,
    ) -> "Trajectory":
        """Check the points, unwrap yaw, and fill in the derivatives that are missing."""
        t, pose = np.array(times, float), np.array(poses, float)
        check_count(len(t))
        given = [
            np.asarray(rows, float) for rows in (velocities, accelerations) if rows is not None
        ]
        if any(rows.shape != (len(t), 4) for rows in (pose, *given)):
            raise InputError("every point of a trajectory needs x, y, z and yaw")
        usable = (np.abs(np.column_stack([t, pose, *given])) < _LARGEST).all(axis=1)
        if not usable.all():
            raise InputError(f"point {usable.argmin() + 1} has a value that is not a usable number")
        rising = np.diff(t) > 1e-6
        if not rising.all():
            raise InputError(f"point {rising.argmin() + 2} is not later than the point before it")
        pose[:, YAW] = np.unwrap(pose[:, YAW])
        velocity = _slopes(t, pose) if velocities is None else np.asarray(velocities, float)
        acceleration = _bends(t, velocity) if accelerations is None else accelerations
        return cls(np.column_stack([t, pose, velocity, acceleration]))  # type: ignore[list-item]

    @classmethod
    def from_function(cls, pose_at: Callable[[Array], Array], duration: float) -> "Trajectory":
        """Sample a smooth function of time that starts and ends at rest."""
        check_duration(duration)
        t = np.linspace(0, duration, int(np.ceil(duration / KNOT_SPACING)) + 1)
        h = 1e-3
        before, pose, after = (pose_at(np.clip(t + shift, 0, duration)) for shift in (-h, 0, h))
        rates = np.hstack([(after - before) / (2 * h), (after - 2 * pose + before) / h**2])
        rates[[0, -1]] = 0.0
        return cls(np.column_stack([t, pose, rates]))

    @property
    def times(self) -> Array:
        return self.knots[:, 0]

    @property
    def poses(self) -> Array:
        return self.knots[:, 1:5]

    @property
    def duration(self) -> float:
        return float(self.knots[-1, 0])

    def at(self, times: ArrayLike) -> Array:
        """Setpoints, of shape (times, 3, 4)."""
        knots, t = np.ascontiguousarray(self.knots), np.array(times, float, ndmin=1)
        setpoints = np.empty((len(t), 3, 4))
        compiled(interpolate_all, knots, t, setpoints)(knots, t, setpoints)
        return setpoints

    def dense_times(self) -> Array:
        """The knots' times and three more in each interval: enough to see between the knots."""
        count = len(self.knots)
        return np.interp(np.arange(0, count - 0.9, 0.25), np.arange(count), self.times)

    def placed(self, origin: ArrayLike) -> "Trajectory":
        """Turned and moved so that its own origin lies at the pose `origin`."""
        pose = np.asarray(origin, float)
        c, s = np.cos(pose[YAW]), np.sin(pose[YAW])
        knots = self.knots.copy()
        for x in (1, 5, 9):
            knots[:, x : x + 2] = knots[:, x : x + 2] @ np.array([[c, s], [-s, c]])
        return Trajectory(knots).shifted(pose)

    def shifted(self, offset: ArrayLike) -> "Trajectory":
        knots = self.knots.copy()
        knots[:, 1:5] += np.asarray(offset)
        return Trajectory(knots)

    def outline(self) -> tuple[Array, Array]:
        """Times and poses that show all of it: it may bulge between knots that are far apart."""
        if np.diff(self.times).max(initial=0) <= 2 * KNOT_SPACING:
            return self.times, self.poses
        times = self.dense_times()
        return times, self.at(times)[:, POSE]

    @cached_property
    def extent(self) -> Array:
        """The least and the most of its outline on each axis."""
        poses = self.outline()[1]
        return np.array([poses.min(axis=0), poses.max(axis=0)])

    @cached_property
    def checksum(self) -> int:
        return crc32(np.ascontiguousarray(self.knots).data)


def joined(parts: list[Trajectory]) -> Trajectory:
    """One after the other. Each starts where the one before it ends, give or take full turns."""
    rows = [parts[0].knots]
    for part in parts[1:]:
        if len(part.knots) > 1:
            knots, last = part.knots[1:].copy(), rows[-1][-1]
            knots[:, 0] += last[0]
            turns = np.round((last[1 + YAW] - part.poses[0, YAW]) / (2 * np.pi))
            knots[:, 1 + YAW] += 2 * np.pi * turns
            rows.append(knots)
    check_count(sum(map(len, rows)))
    return Trajectory(np.vstack(rows))


def check_count(points: int) -> None:
    if not 0 < points <= MAX_POINTS:
        raise InputError(f"a trajectory has 1 to {MAX_POINTS:,} points, not {points:,}")


def check_duration(duration: float) -> None:
    if duration > MAX_DURATION:
        raise InputError(f"the path lasts {duration:.0f} s; the limit is {MAX_DURATION:.0f} s")


def _slopes(t: Array, values: Array) -> Array:
    if len(t) == 1:
        return np.zeros_like(values)
    slopes: Array = np.gradient(values, t, axis=0, edge_order=min(2, len(t) - 1))  # type: ignore[call-overload]
    # Between waypoints, start and end at rest and do not overshoot (Fritsch and Carlson).
    secants = np.pad(np.diff(values, axis=0) / np.diff(t)[:, None], ((1, 1), (0, 0)))
    before, after = secants[:-1], secants[1:]
    limit = np.where(before * after > 0, 2 * np.minimum(np.abs(before), np.abs(after)), 0.0)
    return np.where(_is_sparse(t), np.clip(slopes, -limit, limit), slopes)


def _bends(t: Array, velocities: Array) -> Array:
    if len(t) == 1:
        return np.zeros_like(velocities)
    bends: Array = np.gradient(velocities, t, axis=0)
    return np.where(_is_sparse(t) & (velocities == 0), 0.0, bends)


def _is_sparse(t: Array) -> NDArray[np.bool_]:
    gaps = np.pad(np.diff(t), 1)
    return (np.maximum(gaps[:-1], gaps[1:]) >= _SPARSE)[:, None]  # type: ignore[no-any-return]
