"""Events: noted as numbers by the compiled step, and put into words outside it."""

from collections.abc import Iterator
from typing import Annotated

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Record
from neural_ctrl_ros.maths.vectors import copy

STARTED, FINISHED, RECOVERED, TOOK_OFF, LANDED, STUCK, FREED = range(-7, 0)  # the rest are faults
_CAPACITY = 16  # more than one step can write


class Journal(Record):
    count: int
    rows: Annotated[Array, _CAPACITY, 7]  # code, time, value, pose


@kernel
def note(journal: Journal, code: int, time: float, value: float, pose: Array) -> None:
    if journal.count < _CAPACITY:
        row = journal.rows[journal.count]
        row[0], row[1], row[2] = code, time, value
        copy(row[3:], pose)
        journal.count += 1


def drain(journal: Journal) -> Iterator[tuple[int, float, float, list[float]]]:
    rows, journal.count = journal.rows[: journal.count].tolist(), 0
    for code, time, value, *pose in rows:
        yield int(code), time, value, pose
