"""Turning stamps as they arrived into stamps that only rise."""

import numpy as np
from numpy.typing import NDArray

from neural_ctrl_ros.maths.records import Array

Rows = NDArray[np.intp]
CLOCK_RESET = 1.0  # s; a stamp that goes back further begins a new pass, a nearer one came late
CLOCK_JUMP = 3600.0  # s; so does one that goes forward further, as when a computer learns the date
_SAME = 5e-10  # s; no clock counts in less than nanoseconds


def passes(times: Array) -> list[Rows]:
    """The rows of each pass of the clock, without repeated, late and lone wild stamps."""
    before, here, after = times[:-2], times[1:-1], times[2:]
    wild = np.zeros(len(times), bool)
    wild[1:-1] = (before <= after) & ((here < before - CLOCK_RESET) | (here > after + CLOCK_RESET))
    rows = np.flatnonzero(~wild)
    steps = np.diff(times[rows])
    resets = np.flatnonzero((steps < -CLOCK_RESET) | (steps > CLOCK_JUMP)) + 1
    return [
        part[np.diff(np.maximum.accumulate(times[part]), prepend=-np.inf) > _SAME]
        for part in np.split(rows, resets)
    ]
