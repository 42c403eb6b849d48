"""The gyro's rates at the time of a pose. To a law that predicts the tilt, 10 ms matter."""

from collections import deque

import numpy as np

from neural_ctrl_ros.bridges.qball.protocol import StateFrame
from neural_ctrl_ros.maths.records import Array

_KEPT, _FITTED = 32, 5  # frames
_LEAD = 0.015  # s that the fitted line is followed past its last frame
_OLDEST = 0.05  # s


class Gyro:
    def __init__(self) -> None:
        self._rows: deque[tuple[float, ...]] = deque(maxlen=_KEPT)

    def add(self, arrival: float, frame: StateFrame) -> None:
        if self._rows and frame.model_time <= self._rows[-1][0]:
            self._rows.clear()
        self._rows.append((frame.model_time, arrival - frame.model_time, *frame.rates))

    def at(self, stamp: float) -> Array | None:
        """On a line through the nearest frames, each dated as if it had come as quickly as any."""
        if len(self._rows) < _FITTED:
            return None
        rows = np.array(self._rows)
        times = rows[:, 0] + rows[:, 1].min() - stamp
        if np.abs(times).min() > _OLDEST:
            return None
        nearest = np.abs(times).argsort()[:_FITTED]
        times, rates = times[nearest], rows[nearest, 2:]
        offsets, mean = times - times.mean(), rates.mean(axis=0)
        wanted = min(max(0.0, times.min()), times.max() + _LEAD) - times.mean()
        return mean + wanted * (offsets @ rates) / (offsets @ offsets)
