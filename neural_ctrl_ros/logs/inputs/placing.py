"""Finding each event's place among the recorded steps, and the steps that the bag lacks.

An event has both the number of a step and its stamp. Where the bag has that stamp at another
number, steps are missing since the last event that agreed.
"""

import numpy as np

from neural_ctrl_ros.logs.inputs.script import Hole
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.signals.log import INTERVENTIONS, Event

DROPPED = ("not_finite", "repeated", "late")  # faults of a message that gave no step
_OF_A_STEP = ("started", "finished", "recovered", "took_off", "landed", "odometry", *INTERVENTIONS)
_BEHIND = 500  # steps that may follow a prediction without reaching it
_SILENCE = 1.0  # s; a controller that steps no sooner than this notes it


class Placer:
    """Give it the events in their order."""

    def __init__(self, times: Array) -> None:
        self._times = times
        self._offset = 0  # a step's number less its row
        self._row, self._time = -1, float(times[0])  # the last step that is known
        self._missing: list[tuple[float, float, int]] = []

    def row_of(self, event: Event) -> int:
        """The first row that it affected."""
        if event.kind == "configured":  # the steps count from zero again
            self._offset = -(self._row + 1)
        number = event.step if event.kind in _OF_A_STEP else event.step - 1
        if number >= 0 and event.data.get("fault") not in DROPPED:
            self._check(number - self._offset, event.time)
        return min(max(event.step - self._offset, 0), len(self._times))

    def holes(self) -> list[Hole]:
        """After the last event nothing counts the steps, and only a silence shows."""
        tail = self._times[max(self._row, 0) :]
        silences = np.flatnonzero(np.diff(tail) > _SILENCE)
        return [
            *(Hole(start, end, f"{abs(count):,} steps") for start, end, count in self._missing),
            *(Hole(tail[row], tail[row + 1], "all steps") for row in silences),
        ]

    def _check(self, expected: int, time: float) -> None:
        times, first = self._times, max(self._row, 0)
        row = expected
        if not (0 <= row < len(times) and self._had_time(row, time)):
            ahead = times[first : max(expected + 1, first)]
            same = np.flatnonzero(ahead == time)
            row = first + int(same[-1] if len(same) else np.sum(ahead < time) - 1)
            if row != expected:
                self._offset += expected - row
                self._note([min(self._time, time), *times[first : row + 1], time], expected - row)
        self._row, self._time = max(row, self._row), time

    def _had_time(self, row: int, time: float) -> bool:
        """Odometry that is behind a prediction leaves the loop at the prediction's time."""
        recent = self._times[max(row - _BEHIND, 0) : row + 1]
        return bool(recent[-1] == time or recent[-1] < time == recent.max())

    def _note(self, known: list[float], count: int) -> None:
        """They are taken to be missing from the longest interval."""
        stamps = np.sort(np.maximum(known, known[0]))
        longest = int(np.diff(stamps).argmax())
        start, end = stamps[longest : longest + 2].tolist()
        if self._missing and self._missing[-1][1] >= start:
            start, _, before = self._missing.pop()
            count += before
        self._missing.append((start, end, count))
