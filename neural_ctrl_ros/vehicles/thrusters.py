"""A reversible thruster's static curve, with its dead band, asymmetry and supply voltage.

Throttle runs from −1 to 1; on a T200 it is (pulse − 1500 µs) / 400 µs. With x the throttle
beyond the dead band, |thrust| = a x + b x², with one (a, b) forward and another in reverse.
"""

import math
from typing import Annotated, NamedTuple

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Record

MAX_CURVES = 16


class Curve(NamedTuple):
    dead_band: float
    forward_a: float
    forward_b: float
    reverse_a: float
    reverse_b: float
    peak_current: float


class CurveTable(Record):
    """One `Curve` a row, by rising voltage."""

    count: int
    voltages: Annotated[Array, MAX_CURVES]
    rows: Annotated[Array, MAX_CURVES, 6]


@kernel
def curve_at(table: CurveTable, voltage: float) -> Curve:
    """Interpolated between the rows, and constant beyond them."""
    upper = 0
    while upper < table.count - 1 and table.voltages[upper] < voltage:
        upper += 1
    lower = max(upper - 1, 0)
    span = table.voltages[upper] - table.voltages[lower]
    share = min((voltage - table.voltages[lower]) / span, 1.0) if span > 0 else 0.0
    a, b, rest = table.rows[lower], table.rows[upper], 1 - share
    return Curve(
        a[0] * rest + b[0] * share,
        a[1] * rest + b[1] * share,
        a[2] * rest + b[2] * share,
        a[3] * rest + b[3] * share,
        a[4] * rest + b[4] * share,
        a[5] * rest + b[5] * share,
    )


@kernel
def thrust_of(curve: Curve, throttle: float) -> float:
    x = max(min(abs(throttle), 1.0) - curve.dead_band, 0.0)
    if throttle >= 0:
        return (curve.forward_a + curve.forward_b * x) * x
    return -(curve.reverse_a + curve.reverse_b * x) * x


@kernel
def throttle_for(curve: Curve, thrust: float) -> float:
    """The inverse of `thrust_of`. No thrust is the middle of the dead band."""
    if abs(thrust) < 1e-6:
        return 0.0
    a, b = (curve.forward_a, curve.forward_b) if thrust > 0 else (curve.reverse_a, curve.reverse_b)
    x = 2 * abs(thrust) / (a + math.sqrt(a * a + 4 * b * abs(thrust)))
    return math.copysign(min(x + curve.dead_band, 1.0), thrust)
