"""Keeping the other cores busy while something is timed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from neural_ctrl_ros.support.processes import start_program, stop_children


@contextmanager
def other_cores_busy() -> Iterator[None]:
    """One process spins for each core but one, or beside us if there is only one."""
    count = max(len(os.sched_getaffinity(0)) - 1, 1)
    spinners = [start_program([sys.executable, "-S", "-c", "while 1: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        stop_children(spinners)
