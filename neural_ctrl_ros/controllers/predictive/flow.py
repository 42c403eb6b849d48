"""Waves, turbulence or gusts along one axis, as a process that can be predicted.

White noise drives (s² + 2 ζ ω s + ω²)(s + β). The state is the flow and two derivatives.
"""

from typing import Annotated

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Record
from neural_ctrl_ros.maths.vectors import Vec3

Matrix3 = Annotated[Array, 3, 3]
_HALVINGS = 4


class Spectrum(Record):
    deviation: float  # of the horizontal flow, m/s
    frequency: float  # ω
    damping: float  # ζ
    cut_off: float  # β
    vertical: float  # the vertical deviation over the horizontal


class Transition(Record):
    span: float
    matrix: Matrix3
    half: Matrix3  # over half the span


@kernel
def coefficients(spectrum: Spectrum) -> tuple[float, float, float]:
    """Of s³ + c₂ s² + c₁ s + c₀, from c₀ up."""
    w, beta = spectrum.frequency, spectrum.cut_off
    twice = 2 * spectrum.damping * w
    return w * w * beta, w * w + twice * beta, twice + beta


@kernel
def noise_intensity(spectrum: Spectrum) -> float:
    c0, c1, c2 = coefficients(spectrum)
    return spectrum.deviation**2 * 2 * c0 * (c1 * c2 - c0) / c2


@kernel
def set_span(transition: Transition, spectrum: Spectrum, span: float) -> None:
    """The matrix exponential, by a short series and squaring."""
    if abs(span - transition.span) < 1e-6:
        return
    transition.span = span
    c0, c1, c2 = coefficients(spectrum)
    m, half, h = transition.matrix, transition.half, span / 2**_HALVINGS
    for j in range(3):
        x0, x1, x2 = 1.0 * (j == 0), 1.0 * (j == 1), 1.0 * (j == 2)
        m[0, j], m[1, j], m[2, j] = x0, x1, x2
        for order in range(1, 5):
            x0, x1, x2 = x1 * h / order, x2 * h / order, -(c0 * x0 + c1 * x1 + c2 * x2) * h / order
            m[0, j] += x0
            m[1, j] += x1
            m[2, j] += x2
    for _ in range(_HALVINGS):
        for i in range(9):
            half[i // 3, i % 3] = m[i // 3, i % 3]
        for i in range(3):
            for j in range(3):
                m[i, j] = (
                    half[i, 0] * half[0, j] + half[i, 1] * half[1, j] + half[i, 2] * half[2, j]
                )


@kernel
def carry(matrix: Array, x: Array, first: int) -> None:
    """Apply a transition to the three numbers of `x` from `first` on."""
    a, b, c = x[first], x[first + 1], x[first + 2]
    for i in range(3):
        x[first + i] = matrix[i, 0] * a + matrix[i, 1] * b + matrix[i, 2] * c


@kernel
def flow_of(x: Array, first: int) -> tuple[Vec3, Vec3]:
    """The flow and its rate, from the three axes' states that start at `first`."""
    return (
        Vec3(x[first], x[first + 3], x[first + 6]),
        Vec3(x[first + 1], x[first + 4], x[first + 7]),
    )
