"""The DNCS paper's 4-DOF vehicle (6)-(12), with DNCS in its paper form and the two baselines.

North-east-down, axes x, y, z, ψ. As in the paper, world-axis commands go to the body's axes.
"""

import math
from typing import Annotated

import numpy as np

from neural_ctrl_ros.controllers.self_tuned_pd import TunedAxis, confine, self_tune
from neural_ctrl_ros.maths.kernels import compiled, kernel
from neural_ctrl_ros.maths.records import Array, Array4, Record

Pairs = Annotated[Array, 4, 2]

# Table 1 lists magnitudes; (9) and (11) need them negative.
MASS = (17.0, 24.2, 26.07, 0.28)
LINEAR_DRAG = (3.03, 3.21, 8.18, 0.07)
_QUADRATIC_DRAG = (4.03, 6.21, 5.18, 0.07)
_NET_WEIGHT = -2.0
_OMEGA = 0.1 * math.pi
DURATION, SAMPLE = 40.0, 0.005
POSITION, RATE, TARGET, FORCE, INPUT_GAIN = range(5)  # the columns of a trace, for each axis


class DncsRig(Record):
    helix: bool  # section 6.2, or else 6.1
    neural: bool  # DNCS, or else a PD
    substeps: int  # of Euler's method, in one sample
    pose: Array4
    velocity: Array4  # body frame
    # Table 2
    a: Pairs
    k: Pairs
    k_id: Pairs
    p: Pairs  # P₂B
    w0: Pairs
    weight_rate: Array4
    weight_leak: Array4
    gain_rate: Array4
    gain_leak: Array4
    # what DNCS keeps
    identifier: Pairs
    weights: Pairs
    input_gain: Array4
    # the baselines
    pd: Pairs
    scales: Pairs
    tuning: TunedAxis


def run(rig: DncsRig) -> Array:
    """Samples × axes × columns."""
    trace = np.zeros((round(DURATION / SAMPLE), 4, 5))
    compiled(_run, rig, trace)(rig, trace)
    return trace


@kernel
def activation(x: float) -> float:
    """(31). The paper does not give its constants."""
    return float(2 / (1 + np.exp(-2 * x)) - 0.5)


def _run(rig: DncsRig, trace: Array) -> None:
    h = SAMPLE / rig.substeps
    for step in range(len(trace) * rig.substeps):
        t, row = step * h, trace[step // rig.substeps]
        u, v, w, r = rig.velocity[0], rig.velocity[1], rig.velocity[2], rig.velocity[3]
        c, s = math.cos(rig.pose[3]), math.sin(rig.pose[3])
        rates = (c * u - s * v, s * u + c * v, w, r)
        coupling = (MASS[1] * v * r, -MASS[0] * u * r, _NET_WEIGHT, (MASS[0] - MASS[1]) * u * v)
        for axis in range(0 if rig.helix else 2, 4):
            target = _reference(rig.helix, axis, t)
            if rig.neural:
                force = neural_control(rig, axis, rig.pose[axis], rates[axis], target, h)
            else:
                e, rate = target[0] - rig.pose[axis], target[1] - rates[axis]
                scales = rig.scales[axis]
                self_tune(rig.tuning, scales, e, rate, h)
                confine(rig.tuning, scales, 0.0)
                force = scales[0] * rig.pd[axis, 0] * e + scales[1] * rig.pd[axis, 1] * rate
            if step % rig.substeps == 0:
                values = (rig.pose[axis], rates[axis], target[0], force, rig.input_gain[axis])
                for column in range(5):
                    row[axis, column] = values[column]
            speed = rig.velocity[axis]
            drag = (LINEAR_DRAG[axis] + _QUADRATIC_DRAG[axis] * abs(speed)) * speed
            total = force + _disturbance(rig.helix, axis, t) + coupling[axis] - drag
            rig.velocity[axis] += h * total / MASS[axis]
            rig.pose[axis] += h * rates[axis]


@kernel
def neural_control(
    rig: DncsRig, axis: int, position: float, rate: float, r: tuple[float, float, float], h: float
) -> float:
    """The control (42); then one step of the identifier (25) and of its laws (46), (53)."""
    a, K, z, W = rig.a[axis], rig.k[axis], rig.identifier[axis], rig.weights[axis]
    psi, b = (activation(z[0]), activation(z[1])), rig.input_gain[axis]
    network = W[0] * psi[0] + W[1] * psi[1]
    feedback = K[0] * (z[0] - r[0]) + K[1] * (z[1] - r[1])
    u = (r[2] - a[0] * r[0] - a[1] * r[1] - network - feedback) / b

    miss = (position - z[0], rate - z[1])
    s = rig.p[axis, 0] * miss[0] + rig.p[axis, 1] * miss[1]
    correction = rig.k_id[axis, 0] * miss[0] + rig.k_id[axis, 1] * miss[1]
    acceleration = a[0] * z[0] + a[1] * z[1] + network + b * u + correction
    z[0], z[1] = z[0] + h * z[1], z[1] + h * acceleration
    for i in range(2):
        leak = rig.weight_leak[axis] * (rig.w0[axis, i] - W[i])
        W[i] += h * rig.weight_rate[axis] * (2 * s * psi[i] + leak)
    b += h * rig.gain_rate[axis] * (2 * s * u - rig.gain_leak[axis] * b)
    rig.input_gain[axis] = max(b, 0.3 / MASS[axis])
    return float(u)


@kernel
def _reference(helix: bool, axis: int, t: float) -> tuple[float, float, float]:
    """(54), (55) and (57) to (59), with two derivatives."""
    if helix and axis >= 2:
        return (1 + t / 8, 1 / 8, 0.0) if axis == 2 else (0.0, 0.0, 0.0)
    size = (5.0, 5.0, 2.0, math.pi / 4)[axis]
    phase = _OMEGA * t + (math.pi / 2 if axis == 0 or axis == 3 else 0.0)
    wave = size * math.sin(phase)
    return wave + 3.0 * (axis == 2), size * _OMEGA * math.cos(phase), -(_OMEGA**2) * wave


@kernel
def _disturbance(helix: bool, axis: int, t: float) -> float:
    """(56) and (60): a size, then the frequencies of a sine and of a cosine."""
    if helix:
        term = ((15.0, 1.2, 1.5), (10.0, 0.5, 2.0), (10.0, 3.0, 1.0), (0.0, 0.0, 0.0))[axis]
    else:
        term = (14.0, 3.0, 1.5) if axis == 2 else (0.7, 1.2, 2.5)
    return term[0] * math.sin(term[1] * t) * math.cos(term[2] * t)
