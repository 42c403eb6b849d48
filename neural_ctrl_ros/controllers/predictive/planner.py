"""From the estimate to a command: preview through the lag, and feedback across the delay.

q*(t) is the effort with which the model follows the reference in the predicted flow. With J the
slope of acceleration against effort, ε = J⁻¹ e obeys ε̈ = q − q*. At the time when a new command
arrives, each channel is asked for

    u = A(d/dt) q* − k · (ε, ε̇, q − q*, q̇ − q̇*, q̈ − q̈*)

through a first-order filter that is part of the design, and keeps noise out of the command.
"""

from typing import Annotated

from neural_ctrl_ros.controllers.interface import Situation
from neural_ctrl_ros.controllers.predictive.actuators import CHANNELS, Actuators, Chains, run
from neural_ctrl_ros.controllers.predictive.craft import Craft, model_acceleration
from neural_ctrl_ros.controllers.predictive.flow import Transition, carry, flow_of, set_span
from neural_ctrl_ros.controllers.predictive.state import FLOW, RATE, Estimator, add_bias
from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Array4, Array6, Record
from neural_ctrl_ros.maths.vectors import clip, copy
from neural_ctrl_ros.vehicles.motion import ACCELERATION

Matrix4 = Annotated[Array, 4, 4]
_DIFFERENCE = 1e-4
_PREDICTION_STEPS = 4
_DAMPING = 0.01  # an axis that seems dead is asked for at most five times the effort


class Planner(Record):
    closing_speed: Array4  # bounds on feedback, so that a large error is met gently
    correction: Array4
    command: Array6
    needed: Matrix4  # q* at the four times of the horizon
    slopes: Matrix4  # J
    inverse: Matrix4
    transition: Transition
    flow: Annotated[Array, 9]
    state: Chains
    effort: Array6
    mean_effort: Array6
    given: Array4
    nudged: Array4
    error: Array4
    error_rate: Array4


@kernel
def plan(
    p: Planner,
    craft: Craft,
    f: Estimator,
    actuators: Actuators,
    gains: Array,
    now: Situation,
    preview: float,
) -> None:
    """Update the planner's `command`."""
    spacing, lead = preview / 3, actuators.delay + now.dt / 2
    _needed_efforts(p, craft, f, actuators, now, spacing)
    for i in range(4):
        p.error[i] = p.error_rate[i] = 0.0
        for j in range(f.axes):
            p.error[i] += p.inverse[i, j] * f.x[j]
            p.error_rate[i] += p.inverse[i, j] * f.x[RATE + j]
    for i in range(CHANNELS):
        copy(p.state[i], actuators.state[i])

    h = actuators.delay / _PREDICTION_STEPS
    for step in range(_PREDICTION_STEPS if h > 0 else 0):
        run(actuators, p.state, now.time + step * h, h, p.mean_effort)
        for i in range(f.axes):
            damping = _damping(p, f, i)
            excess = p.mean_effort[i] - _cubic(p.needed, i, (step + 0.5) * h, spacing)[0]
            gained = (excess - damping * p.error_rate[i]) * blend(damping, h) / damping
            p.error[i] += h * (p.error_rate[i] + gained / 2)
            p.error_rate[i] += gained

    for i in range(f.axes):
        k, a, x = gains[i], actuators.lags[i], p.state[i]
        q0, q1, q2, q3 = _cubic(p.needed, i, lead, spacing)
        feedforward = q0 + a[0] * q1 + a[1] * q2 + a[2] * q3
        q0, q1, q2, q3 = _cubic(p.needed, i, lead - now.dt, spacing)
        extra = p.command[i] - (q0 + a[0] * q1 + a[1] * q2 + a[2] * q3)
        q0, q1, q2, q3 = _cubic(p.needed, i, actuators.delay, spacing)
        closing = clip(k[0] / k[1] * p.error[i], p.closing_speed[i])
        feedback = clip(k[1] * (closing + p.error_rate[i]), (1 + k[2]) * p.correction[i])
        feedback += k[2] * (x[0] - q0) + k[3] * (x[1] - q1) + k[4] * (x[2] - q2)
        p.command[i] = feedforward + extra - blend(k[5], now.dt) * (extra + feedback)


@kernel
def _damping(p: Planner, f: Estimator, channel: int) -> float:
    """How fast drag takes away an error of velocity in the direction that this channel pushes."""
    total = 0.0
    for i in range(f.axes):
        for j in range(f.axes):
            total -= p.inverse[channel, i] * f.slopes[i, RATE + j] * p.slopes[j, channel]
    return max(total, 1e-6)


@kernel
def _needed_efforts(
    p: Planner, craft: Craft, f: Estimator, actuators: Actuators, now: Situation, spacing: float
) -> None:
    """Newton's method at each time of the horizon, from the present effort on."""
    set_span(p.transition, f.spectrum, spacing)
    copy(p.flow, f.x[FLOW:])
    for i in range(CHANNELS):
        p.effort[i] = actuators.state[i, 0]
    for k in range(4):
        for iteration in range(2):
            _try_effort(p, craft, f, now, k, spacing, p.given)
            if k == 0 and iteration == 0:
                for j in range(4):
                    p.effort[j] += _DIFFERENCE
                    _try_effort(p, craft, f, now, k, spacing, p.nudged)
                    p.effort[j] -= _DIFFERENCE
                    for i in range(4):
                        driven = i < f.axes and j < f.axes
                        p.slopes[i, j] = (
                            (p.nudged[i] - p.given[i]) / _DIFFERENCE if driven else 1.0 * (i == j)
                        )
                _invert(p.slopes, p.needed, p.inverse)
            for i in range(f.axes):
                for j in range(f.axes):
                    p.effort[i] += p.inverse[i, j] * (now.horizon[k, ACCELERATION, j] - p.given[j])
        copy(p.needed[k], p.effort)
        for first in range(0, 9, 3):
            carry(p.transition.matrix, p.flow, first)


@kernel
def _try_effort(
    p: Planner, craft: Craft, f: Estimator, now: Situation, k: int, spacing: float, out: Array
) -> None:
    motion = craft.imagine(now, k, k * spacing, p.effort)
    flow, flow_rate = flow_of(p.flow, 0)
    model_acceleration(craft, motion, p.effort, flow, flow_rate, out)
    add_bias(f, motion, out)


@kernel
def _cubic(
    samples: Array, i: int, time: float, spacing: float
) -> tuple[float, float, float, float]:
    """The value and three derivatives of the cubic through four evenly spaced samples."""
    y0, y1, y2, y3 = samples[0, i], samples[1, i], samples[2, i], samples[3, i]
    d1, d2, d3, s = y1 - y0, y2 - 2 * y1 + y0, y3 - 3 * y2 + 3 * y1 - y0, min(time / spacing, 3.5)
    return (
        y0 + s * (d1 + (s - 1) * (d2 / 2 + (s - 2) * d3 / 6)),
        (d1 + (s - 0.5) * d2 + (s * s / 2 - s + 1 / 3) * d3) / spacing,
        (d2 + (s - 1) * d3) / spacing**2,
        d3 / spacing**3,
    )


@kernel
def _invert(matrix: Array, work: Array, inverse: Array) -> None:
    """Gauss-Jordan on the damped normal equations."""
    for i in range(4):
        for j in range(4):
            work[i, j], inverse[i, j] = _DAMPING * (i == j), matrix[j, i]
            for k in range(4):
                work[i, j] += matrix[k, i] * matrix[k, j]
    for pivot in range(4):
        scale = 1 / work[pivot, pivot]
        for j in range(4):
            work[pivot, j] *= scale
            inverse[pivot, j] *= scale
        for i in range(4):
            factor = work[i, pivot] if i != pivot else 0.0
            for j in range(4):
                work[i, j] -= factor * work[pivot, j]
                inverse[i, j] -= factor * inverse[pivot, j]
