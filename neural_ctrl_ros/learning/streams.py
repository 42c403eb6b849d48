"""The samples that the learner keeps: in order, on one timeline, and at most about 50 a second."""

import math
from array import array
from bisect import bisect_left, bisect_right

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.support.errors import InputError

SPACING = 0.018  # s; the least between kept samples, which passes 50 Hz with jitter
TOLERANCE = 1e-6  # s; stamps this close are the same
_REWIND = 0.5  # s; a stamp further back than this starts a new timeline
_LARGEST = 1e12
_MAX_ROWS = 60_000


class Stream:
    """Rows of `width` values. A kept row is followed by the mean since the row before.

    The mean is NaN where a sample in between was not finite.
    """

    def __init__(self, width: int) -> None:
        self.width = width
        self.timeline = 0
        self.clear()

    def clear(self) -> None:
        self.first, self.last = math.inf, -math.inf  # stamps heard on this timeline
        self._times, self._rows = array("d"), array("d")
        self._kept = -math.inf
        self._held = [math.nan] * self.width
        self._integral: list[float] | None = None  # from the last kept row to `last`

    def add(self, times: Array, values: Array) -> None:
        times, values = np.asarray(times, float), np.asarray(values, float)
        if times.size == 0:
            return
        if times.ndim != 1 or values.shape != (len(times), self.width):
            raise InputError(f"samples of shape {values.shape}: give {self.width} values a stamp")
        values = np.where((np.abs(values) < _LARGEST).all(axis=1, keepdims=True), values, np.nan)
        for time, row in zip(times.tolist(), values.tolist(), strict=True):
            if -_LARGEST < time < self.last - _REWIND:
                self.timeline += 1
                self.clear()
            if max(self.last + TOLERANCE, -_LARGEST) < time < _LARGEST:
                self._take(time, row)

    def between(self, start: float, end: float) -> tuple[Array, Array, Array]:
        """Times, values and means."""
        first, last = bisect_left(self._times, start), bisect_right(self._times, end + TOLERANCE)
        size = 2 * self.width
        rows = np.array(self._rows[first * size : last * size]).reshape(-1, size)
        return np.array(self._times[first:last]), rows[:, : self.width], rows[:, self.width :]

    def first_after(self, time: float) -> float:
        index = bisect_right(self._times, time + TOLERANCE)
        return self._times[index] if index < len(self._times) else math.inf

    def forget_before(self, time: float) -> None:
        count = bisect_left(self._times, time)
        del self._times[:count], self._rows[: count * 2 * self.width]

    def _take(self, time: float, row: list[float]) -> None:
        mean = self._held
        if self._integral is not None or time - self._kept < SPACING:
            so_far, span = self._integral or [0.0] * self.width, time - self.last
            self._integral = [a + b * span for a, b in zip(so_far, self._held, strict=True)]
        if time - self._kept >= SPACING:
            if self._integral is not None:
                mean = [total / (time - self._kept) for total in self._integral]
            self._times.append(time)
            self._rows.fromlist(row + mean)
            self._kept, self._integral, self.first = time, None, min(self.first, time)
            if len(self._times) > _MAX_ROWS:
                self.forget_before(self._times[_MAX_ROWS // 10])
        self._held, self.last = row, time


def reconcile(a: Stream, b: Stream) -> None:
    """Bring along a stream that never saw time go back, once its stamps meet the other's."""
    if a.timeline != b.timeline:
        behind, ahead = (a, b) if a.timeline < b.timeline else (b, a)
        if abs(a.last - b.last) < _REWIND / 2 or behind.last == -math.inf:
            behind.clear()
            behind.timeline = ahead.timeline
