"""The samples of one signal, packed as they arrive."""

from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np

from neural_ctrl_ros.maths.records import Array


class Stream:
    """A sample's place is how far into the file it is; without a stamp, that is NaN."""

    def __init__(self) -> None:
        self._marks, self._values = array("d"), array("d")

    def __len__(self) -> int:
        return len(self._marks) // 3

    def add(self, place: float, received: float, stamp: float, values: Sequence[float]) -> None:
        self._values.fromlist([*values])
        self._marks.fromlist([place, received, stamp])

    def extend(self, places: Any, stamps: Array, values: Array) -> None:
        """Samples that have one clock."""
        self._marks.frombytes(np.column_stack([places, stamps, stamps]).astype(float).tobytes())
        self._values.frombytes(values.astype(float).tobytes())

    def forget_from(self, stamp: float) -> None:
        """Take back the last samples, as far as they are that late."""
        while self._marks and self._marks[-1] >= stamp:
            del self._values[-(len(self._values) // len(self)) :], self._marks[-3:]

    @property
    def places(self) -> Array:
        return np.asarray(self._marks)[0::3]

    @property
    def received(self) -> Array:
        return np.asarray(self._marks)[1::3]

    @property
    def stamps(self) -> Array:
        return np.asarray(self._marks)[2::3]

    @property
    def values(self) -> Array:
        return np.asarray(self._values).reshape(len(self), -1)
