"""Commands on their way to the thrusters. Stonefish has no delay, and holds the last set-point."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from neural_ctrl_ros.bridges.stonefish.wrapper import ODOMETRY_RATE
from neural_ctrl_ros.vehicles.allocation import Allocation, allocate

_HALF_PERIOD = 0.5 / ODOMETRY_RATE  # a command takes effect with the nearest odometry
_MAX_WAITING = 1000  # commands: twice the longest delay, at 1 kHz


class ThrusterFeed:
    """The delay runs on the odometry's stamps, and the time-out on the node's clock, `now`."""

    def __init__(self, allocation: Allocation, delay: float, time_out: float) -> None:
        self._allocation, self._delay, self._time_out = allocation, delay, time_out
        self._waiting: deque[tuple[float, list[float]]] = deque(maxlen=_MAX_WAITING)
        self._forces = self._zeros = [0.0] * int(allocation.count)
        self._time, self._commanded_at = -math.inf, -math.inf

    def advance(self, stamp: float) -> None:
        """To the stamp of the newest odometry."""
        if stamp < self._time:
            self._let_go()
        self._time = stamp

    def command(self, stamp: float, wrench: Sequence[float], now: float) -> None:
        """A stamp of zero, or one ahead of the odometry, means now."""
        if not self.is_commanded(now):
            self._let_go()
        issued = min(stamp or self._time, self._time)
        if not all(abs(value) < 1e9 for value in wrench):
            self._let_go()
        elif issued >= self._time - self._time_out:
            forces = np.zeros(len(self._zeros))
            allocate(self._allocation, np.array(wrench), forces)
            self._waiting.append((issued + self._delay - _HALF_PERIOD, forces.tolist()))
            self._commanded_at = now

    def is_commanded(self, now: float) -> bool:
        return abs(now - self._commanded_at) <= self._time_out

    def is_due(self) -> bool:
        return bool(self._waiting) and self._waiting[0][0] <= self._time

    def forces(self, now: float) -> list[float]:
        """Newtons, in the vehicle file's order."""
        if not self.is_commanded(now):
            self._let_go()
        while self.is_due():
            self._forces = self._waiting.popleft()[1]
        return self._forces

    def _let_go(self) -> None:
        self._waiting.clear()
        self._forces, self._commanded_at = self._zeros, -math.inf
