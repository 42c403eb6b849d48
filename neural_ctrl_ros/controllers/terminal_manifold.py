"""The third-order integral terminal manifold and its reaching law, for both forms of the law.

On each channel, with ė corrected by d̂₁ and q(e) = e (e² + δ²)^((α₁ − 1)/2) for sig(e)^α₁:

    χ = e + ∫(μ₁e + μ₂q)        S = χ̈ + ς₁χ̇ + ς₂χ                                  (5)
    u = (μ₁ + μ₂q′) ė + ς₁χ̇ + ς₂χ − v₁¹ − d̂₂ + I                                  (26)
    dI/dt = K₁S + K₂ sig(S)^α₂ + Δ̂        dΔ̂/dt = η₀S                             (27)
    dKᵢ/dt = ±rate, as |S| is above or below σ, between a floor and a cap           (7)

Under this control S equals −I less what the second observer misses, and is computed so.
"""

import math
from typing import Annotated

from neural_ctrl_ros.controllers.finite_time_observers import (
    ESTIMATE,
    observe_matched,
    observe_mismatched,
)
from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.maths.vectors import clip, fill
from neural_ctrl_ros.support.settings import Settings, parameter

_FLOORS = (0.12, 0.012)  # of K₁ and K₂, over their first values, as in the paper


class Manifold(Settings):
    mu1: float = parameter(0.6, "linear gain, μ₁", "1/s", (0, 100), tune=(0.1, 4))
    mu2: float = parameter(0.25, "terminal gain, μ₂", "", (0, 100), tune=(0.02, 2))
    alpha1: float = parameter(0.6, "terminal exponent, α₁", "", (0.1, 1))
    softening: float = parameter(0.05, "error below which q is linear, δ", "m", (1e-6, 10))
    sigma1: float = parameter(2.0, "ς₁", "1/s", (0.01, 100), tune=(0.5, 8))
    sigma2: float = parameter(0.2, "ς₂", "1/s²", (0, 100))


class Reaching(Settings):
    k1: float = parameter(1.0, "first value of K₁", "1/s", (0, 100), tune=(0.1, 8))
    k2: float = parameter(0.3, "first value of K₂", "", (0, 100), tune=(0.02, 3))
    alpha2: float = parameter(0.6, "exponent, α₂", "", (0.1, 1))
    rate: float = parameter(0.01, "at which K₁ and K₂ adapt", "1/s", (0, 10))
    threshold: float = parameter(0.3, "|S| above which they grow, σ", "m/s²", (0, 100))
    cap: float = parameter(1.3, "their largest, over their first", "", (1, 1e6))
    eta0: float = parameter(0.0, "rate of Δ̂, η₀", "1/s²", (0, 1e4))
    bandwidth: float = parameter(30.0, "of the low-pass on S", "rad/s", (0.1, 1e6), tune=(3, 60))
    max_trim: float = parameter(15.0, "bound on I, Δ̂ and d̂₂", "m/s²", (0, 1e6))


class Observers(Settings):
    l1: float = parameter(0.0, "bound on the second derivative of d₁; 0 is off", "m/s³", (0, 1e4))
    l2: float = parameter(
        1.0, "bound on the rate of d₂; 0 is off", "m/s³", (0, 1e4), tune=(0.1, 10)
    )
    lambda0: float = parameter(1.5, "λ₀ of the second observer", "", (0.1, 100), tune=(0.5, 8))
    lambda1: float = parameter(1.1, "its λ₁", "", (0.1, 100))


class SlidingChannels(Record):
    mismatched: Annotated[Array, 4, 3]  # the first observer's state
    mismatch_rate: Array4  # v₁¹
    matched: Annotated[Array, 4, 3]
    integral: Array4  # in χ
    surface: Array4  # S
    reach: Array4  # I
    bound: Array4  # Δ̂
    gains: Annotated[Array, 4, 2]  # K₁ and K₂, less their first values


@kernel
def restart_channel(channels: SlidingChannels, i: int, integral: float, disturbance: float) -> None:
    for row in (channels.mismatched[i], channels.matched[i]):
        fill(row, 0.0)
    fill(channels.gains[i], 0.0)
    channels.mismatch_rate[i] = channels.surface[i] = channels.reach[i] = channels.bound[i] = 0.0
    channels.integral[i], channels.matched[i, ESTIMATE] = integral, disturbance


@kernel
def pull(gains: Manifold, e: float) -> tuple[float, float]:
    """μ₁e + μ₂q(e), and its slope."""
    size = e * e + gains.softening**2
    terminal = gains.mu2 * size ** ((gains.alpha1 - 1) / 2)
    slope = gains.mu1 + terminal * (1 + (gains.alpha1 - 1) * e * e / size)
    return (gains.mu1 + terminal) * e, slope


@kernel
def observe_channel(
    gains: Observers, channels: SlidingChannels, i: int, y1: float, y2: float, h: float
) -> None:
    """Step both observers. The first has the paper's λ of 10, 10 and 1."""
    if gains.l1 > 0:
        k0 = 10 * gains.l1 ** (1 / 3)
        k1 = 10 * math.sqrt(gains.l1 * k0)
        rate = observe_mismatched(channels.mismatched[i], y1, k0, k1, gains.l1, h)
        channels.mismatch_rate[i] = rate
    else:
        channels.mismatched[i, ESTIMATE] = channels.mismatch_rate[i] = 0.0
    if gains.l2 > 0:
        k0, k1 = gains.lambda0 * math.sqrt(gains.l2), gains.lambda1 * gains.l2
        observe_matched(channels.matched[i], y2, k0, k1, h)


@kernel
def reach(gains: Reaching, channels: SlidingChannels, i: int, y2: float, h: float) -> None:
    """Step S, I, Δ̂ and the adaptive gains. Call it before `observe_channel`."""
    K, estimate = channels.gains[i], clip(channels.matched[i, ESTIMATE], gains.max_trim)
    raw = estimate - y2 - channels.reach[i]
    S = channels.surface[i] + blend(gains.bandwidth, h) * (raw - channels.surface[i])
    change = math.copysign(gains.rate * h, abs(S) - gains.threshold)
    first = (gains.k1, gains.k2)
    for j in range(2):
        K[j] = min(max(K[j] + change, first[j] * (_FLOORS[j] - 1)), first[j] * (gains.cap - 1))
    push = (gains.k1 + K[0]) * S + (gains.k2 + K[1]) * math.copysign(abs(S) ** gains.alpha2, S)
    channels.bound[i] = clip(channels.bound[i] + h * gains.eta0 * S, gains.max_trim)
    channels.reach[i] = clip(channels.reach[i] + h * (push + channels.bound[i]), gains.max_trim)
    channels.surface[i], channels.matched[i, ESTIMATE] = S, estimate


@kernel
def mismatch(channels: SlidingChannels, i: int, h: float) -> float:
    """d̂₁ now; the observer's is half a step old."""
    return float(channels.mismatched[i, ESTIMATE] + h / 2 * channels.mismatch_rate[i])


@kernel
def rejected(channels: SlidingChannels, i: int) -> float:
    """d̂₂ − I: the whole estimate of the matched disturbance."""
    return float(channels.matched[i, ESTIMATE] - channels.reach[i])


@kernel
def slide(
    gains: Manifold, channels: SlidingChannels, i: int, e: float, measured_rate: float, h: float
) -> float:
    """Integrate χ over `h`, and return u."""
    rate = measured_rate - mismatch(channels, i, h)
    value, slope = pull(gains, e)
    channels.integral[i] += h * value
    chi = e + channels.integral[i]
    equivalent = slope * rate + gains.sigma1 * (rate + value) + gains.sigma2 * chi
    return float(equivalent - channels.mismatch_rate[i] - rejected(channels, i))
