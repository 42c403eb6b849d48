"""Navigation that comes from outside the vehicle: dated, and screened before it is passed on."""

import math
from collections.abc import Sequence

from neural_ctrl_ros.bridges.motion_capture import MotionCapture, MotionCaptureSettings
from neural_ctrl_ros.bridges.port import Clock

POSE_SIZE = 7
_OTHER_CLOCK = 1.0  # s; a sample that seems older is dated by its arrival
_LARGEST, _UNIT_TOLERANCE = 1e6, 0.02


class OutsideNavigation:
    """`problem` says why the last sample was refused, and is empty if it was accepted."""

    def __init__(self, settings: MotionCaptureSettings, clock: Clock) -> None:
        self.motion_capture, self._clock = MotionCapture(settings), clock
        self.problem = ""
        self.accepted_at = -math.inf
        self._stamp = self._dated = math.nan
        self._state: Sequence[float] = ()

    def accept(self, stamp: float, seen: Sequence[float]) -> tuple[float, list[float]] | None:
        """A pose in motion capture's own axes, or a whole state in ours. It returns it dated."""
        now, before = self._clock(), self._dated
        if stamp != self._stamp:  # or a stuck source would pass for one on another clock
            self._stamp, self._dated = stamp, stamp if 0 <= now - stamp < _OTHER_CLOCK else now
        if len(seen) == POSE_SIZE:
            pose = self.motion_capture.accept(self._dated, seen[:3], seen[3:])
            self.problem, seen = self.motion_capture.problem, [] if pose is None else pose.tolist()
        else:
            self.problem, self._state = self._judge(seen, self._dated == before), seen
        if self.problem:
            return None
        self.accepted_at = now
        return self._dated, list(seen)

    def _judge(self, state: Sequence[float], repeats_stamp: bool) -> str:
        if not all(abs(value) < _LARGEST for value in state):
            return "the outside odometry is not finite"
        if abs(math.hypot(*state[3:POSE_SIZE]) - 1) > _UNIT_TOLERANCE:
            return "the outside odometry's quaternion is not of unit length"
        if repeats_stamp:
            return "the outside odometry repeats a stamp"
        if state == self._state and any(state[POSE_SIZE:]):
            return "the outside odometry is frozen"
        return ""
