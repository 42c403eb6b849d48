"""Three-vectors that live in registers: no allocation, and formulas read as on paper."""

import math
import operator
from typing import NamedTuple

from neural_ctrl_ros.maths.kernels import kernel, operators
from neural_ctrl_ros.maths.records import Array


class Vec3(NamedTuple):
    """Supports `a + b`, `a - b` and `a * scalar`, with the scalar on the right."""

    x: float
    y: float
    z: float

    def __add__(self, other: "Vec3") -> "Vec3":  # type: ignore[override]
        return Vec3(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vec3") -> "Vec3":
        return Vec3(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, other: float) -> "Vec3":  # type: ignore[override]
        return Vec3(self.x * other, self.y * other, self.z * other)


operators(
    (operator.add, Vec3, Vec3.__add__),
    (operator.sub, Vec3, Vec3.__sub__),
    (operator.mul, Vec3, Vec3.__mul__),
)

ZERO = Vec3(0.0, 0.0, 0.0)
UP = Vec3(0.0, 0.0, 1.0)


@kernel
def load(values: Array, start: int) -> Vec3:
    return Vec3(values[start], values[start + 1], values[start + 2])


@kernel
def store(values: Array, start: int, v: Vec3) -> None:
    values[start], values[start + 1], values[start + 2] = v.x, v.y, v.z


@kernel
def dot(a: Vec3, b: Vec3) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@kernel
def cross(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@kernel
def times(a: Vec3, b: Vec3) -> Vec3:
    """The product element by element."""
    return Vec3(a.x * b.x, a.y * b.y, a.z * b.z)


@kernel
def over(a: Vec3, b: Vec3) -> Vec3:
    """The quotient element by element."""
    return Vec3(a.x / b.x, a.y / b.y, a.z / b.z)


@kernel
def norm(v: Vec3) -> float:
    return math.sqrt(dot(v, v))


@kernel
def shortened(v: Vec3, limit: float) -> Vec3:
    """`v` in its own direction, no longer than `limit`."""
    length = norm(v)
    return v * (limit / length) if length > limit else v


@kernel
def clip(value: float, limit: float) -> float:
    """`value` within ±`limit`; NaN stays NaN."""
    return limit if value > limit else -limit if value < -limit else value


@kernel
def copy(target: Array, source: Array) -> None:
    """Fill `target` from the start of `source`. Slice assignment is ten times slower to compile."""
    for i in range(len(target)):
        target[i] = source[i]


@kernel
def fill(target: Array, value: float) -> None:
    for i in range(len(target)):
        target[i] = value


@kernel
def all_finite(values: Array) -> bool:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return math.isfinite(total)
