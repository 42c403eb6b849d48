"""Filters that stay exact when the time step varies."""

import math
from typing import Annotated

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.maths.vectors import copy, fill

_DEPTH = 512  # half a second at 1 kHz


@kernel
def blend(bandwidth: float, dt: float) -> float:
    """The share of the way to its input that a first-order low-pass covers in `dt`."""
    return -math.expm1(-bandwidth * dt)


@kernel
def complement(estimate: float, value: float, rate: float, bandwidth: float, dt: float) -> float:
    """One step of a complementary filter: `rate` above the bandwidth, `value` below it."""
    predicted = estimate + rate * dt
    return predicted + blend(bandwidth, dt) * (value - predicted)


class DelayedLag(Record):
    """Four held signals seen through a pure delay and then a first-order lag."""

    times: Annotated[Array, _DEPTH]
    values: Annotated[Array, _DEPTH, 4]
    written: int
    read: int
    time: float
    held: Array4
    output: Array4


@kernel
def settle(line: DelayedLag, time: float, value: Array) -> None:
    """Forget the past, as if `value` had been the input for ever."""
    line.read, line.time = line.written, time
    copy(line.held, value)
    copy(line.output, value)


@kernel
def push(line: DelayedLag, arrival: float, value: Array) -> None:
    """Queue `value` to leave the delay at the time `arrival`."""
    line.read = max(line.read, line.written - _DEPTH + 1)
    line.times[line.written % _DEPTH] = arrival
    copy(line.values[line.written % _DEPTH], value)
    line.written += 1


@kernel
def advance(line: DelayedLag, time: float, lag: float, mean: Array) -> None:
    """Move on to `time`, and write the output's mean since the last call."""
    span = time - line.time
    if span <= 0:
        copy(mean, line.output)
        return
    fill(mean, 0.0)
    while True:
        slot = line.read % _DEPTH
        arrives = line.read < line.written and line.times[slot] < time
        until = max(line.times[slot], line.time) if arrives else time
        share = blend(1 / lag, until - line.time)
        for i in range(4):
            gap = line.held[i] - line.output[i]
            mean[i] += (line.held[i] * (until - line.time) - gap * share * lag) / span
            line.output[i] += gap * share
        line.time = until
        if not arrives:
            return
        copy(line.held, line.values[slot])
        line.read += 1
