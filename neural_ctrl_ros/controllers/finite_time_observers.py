"""The two finite-time disturbance observers, (3) of the neural sliding-mode paper.

For ẋ₁ = x₂ + d₁ and ẋ₂ = model + d₂, each is given y, the step's mean of what its equation leaves
unexplained. With o its state less the measured one, and sig(o)^α = |o|^α sgn o:

    first   ȯ = z₁ − y − k₀ sig(o)^⅔    ż₁ = z₂ − k₁ sig(o)^⅓    ż₂ = −k₂ sgn o      d̂₁ = z₁
    second  ȯ = z₁ − y − k₀ sig(o)^½    ż₁ = −k₁ sgn o                               d̂₂ = z₁

Both are solved by backward Euler; by forward Euler they chatter.
"""

import math

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.vectors import clip

ESTIMATE = 1  # in a state (o, z₁, z₂)
_NEWTON_STEPS = 8


@kernel
def observe_mismatched(z: Array, y: float, k0: float, k1: float, k2: float, h: float) -> float:
    """Step the first observer, and return the rate of d̂₁: the paper's v₁¹."""
    miss = z[0] + h * (z[1] - y) + h * h * z[2]
    a, b, c = h * k0, h * h * k1, abs(miss) - h**3 * k2
    sign, root = clip(miss / (h**3 * k2), 1.0), 0.0
    if c > 0:  # of ρ³ + aρ² + bρ = c, from above, where Newton's method is monotonic
        root = min(c ** (1 / 3), math.sqrt(c / a), c / b)
        for _ in range(_NEWTON_STEPS):
            root -= (((root + a) * root + b) * root - c) / ((3 * root + 2 * a) * root + b)
    z[2] -= h * k2 * sign
    rate = z[2] - k1 * root * sign
    z[0], z[1] = sign * root**3, z[1] + h * rate
    return float(rate)


@kernel
def observe_matched(z: Array, y: float, k0: float, k1: float, h: float) -> None:
    miss = z[0] + h * (z[1] - y)
    sign, a = clip(miss / (h * h * k1), 1.0), h * k0 / 2
    root = math.sqrt(a * a + max(abs(miss) - h * h * k1, 0.0)) - a
    z[0], z[1] = sign * root * root, z[1] - h * k1 * sign
