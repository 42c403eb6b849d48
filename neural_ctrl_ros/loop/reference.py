"""What the vehicle is asked to do: follow knots, or hold a pose that a joystick may nudge."""

import math
from typing import NamedTuple

import numpy as np

from neural_ctrl_ros.maths.kernels import component
from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.maths.vectors import clip, copy
from neural_ctrl_ros.safety.governor import Governor, resting_pose
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.trajectories.fence import MARGIN, Fence, fence_bounds
from neural_ctrl_ros.trajectories.interpolation import KNOT_SIZE, interpolate, rest_at
from neural_ctrl_ros.trajectories.trajectory import MAX_POINTS
from neural_ctrl_ros.vehicles.motion import VELOCITY

_CAPACITY = 2 * MAX_POINTS + 100  # a trajectory, and what is left of the one that it replaces
_STREAM_TIME = 0.25  # s for which a point's velocity is believed where there is no other point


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

    def progress(self, time: float, dt: float, governor: Governor, fence: Fence) -> bool:
        """Move on to `time`, and return whether a trajectory has just ended."""
        memory = self.memory
        if time < memory.nudge_until:
            for axis in range(3):
                low, high = fence_bounds(fence, axis)
                here, speed = memory.held[axis], memory.nudge[axis]
                room = max((high - here if speed > 0 else here - low) - MARGIN, 0.0)
                fastest = min(room / 2, math.sqrt(room * governor.approach.acceleration / 2))
                memory.nudge[axis] = clip(speed, fastest)
            for axis in range(4):
                memory.held[axis] += memory.nudge[axis] * dt
        elif memory.nudge_until > -np.inf:  # the stick was let go: stop, and do not come back
            resting_pose(governor, fence, memory.held)
            memory.nudge_until = -np.inf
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
    first, rest = np.hstack([knots[0, 0] + start, knots[0, 1:]]), knots[1:]
    parts = [first]
    if not len(rest) and first[5:].any():  # if the stream stops, come back to its last point
        parts += [_carried(first, _STREAM_TIME), _at_rest(first, first[0] + _STREAM_TIME)]
    if first[0] > start + _STREAM_TIME:
        parts = [_at_rest(first, start), _at_rest(first, first[0]), *parts]
    elif first[0] > start:
        parts = [_carried(first, start - first[0]), *parts]

    old = reference.knots[: reference.memory.count]
    if len(old) and old[0, 0] < start and now < start:
        cut = np.empty((3, 4))
        interpolate(old, len(old), start, cut)
        low, high = np.searchsorted(old[:, 0], [now, start])
        kept = [old[max(low - 1, 0) : high]]
        if high == len(old):  # it ends before the new one starts, and rests in between
            kept.append(_at_rest(old[-1], old[-1, 0]))
        parts = [*kept, np.hstack([start, cut.ravel()]), *parts]
    head = np.vstack(parts)
    if (count := len(head) + len(rest)) > _CAPACITY:
        raise InputError(f"more than {2 * MAX_POINTS:,} points would be waiting: send it later")
    reference.knots[: len(head)], reference.knots[len(head) : count] = head, rest
    reference.knots[len(head) : count, 0] += start
    reference.memory.count, reference.memory.nudge_until = count, -np.inf


def _at_rest(knot: Array, time: float) -> Array:
    return np.hstack([time, knot[1:5], np.zeros(8)])


def _carried(knot: Array, h: float) -> Array:
    """`knot` after `h` seconds at its own acceleration."""
    pose, velocity, acceleration = knot[1:5], knot[5:9], knot[9:]
    moved = pose + h * (velocity + h / 2 * acceleration)
    return np.hstack([knot[0] + h, moved, velocity + h * acceleration, acceleration])
