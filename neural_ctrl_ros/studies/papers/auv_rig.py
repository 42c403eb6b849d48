"""An underactuated 5-DOF AUV under the actor and critic of the backstepping ADP paper.

A state is η = (x, y, z, θ, ψ), then ξ = (u, v, w, q, r), north-east-down. Only u, q and r are
driven. The paper gives no vehicle; these figures are a stand-in of the usual size.
"""

import math
from typing import Annotated

import numpy as np

from neural_ctrl_ros.maths.kernels import compiled, kernel
from neural_ctrl_ros.maths.records import Array, Array3, Record
from neural_ctrl_ros.maths.vectors import clip, copy

Five = tuple[float, float, float, float, float]
Ten = Annotated[Array, 10]

MASS = (215.0, 265.0, 265.0, 80.0, 80.0)
_LINEAR_DRAG = (70.0, 100.0, 100.0, 50.0, 50.0)
_QUADRATIC_DRAG = (100.0, 200.0, 200.0, 100.0, 100.0)
_RIGHTING = 181.3  # N m; any less and the paper's τ_d pitches the reference through 90°
TRIM = (500.0, 0.0, 0.0, 100.0, 10.0)  # τ_d
DRIVEN = (0, 3, 4)
_LIMITS = (1000.0, 300.0, 300.0)
DISCOUNT, EFFORT_COST, STEP = 0.9, 1e-4, 0.01  # γ; R, with Q = I; s
# Where each part starts in a row of a trace: Λ, Γ as applied, the state and the reference.
ERRORS, CONTROL, STATE, REFERENCE, WIDTH = 0, 10, 13, 23, 33


class AuvRig(Record):
    k1: float  # 0 is the baseline, whose e_ξ is ξ − ξ_d
    turning: bool  # e_η enters the networks in the body's frame, or else in that of `start`
    disturbed: bool
    learning_rate: float  # α₁ and α₂
    start: Ten
    state: Ten
    reference: Ten
    actor: Annotated[Array, 3, 10]
    critic: Annotated[Array, 10, 10]  # V = Σ critic[i, j] Λᵢ Λⱼ over i ≤ j
    errors: Ten
    before: Ten
    control: Array3
    force: Annotated[Array, 5]
    middle: Ten
    slope: Ten


def run(rig: AuvRig, dither: Array) -> Array:
    """One step, and one row of the trace, for each row of `dither`, which is added to Γ."""
    trace = np.zeros((len(dither), WIDTH))
    compiled(_run, rig, dither, trace)(rig, dither, trace)
    return trace


@kernel
def world_rates(state: Array) -> Five:
    """J(η) ξ."""
    ct, st, c, s = math.cos(state[3]), math.sin(state[3]), math.cos(state[4]), math.sin(state[4])
    level = ct * state[5] + st * state[7]
    down = ct * state[7] - st * state[5]
    return c * level - s * state[6], s * level + c * state[6], down, state[8], state[9] / ct


@kernel
def to_body(state: Array, v: Five) -> Five:
    """J⁻¹(η) v."""
    ct, st, c, s = math.cos(state[3]), math.sin(state[3]), math.cos(state[4]), math.sin(state[4])
    level = c * v[0] + s * v[1]
    return ct * level - st * v[2], c * v[1] - s * v[0], st * level + ct * v[2], v[3], ct * v[4]


@kernel
def derivative(state: Array, force: Array, slope: Array) -> None:
    m, u, v, w, q, r = MASS, state[5], state[6], state[7], state[8], state[9]
    pitching = (m[2] - m[0]) * u * w - _RIGHTING * math.sin(state[3])
    coupling = (
        m[1] * v * r - m[2] * w * q, -m[0] * u * r, m[0] * u * q, pitching, (m[0] - m[1]) * u * v
    )  # fmt: skip
    rates = world_rates(state)
    for i in range(5):
        drag = (_LINEAR_DRAG[i] + _QUADRATIC_DRAG[i] * abs(state[5 + i])) * state[5 + i]
        slope[i], slope[5 + i] = rates[i], (force[i] + coupling[i] - drag) / m[i]


@kernel
def write_errors(rig: AuvRig) -> None:
    """Λ = (e_ξ, e_η), with e_ξ measured from the virtual velocity (8)."""
    x, r = rig.state, rig.reference
    e = (x[0] - r[0], x[1] - r[1], x[2] - r[2], x[3] - r[3], x[4] - r[4])
    wanted, in_body = to_body(x, world_rates(r)), to_body(x, e)
    seen = in_body if rig.turning else to_body(rig.start, e)
    for i in range(5):
        virtual = wanted[i] - rig.k1 * in_body[i] if rig.k1 else r[5 + i]
        rig.errors[i], rig.errors[5 + i] = x[5 + i] - virtual, seen[i]


@kernel
def learn(rig: AuvRig) -> None:
    """The critic (25), with its residual normalised as a whole, and the actor (31)."""
    x, W1, step = rig.before, rig.critic, STEP * rig.learning_rate
    residual = norm = 0.0
    for i in range(10):
        residual += x[i] ** 2 + (EFFORT_COST * rig.control[i] ** 2 if i < 3 else 0.0)
        for j in range(i, 10):
            residual += W1[i, j] * _rho(rig, i, j)
            norm += _rho(rig, i, j) ** 2
    for row in range(3):
        axis, miss = DRIVEN[row], 0.0
        for j in range(10):
            slope = W1[axis, j] + W1[j, axis]  # of V, by e_ξ and Λⱼ
            miss += (rig.actor[row, j] + slope / (2 * EFFORT_COST * MASS[axis])) * x[j]
        for j in range(10):
            rig.actor[row, j] -= step * miss * x[j]
    for i in range(10):
        for j in range(i, 10):
            W1[i, j] -= step * _rho(rig, i, j) * residual / (1 + norm) ** 2


@kernel
def _rho(rig: AuvRig, i: int, j: int) -> float:
    """ϱ = dϖ/dt − γϖ, from measured differences."""
    basis = rig.before[i] * rig.before[j]
    return float((rig.errors[i] * rig.errors[j] - basis) / STEP - DISCOUNT * basis)


def _run(rig: AuvRig, dither: Array, trace: Array) -> None:
    write_errors(rig)
    for k in range(len(trace)):
        t, row = k * STEP, trace[k]
        for i in range(10):
            row[ERRORS + i], row[STATE + i] = rig.errors[i], rig.state[i]
            row[REFERENCE + i] = rig.reference[i]
        for i in range(5):
            rig.force[i] = TRIM[i]
        _advance(rig, rig.reference)
        for i in range(3):
            axis, wish = DRIVEN[i], dither[k, i]
            for j in range(10):
                wish += rig.actor[i, j] * rig.errors[j]
            rig.force[axis] = clip(TRIM[axis] + wish, _LIMITS[i])
            row[CONTROL + i] = rig.control[i] = rig.force[axis] - TRIM[axis]
        if rig.disturbed:
            sines = (5 * math.sin(0.5 * t), math.sin(0.3 * t), math.cos(0.4 * t))
            unknown = (sines[0], sines[1], sines[2], math.sin(0.7 * t), math.cos(0.6 * t))
            for i in range(5):
                rig.force[i] += 2 * unknown[i]
        _advance(rig, rig.state)
        copy(rig.before, rig.errors)
        write_errors(rig)
        if rig.learning_rate:
            learn(rig)


@kernel
def _advance(rig: AuvRig, state: Array) -> None:
    """The midpoint rule."""
    derivative(state, rig.force, rig.slope)
    for i in range(10):
        rig.middle[i] = state[i] + STEP / 2 * rig.slope[i]
    derivative(rig.middle, rig.force, rig.slope)
    for i in range(10):
        state[i] += STEP * rig.slope[i]
