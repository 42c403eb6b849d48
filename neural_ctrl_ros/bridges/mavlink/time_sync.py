"""The autopilot's clock against ours, from TIMESYNC round trips."""

import math
from collections import deque
from typing import Any

from neural_ctrl_ros.bridges.port import Clock

_PERIOD = 0.1  # s between requests
_RECENT = 3
_STEP = 0.05  # s; a larger error is corrected at once
_SLEW = 1e-4  # s for each reply, so that stamps stay evenly spaced


class TimeSync:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.offset = math.nan  # ours less theirs
        self.round_trip = math.nan
        self._asked: deque[int] = deque(maxlen=40)
        self._samples: deque[tuple[float, float]] = deque(maxlen=30)
        self._due = -math.inf

    @property
    def recent_round_trip(self) -> float:
        """The quickest of the last three; 0 until there are so many."""
        trips = [trip for trip, _ in self._samples][-_RECENT:]
        return min(trips) if len(trips) == _RECENT else 0.0

    def poll(self, sender: Any) -> None:
        if (now := self._clock()) >= self._due:
            self._due = now + _PERIOD
            self._asked.append(round(now * 1e9))
            sender.timesync_send(0, self._asked[-1])

    def hear(self, message: Any, sender: Any) -> None:
        now = self._clock()
        if message.tc1 == 0:
            sender.timesync_send(round(now * 1e9), message.ts1)
        elif message.ts1 in self._asked:
            sent = message.ts1 / 1e9
            self._samples.append((now - sent, (now + sent) / 2 - message.tc1 / 1e9))
            self.round_trip, best = min(self._samples)
            error = best - self.offset
            slewed = self.offset + max(-_SLEW, min(error, _SLEW))
            self.offset = slewed if abs(error) < _STEP else best

    def forget(self) -> None:
        self._samples.clear()
        self.offset = math.nan
