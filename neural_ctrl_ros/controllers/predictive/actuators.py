"""What the actuators give, from what they were asked: a delay, and then a linear lag.

An *effort* is six numbers. The first four answer for the four axes; the other two are whatever
else the model needs. Each follows its command through A(s) = 1 + a₁ s + a₂ s² + a₃ s³, of first
or third order, so its state is the effort and two derivatives.
"""

import math
from typing import Annotated

from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Array6, Record
from neural_ctrl_ros.maths.vectors import copy, fill

CHANNELS = 6
_DEPTH = 512  # half a second at 1 kHz
_LONGEST_STEP = 0.02  # s
Chains = Annotated[Array, CHANNELS, 3]


class Actuators(Record):
    delay: float
    lags: Chains  # a₁, a₂, a₃
    state: Chains
    times: Annotated[Array, _DEPTH]
    commands: Annotated[Array, _DEPTH, CHANNELS]
    count: int
    arriving: Array6
    sensitivity: Annotated[Array, 2, CHANNELS]  # of the last step's effort to the delay and to a₁


@kernel
def rest(actuators: Actuators, time: float, effort: Array) -> None:
    """As if `effort` had been asked for ever."""
    actuators.count = 0
    remember_command(actuators, time, effort)
    for i in range(CHANNELS):
        fill(actuators.state[i], 0.0)
        actuators.state[i, 0] = effort[i]
        actuators.sensitivity[1, i] = 0.0


@kernel
def remember_command(actuators: Actuators, time: float, effort: Array) -> None:
    actuators.times[actuators.count % _DEPTH] = time
    copy(actuators.commands[actuators.count % _DEPTH], effort)
    actuators.count += 1


@kernel
def catch_up(actuators: Actuators, time: float, dt: float, mean: Array) -> None:
    """Move the actuators on by `dt`, to `time`."""
    state, sensitivity = actuators.state, actuators.sensitivity
    for i in range(CHANNELS):
        sensitivity[0, i] = state[i, 0]
    run(actuators, state, time - dt, dt, mean)
    for i in range(CHANNELS):
        sensitivity[0, i] = (sensitivity[0, i] - state[i, 0]) / dt
        share = blend(1 / actuators.lags[i, 0], dt)
        sensitivity[1, i] += share * (sensitivity[0, i] - sensitivity[1, i])


@kernel
def run(actuators: Actuators, state: Array, start: float, span: float, mean: Array) -> None:
    """Move `state` on from the time `start`, and write the mean effort on the way."""
    steps = max(math.ceil(span / _LONGEST_STEP - 0.01), 1)
    h = span / steps
    fill(mean, 0.0)
    for step in range(steps):
        _mean_command(actuators, start + step * h - actuators.delay, h)
        for i in range(CHANNELS):
            mean[i] += _follow(state[i], actuators.lags[i], actuators.arriving[i], h) / steps


@kernel
def _mean_command(actuators: Actuators, start: float, span: float) -> None:
    fill(actuators.arriving, 0.0)
    end, oldest = start + span, max(actuators.count - _DEPTH, 0)
    for index in range(actuators.count - 1, oldest - 1, -1):
        since = start if index == oldest else max(actuators.times[index % _DEPTH], start)
        if since < end:
            for i in range(CHANNELS):
                actuators.arriving[i] += (
                    actuators.commands[index % _DEPTH, i] * (end - since) / span
                )
            if since == start:
                return
            end = since


@kernel
def _follow(x: Array, a: Array, command: float, h: float) -> float:
    """One step of one chain. Returns its mean."""
    before = x[0]
    if a[2] == 0:
        change = blend(1 / a[0], h) * (command - before)
        x[0] += change
        return float(command - change * a[0] / h)
    # The trapezoid rule, solved for the mean third derivative: stable for any step.
    k = h / 2
    rest = command - x[0] - k * (x[1] + k * x[2]) - a[0] * (x[1] + k * x[2]) - a[1] * x[2]
    third = rest / (a[2] + k * (a[1] + k * (a[0] + k)))
    second = x[2] + k * third
    x[0] += h * (x[1] + k * second)
    x[1] += h * second
    x[2] += h * third
    return float(before + x[0]) / 2
