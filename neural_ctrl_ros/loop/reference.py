"""What the vehicle is asked to do: follow knots, or hold a pose that a joystick may nudge."""

from typing import NamedTuple

import numpy as np

from neural_ctrl_ros.maths.kernels import component
from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.maths.vectors import copy
from neural_ctrl_ros.trajectories.fence import Fence, fence_bounds
from neural_ctrl_ros.trajectories.interpolation import KNOT_SIZE, interpolate, rest_at
from neural_ctrl_ros.trajectories.trajectory import MAX_POINTS
from neural_ctrl_ros.vehicles.motion import VELOCITY, YAW

_CAPACITY = 2 * MAX_POINTS + 4  # a trajectory, and what is left of the one that it replaces
_STREAM_TIME = 0.25  # s for which a lone point's velocity is believed


class ReferenceMemory(Record):
    count: int
    held: Array4
    nudge: Array4
    nudge_until: float


@component
class Reference(NamedTuple):
    knots: Array  # in the time of the odometry's stamps
    memory: ReferenceMemory

    def is_following(self, time: float) -> bool:
        return bool(self.memory.count > 0 and time >= self.knots[0, 0])

    def evaluate(self, time: float, setpoint: Array) -> None:
        if self.is_following(time):
            interpolate(self.knots, self.memory.count, time, setpoint)
        else:
            rest_at(self.memory.held, setpoint)
            if time < self.memory.nudge_until:
                copy(setpoint[VELOCITY], self.memory.nudge)

    def progress(self, time: float, dt: float, fence: Fence) -> bool:
        """Move on to `time`, and return whether a trajectory has just ended."""
        memory = self.memory
        if time < memory.nudge_until:
            for axis in range(4):
                moved = memory.held[axis] + memory.nudge[axis] * dt
                low, high = fence_bounds(fence, axis)
                if axis == YAW or (moved < high if memory.nudge[axis] > 0 else moved > low):
                    memory.held[axis] = moved
                else:
                    memory.nudge[axis] = 0.0
        if memory.count == 0 or time < self.knots[memory.count - 1, 0]:
            return False
        self.hold(self.knots[memory.count - 1, 1:5])
        return True

    def hold(self, pose: Array) -> None:
        copy(self.memory.held, pose)
        self.memory.count, self.memory.nudge_until = 0, -np.inf

    def shift(self, offset: Array) -> None:
        for axis in range(4):
            self.memory.held[axis] += offset[axis]
            for i in range(self.memory.count):
                self.knots[i, 1 + axis] += offset[axis]


def make_reference() -> Reference:
    return Reference(np.zeros((_CAPACITY, KNOT_SIZE)), ReferenceMemory(nudge_until=-np.inf))


def splice(reference: Reference, now: float, start: float, knots: Array) -> None:
    """Follow `knots`, timed from `start`. Until then the present trajectory goes on."""
    new = knots.copy()
    new[:, 0] += start
    if len(new) == 1 and new[0, 5:].any():
        _, pose, velocity, acceleration = np.split(new[0], [1, 5, 9])
        h = _STREAM_TIME
        moved = pose + h * (velocity + h / 2 * acceleration), velocity + h * acceleration
        new = np.vstack([new, np.hstack([new[0, 0] + h, *moved, acceleration])])
    waiting = np.hstack([start, new[0, 1:5], np.zeros(8)])
    parts = [waiting, np.hstack([new[0, 0], waiting[1:]]), new] if new[0, 0] > start else [new]

    old = reference.knots[: reference.memory.count]
    if len(old) and old[0, 0] < start and now < start:
        cut = np.empty((3, 4))
        interpolate(old, len(old), start, cut)
        first, last = np.searchsorted(old[:, 0], [now, start])
        kept = old[max(first - 1, 0) : last][:MAX_POINTS]
        if last == len(old):  # it ends before the new one starts, and rests in between
            kept = np.vstack([kept, np.hstack([kept[-1, 0], cut.ravel()])])
        parts = [kept, np.hstack([start, cut.ravel()]), *parts]
    rows = np.vstack(parts)
    reference.knots[: len(rows)] = rows
    reference.memory.count, reference.memory.nudge_until = len(rows), -np.inf
