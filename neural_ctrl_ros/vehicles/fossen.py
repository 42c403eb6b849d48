"""Six-degree-of-freedom dynamics of a submerged body (Fossen, Handbook of Marine Craft, ch. 8).

With ν the velocity relative to the water and (p, h) = M ν its linear and angular momentum,

    M ν̇ = τ − (ω × p, ω × h + v × p) − D_l ν − D_q |ν| ν + g(attitude)

M holds rigid-body and added mass, so the cross products are the Coriolis terms of both, and
v × p is the Munk moment. Writing all of it in relative velocity is exact in a steady current.
In accelerating water it takes the body's mass for the displaced mass, as near neutral buoyancy.
The free surface is not modelled.
"""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from neural_ctrl_ros.maths.kernels import component, kernel
from neural_ctrl_ros.maths.records import Array, Array3, Array6, Record
from neural_ctrl_ros.maths.rotations import unrotate
from neural_ctrl_ros.maths.vectors import UP, Vec3, cross, dot, load, times
from neural_ctrl_ros.vehicles.motion import Loads, Motion

Matrix6 = Annotated[Array, 6, 6]


class Hydrodynamics(Record):
    """About the body's origin; damping is positive."""

    mass: Matrix6
    inverse_mass: Matrix6
    linear_damping: Matrix6
    quadratic_damping: Array6
    lift: float  # buoyancy less weight, N
    righting: Array3  # the sum of each upward force times its point of action, N m


@component
class SubmergedBody(NamedTuple):
    hull: Hydrodynamics

    def accelerate(self, motion: Motion, loads: Loads) -> tuple[Vec3, Vec3]:
        hull, omega = self.hull, motion.rates
        flow = unrotate(motion.attitude, loads.flow)
        up = unrotate(motion.attitude, UP)
        v = motion.velocity - flow
        p, h = multiply(hull.mass, v, omega)
        drag, drag_torque = multiply(hull.linear_damping, v, omega)
        drag = drag + _quadratic(load(hull.quadratic_damping, 0), v)
        drag_torque = drag_torque + _quadratic(load(hull.quadratic_damping, 3), omega)
        force = loads.force - cross(omega, p) - drag + up * hull.lift
        torque = loads.torque - cross(omega, h) - cross(v, p) - drag_torque
        linear, angular = multiply(
            hull.inverse_mass, force, torque + cross(load(hull.righting, 0), up)
        )
        return linear + unrotate(motion.attitude, loads.flow_rate) - cross(omega, flow), angular


@kernel
def multiply(matrix: Array, linear: Vec3, angular: Vec3) -> tuple[Vec3, Vec3]:
    """A 6×6 matrix times a six-vector."""
    return _rows(matrix, 0, linear, angular), _rows(matrix, 3, linear, angular)


def add_point_mass(hull: Hydrodynamics, mass: float, weight: float, at: Sequence[float]) -> None:
    """Attach a payload of `mass` kg that weighs `weight` N in water."""
    jacobian = np.hstack([np.eye(3), np.cross(at, np.eye(3)).T * -1])
    hull.mass += mass * jacobian.T @ jacobian
    hull.inverse_mass = np.linalg.inv(hull.mass).astype(float)
    hull.lift -= weight
    hull.righting -= weight * np.asarray(at)


@kernel
def _rows(m: Array, first: int, linear: Vec3, angular: Vec3) -> Vec3:
    return Vec3(
        _row(m, first, linear, angular),
        _row(m, first + 1, linear, angular),
        _row(m, first + 2, linear, angular),
    )


@kernel
def _row(m: Array, i: int, linear: Vec3, angular: Vec3) -> float:
    left, right = Vec3(m[i, 0], m[i, 1], m[i, 2]), Vec3(m[i, 3], m[i, 4], m[i, 5])
    return dot(left, linear) + dot(right, angular)


@kernel
def _quadratic(coefficients: Vec3, v: Vec3) -> Vec3:
    return times(coefficients, Vec3(abs(v.x) * v.x, abs(v.y) * v.y, abs(v.z) * v.z))
