"""The fast layer: one extended Kalman filter for the motion, the flow and the model's parameters.

The model's own acceleration is differentiated numerically, so this file knows no physics. The
sensors' noise is measured as it goes. When the velocity keeps missing its prediction on one side,
the filter is *surprised*, and lets what can change at a stroke change quickly.
"""

import math

from neural_ctrl_ros.controllers.predictive.actuators import CHANNELS
from neural_ctrl_ros.controllers.predictive.craft import Craft, model_acceleration
from neural_ctrl_ros.controllers.predictive.flow import carry, flow_of, noise_intensity, set_span
from neural_ctrl_ros.controllers.predictive.state import (
    BIAS,
    FAST,
    FLOW,
    PULL,
    RATE,
    SIZE,
    Estimator,
    add_bias,
    write_values,
)
from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.rotations import rotate, unrotate
from neural_ctrl_ros.maths.vectors import UP, Vec3, clip, copy, fill
from neural_ctrl_ros.models.physics import LAG
from neural_ctrl_ros.vehicles.motion import YAW, Motion

_DIFFERENCE = 1e-4
_BIAS_LEAK = 0.3  # 1/s
_WANDER, _YAW_WANDER = 3e-4, 3e-3  # of a pose against its own velocity, in a second
_LEAST_POSE_NOISE, _LEAST_RATE_NOISE = 0.001, 0.004  # a smoothed estimate only looks exact
_ALARM, _ALARM_BANDWIDTH = 3.0, 10.0  # deviations; rad/s
_SURPRISED_BIAS = 10.0  # its variance grows this much faster for each unit of surprise
_MOST_SURPRISE, _MOST_DOUBT = 100.0, 2.0
_OUTLIER = 6.0  # deviations
_REPEATED_ADVICE = 2.0  # widens a model's deviations: each round tells much the same again


@kernel
def linearise(f: Estimator, craft: Craft, motion: Motion, effort: Array, timing: Array) -> None:
    """Write the acceleration and its slopes. `timing` is the effort's, against delay and lag."""
    flow, flow_rate = flow_of(f.x, FLOW)
    h = _DIFFERENCE
    craft.dynamics.set_values(f.values)
    model_acceleration(craft, motion, effort, flow, flow_rate, f.acceleration)
    for k in range(7 + f.count - FAST):
        unit = Vec3(1.0 * (k % 3 == 0), 1.0 * (k % 3 == 1), 1.0 * (k % 3 == 2))
        moved, more, faster = motion, flow, flow_rate
        copy(f.effort, effort)
        if k < 3:
            column, more = FLOW + 3 * k, flow + unit * h
        elif k < 6:
            column, faster = FLOW + 3 * (k - 3) + 1, flow_rate + unit * h
        elif k == 6:
            column, rates = RATE + YAW, motion.rates + unrotate(motion.attitude, UP * h)
            moved = Motion(motion.position, motion.attitude, motion.velocity, rates)
        else:
            column, place, step = FAST + k - 7, int(f.fast.place[k - 7]), h * f.fast.scale[k - 7]
            kept = f.values[place]
            f.values[place] += step
            craft.dynamics.set_values(f.values)
            f.values[place] = kept
            for i in range(CHANNELS if place <= LAG else 0):
                f.effort[i] += step * timing[place, i]
        model_acceleration(craft, moved, f.effort, more, faster, f.four)
        for axis in range(4):
            f.slopes[axis, column] = (f.four[axis] - f.acceleration[axis]) / h
        if k < 3:
            turned = rotate(motion.attitude, unit)
            for axis in range(4):
                f.slopes[axis, RATE + k] = -f.slopes[axis, column]  # only their difference counts
                f.slopes[axis, BIAS + k] = turned[axis] if axis < 3 else 0.0
            f.slopes[k, PULL + k] = 1.0
    f.slopes[YAW, BIAS + YAW] = 1.0
    add_bias(f, motion, f.acceleration)


@kernel
def predict(f: Estimator, reference_acceleration: Array, dt: float) -> None:
    """Move on by `dt`, with the acceleration and slopes of `linearise`."""
    P, x, spans, kept = f.P, f.x, f.four, 1 - blend(_BIAS_LEAK, dt)
    set_span(f.transition, f.spectrum, dt)
    f.age += dt
    for axis in range(4):
        damping = max(-f.slopes[axis, RATE + axis], 1e-6)
        spans[axis] = blend(damping, dt) / damping if axis < f.axes else 0.0
        acceleration = f.acceleration[axis] - reference_acceleration[axis]
        for i in range(FLOW, FAST, 3):  # the flow moves on during the step
            acceleration += (
                (f.slopes[axis, i] * x[i + 1] + f.slopes[axis, i + 1] * x[i + 2]) * dt / 2
            )
        x[axis] += dt * (x[RATE + axis] + spans[axis] * acceleration / 2)
        x[RATE + axis] += spans[axis] * acceleration
        x[BIAS + axis] *= kept
    for first in range(FLOW, FAST, 3):
        carry(f.transition.matrix, x, first)

    _transform_rows(f, spans, dt, kept)
    for i in range(f.count):
        for j in range(min(i, FAST)):
            P[i, j], P[j, i] = P[j, i], P[i, j]
    _transform_rows(f, spans, dt, kept)
    _add_process_noise(f, dt)


@kernel
def correct(f: Estimator, error: Array, error_rate: Array, dt: float) -> float:
    """Take in a measurement. Returns how unlikely it was: −2 log p, less a constant."""
    f.samples += 1
    cost, share = 0.0, blend(_ALARM_BANDWIDTH, dt)
    # The variance of `lagging` by chance alone. Steps are not always of one length.
    before = f.chance if f.samples > 1 else 0.0
    f.chance = max((1 - share) ** 2 * before + share**2, share / (2 - share))
    for i in range(7, -1, -1):
        axis = i % 4
        measured = -error[axis] if i < RATE else -error_rate[axis]
        if axis >= f.axes:
            f.x[i] = measured
            continue
        innovation = measured - f.x[i]
        # From one innovation to the next only the sensor's noise changes, whatever the model lacks.
        sample = min((innovation - f.innovation[i]) ** 2 / 2, 25 * f.noise[i] + 1e-8)
        f.noise[i] += max(1 / (f.samples + 2), 0.005) * (sample - f.noise[i])
        f.innovation[i] = innovation
        noise = max(f.noise[i], (_LEAST_POSE_NOISE if i < RATE else _LEAST_RATE_NOISE) ** 2)
        deviation = math.sqrt(f.P[i, i] + noise)
        miss = clip(innovation / deviation, _OUTLIER)
        cost += 2 * math.log(deviation) + miss * miss
        if i >= RATE:
            f.lagging[axis] += share * (miss - f.lagging[axis])
            excess = f.lagging[axis] ** 2 / f.chance - _ALARM**2
            f.surprise[axis] = min(max(excess, 0.0), _MOST_SURPRISE)
        elif abs(miss) == _OUTLIER:  # a small reset of the pose says nothing of the forces
            f.P[i, i] += innovation**2
        _update(f, i, innovation, noise)
    write_values(f)
    return cost


@kernel
def take_advice(f: Estimator) -> None:
    """Weigh the priors in as measurements, except those that the filter knows to be out of date."""
    for k in range(f.count - FAST):
        i, noise = FAST + k, (_REPEATED_ADVICE * f.fast.doubt[k]) ** 2
        innovation = f.fast.prior[k] - f.x[i]
        if innovation**2 < _ALARM**2 * (f.P[i, i] + noise):
            _update(f, i, innovation, noise)
    write_values(f)


@kernel
def _update(f: Estimator, i: int, innovation: float, noise: float) -> None:
    column, variance = f.rows[0], f.P[i, i] + noise
    copy(column, f.P[i])
    for k in range(f.count):
        gain, row = column[k] / variance, f.P[k]
        f.x[k] += gain * innovation
        for j in range(SIZE):
            row[j] -= gain * column[j]


@kernel
def _transform_rows(f: Estimator, spans: Array, dt: float, kept: float) -> None:
    """P ← F P"""
    P, rows, m = f.P, f.rows, f.transition.matrix
    for axis in range(4):
        row = rows[axis]
        fill(row, 0.0)
        for k in range(RATE, f.count):
            weight, source = f.slopes[axis, k] * spans[axis], P[k]
            if weight != 0:
                for j in range(SIZE):
                    row[j] += weight * source[j]
    for axis in range(4):
        for j in range(f.count):
            P[axis, j] += dt * (P[RATE + axis, j] + rows[axis, j] / 2)
            P[RATE + axis, j] += rows[axis, j]
            P[BIAS + axis, j] *= kept
    for first in range(FLOW, FAST, 3):
        for j in range(f.count):
            a, b, c = P[first, j], P[first + 1, j], P[first + 2, j]
            for i in range(3):
                P[first + i, j] = m[i, 0] * a + m[i, 1] * b + m[i, 2] * c


@kernel
def _add_process_noise(f: Estimator, dt: float) -> None:
    P, half, haste, surprise = f.P, f.transition.half, f.four, f.surprise.sum()
    for axis in range(f.axes):
        own = f.surprise[axis] if axis >= 2 else f.surprise[0] + f.surprise[1]
        haste[axis] = (1 + _SURPRISED_BIAS * own) * dt
        P[axis, axis] += (_YAW_WANDER if axis == YAW else _WANDER) ** 2 * dt
        P[BIAS + axis, BIAS + axis] += f.bias_noise[axis] ** 2 * haste[axis]
    for axis in range(3):
        P[PULL + axis, PULL + axis] += f.bias_noise[axis] ** 2 * haste[axis]
        strength = noise_intensity(f.spectrum) * dt * (f.spectrum.vertical**2 if axis == 2 else 1.0)
        for i in range(3):
            for j in range(3):
                P[FLOW + 3 * axis + i, FLOW + 3 * axis + j] += strength * half[i, 2] * half[j, 2]
    for k in range(f.count - FAST):
        if P[FAST + k, FAST + k] < _MOST_DOUBT**2:
            P[FAST + k, FAST + k] += (f.fast.drift[k] + f.fast.sudden[k] * surprise) * dt
