"""Actors for the AUV: the Riccati oracle, and policy iteration, which learns it from data."""

from typing import Any

import numpy as np
from scipy.optimize import fsolve

from neural_ctrl_ros.controllers.lqr import regulator_gain
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.studies.papers.auv_rig import (
    CONTROL,
    DISCOUNT,
    DRIVEN,
    EFFORT_COST,
    STATE,
    STEP,
    TRIM,
    AuvRig,
    derivative,
    run,
    write_errors,
)

_FIRST_ERRORS = (0.25, 0, 0, 0.01, 0.01, 0.01, 0, 0, -0.01, -0.01)  # the paper's e_ξ and e_η
_WINDOW = 10  # steps


def make_rig(k1: float, actor: Array | float = 0.0, heading: float = 0.0, **fields: Any) -> AuvRig:
    """The reference in trim under τ_d, which is a helix; the vehicle at the paper's errors."""
    trim = fsolve(lambda x: _slope(_trimmed(x, 0.0))[[3, 5, 6, 7, 8, 9]], (0.6, 1.6, -1, 0, 0, 0.6))
    reference = _trimmed(trim, heading)
    rig = AuvRig(k1=k1, actor=actor, start=reference, reference=reference, state=reference)
    rig.state[:5] += _FIRST_ERRORS[5:]
    write_errors(rig)
    rig.state[5:] += _FIRST_ERRORS[:5] - rig.errors[:5]
    for name, value in ({"turning": True} | fields).items():
        setattr(rig, name, value)
    return rig


def riccati_actor(k1: float) -> Array:
    """The optimum of the linearised error system, whose matrix the discount shifts by −γ/2."""
    rig = make_rig(k1)
    trim = rig.start.copy()

    def errors_and_slopes(change: Array) -> Array:
        state, ends = trim + change[:10], []
        for h in (-1e-4, 0.0, 1e-4):
            rig.state = state + h * _slope(state, change[10:])
            rig.reference = trim + h * _slope(trim)
            write_errors(rig)
            ends.append(rig.errors.copy())
        return np.concatenate([ends[1], (ends[2] - ends[0]) / 2e-4])

    changes = np.diag([1e-5] * 10 + [1e-2] * 3)
    jacobian = np.column_stack(
        [(errors_and_slopes(d) - errors_and_slopes(-d)) / (2 * d.sum()) for d in changes]
    )
    a = jacobian[10:, :10] @ np.linalg.inv(jacobian[:10, :10]) - DISCOUNT / 2 * np.eye(10)
    return -regulator_gain(a, jacobian[10:, 10:], np.eye(10), EFFORT_COST * np.eye(3))


def first_actor() -> Array:
    """A simple policy that stabilises the AUV."""
    actor = np.zeros((3, 10))
    actor[[0, 1, 1, 2, 2], [0, 3, 2, 4, 1]] = (-200, -100, 50, -100, -50)
    return actor


def explore(actor: Array, seconds: float = 200.0) -> Array:
    """A run with seeded dither of 10 N or N m, held for 0.3 s."""
    dither = np.random.default_rng(0).normal(0, 10, (round(seconds / 0.3), 3))
    return run(make_rig(1.0, actor), np.repeat(dither, round(0.3 / STEP), axis=0))


def improved_actor(actor: Array, data: Array) -> Array:
    """One off-policy iteration: least squares for V and the next actor, with no model.

    Over each window, ΔV − γ∫V + 2∫Γ_newᵀR(Γ − Γ_old) = −∫(ΛᵀQΛ + Γ_oldᵀRΓ_old).
    """
    count = (len(data) - 1) // _WINDOW * _WINDOW
    ends, applied = data[: count + 1, :CONTROL], data[:count, CONTROL:STATE]
    middle = (ends[1:] + ends[:-1]) / 2
    old, (i, j) = middle @ actor.T, np.triu_indices(10)

    def integral(values: Array) -> Array:
        return np.asarray(STEP * values.reshape(count // _WINDOW, _WINDOW, -1).sum(axis=1))

    edges = ends[::_WINDOW]
    critic = np.diff(edges[:, i] * edges[:, j], axis=0)
    critic -= DISCOUNT * integral(middle[:, i] * middle[:, j])
    policy = 2 * EFFORT_COST * integral((applied - old)[:, :, None] * middle[:, None, :])
    cost = integral((middle**2).sum(axis=1) + EFFORT_COST * (old**2).sum(axis=1))
    columns = np.hstack([critic, policy])
    scale = np.linalg.norm(columns, axis=0)
    solution = np.linalg.lstsq(columns / scale, -cost[:, 0], rcond=None)[0] / scale
    return np.asarray(solution[len(i) :].reshape(3, 10))


def _trimmed(pitch_and_velocity: Array, heading: float) -> Array:
    return np.array([0, 0, 0, pitch_and_velocity[0], heading, *pitch_and_velocity[1:]])


def _slope(state: Array, control: Array | float = 0.0) -> Array:
    force, slope = np.array(TRIM), np.zeros(10)
    force[list(DRIVEN)] += control
    derivative(state, force, slope)
    return slope
