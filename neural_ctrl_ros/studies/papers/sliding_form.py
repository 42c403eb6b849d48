"""The paper form of the neural sliding-mode law, and stand-ins for its rivals, at 1 kHz.

The plant is (2): ẋ₁ = x₂ + d₁ and ẋ₂ = A(x) + BU + d₂, on roll, pitch, yaw and altitude, with no
limit on BU. The reference, which the paper does not give, is 0.5 sin t.
"""

import math
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

import numpy as np

from neural_ctrl_ros.controllers.finite_time_observers import ESTIMATE
from neural_ctrl_ros.controllers.recurrent_network import (
    Activity,
    RecurrentNetwork,
    descend,
    outputs,
    propagate,
)
from neural_ctrl_ros.controllers.terminal_manifold import (
    Manifold,
    Observers,
    Reaching,
    SlidingChannels,
    mismatch,
    observe_channel,
    pull,
    reach,
    slide,
)
from neural_ctrl_ros.maths.kernels import compiled, kernel
from neural_ctrl_ros.maths.records import Array, Array4, Record, assign
from neural_ctrl_ros.maths.vectors import Vec3, load, over, store, times
from neural_ctrl_ros.studies.papers.euler_quadrotor import gyroscopic
from neural_ctrl_ros.support.settings import Settings, changed

STEP, DURATION = 1e-3, 20.0
PROPOSED, PLAIN, OBSERVED, SWITCHED = range(4)  # the law; the last three are first-order
_INERTIA = Vec3(3.8278e-3, 3.8278e-3, 7.6566e-3)
_DAMPING = Vec3(5.567e-4, 5.567e-4, 6.354e-4)
_MASS, _GRAVITY, _HEAVE_DAMPING = 0.486, 9.8, 6.354e-4
_RATES = (0.05, 0.05, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1)
_SLOPE, _REACHING, _LAYER = 17.0, 5.0, 0.05  # of the first-order laws
_UNBOUNDED = 1e6


class PaperGains(Settings):
    """Section 5.1."""

    manifold: Manifold = Manifold(mu1=17, mu2=15, softening=1e-3, sigma1=3.5)
    reaching: Reaching = Reaching(
        k1=5, k2=5, rate=0.1, threshold=1, cap=1e6, eta0=500, bandwidth=1e6, max_trim=1e6
    )
    observers: Observers = Observers(l1=10, l2=20, lambda0=5, lambda1=3)


class SlidingSetup(Record):
    gains: PaperGains
    law: int
    d1: float  # the amplitudes of sin 4t
    d2: float
    steps: Annotated[Array, 8]  # of the weight laws
    start_on_fast_mode: bool
    channels: SlidingChannels
    net: RecurrentNetwork
    activity: Activity
    x1: Array4
    x2: Array4
    drift: Array4  # A
    learned: Array4  # Â


class Slid(NamedTuple):
    """One column a channel. NaN from where the run diverged."""

    error: Array
    control: Array  # BU
    drift: Array
    approximation: Array  # Â
    k1: Array
    k2: Array


def run(
    d1: float,
    d2: float,
    law: int = PROPOSED,
    changes: Mapping[str, Any] = {},
    *,
    learning: float = 1.0,
    network: bool = True,
    start_on_fast_mode: bool = False,
) -> Slid:
    """`learning` multiplies the weights' rates; below zero they have the sign that is printed."""
    setup = SlidingSetup(
        law=law,
        d1=d1,
        d2=d2,
        steps=STEP * learning * network * np.array(_RATES),
        start_on_fast_mode=start_on_fast_mode,
        x1=0.5,
        x2=0.5,
    )
    assign(setup.gains, changed(PaperGains(), changes, "paper gains"))
    setup.net.channels = setup.net.units = 4
    setup.net.weights[:] = network * np.random.default_rng(0).uniform(size=setup.net.weights.shape)
    slid = Slid(*np.full((6, round(DURATION / STEP), 4), np.nan))
    compiled(_run, setup, slid)(setup, slid)
    return slid


def _run(setup: SlidingSetup, slid: Slid) -> None:
    gains, channels, h = setup.gains, setup.channels, STEP
    for k in range(len(slid.error)):
        time, rates = k * h, load(setup.x2, 0)
        damping = over(times(_DAMPING, rates), _INERTIA)
        store(setup.drift, 0, gyroscopic(_INERTIA, rates) - damping)
        setup.drift[3] = -_GRAVITY - _HEAVE_DAMPING * setup.x2[3] / _MASS
        propagate(setup.net, setup.activity, setup.x2)
        wave = math.sin(4 * (time + h / 2))
        for i in range(4):
            e, rate = 0.5 * math.sin(time) - setup.x1[i], 0.5 * math.cos(time) - setup.x2[i]
            if not abs(e) < 1e3:
                return
            if k == 0 and setup.start_on_fast_mode:
                sigma1, sigma2 = gains.manifold.sigma1, gains.manifold.sigma2
                fast = (sigma1 + math.sqrt(sigma1 * sigma1 - 4 * sigma2)) / 2
                channels.integral[i] = -e - (rate + pull(gains.manifold, e)[0]) / fast
            setup.learned[i] += h * outputs(setup.activity)[i]
            model = setup.drift[i] if setup.law == PLAIN else setup.learned[i]
            u = _feedback(setup, i, e, rate) - 0.5 * math.sin(time) - model
            slid.error[k, i], slid.control[k, i] = e, u
            slid.drift[k, i], slid.approximation[k, i] = setup.drift[i], setup.learned[i]
            slid.k1[k, i] = gains.reaching.k1 + channels.gains[i, 0]
            slid.k2[k, i] = gains.reaching.k2 + channels.gains[i, 1]

            # The step, and what differences of x₁ and x₂ over it will show the observers.
            acceleration = setup.drift[i] + u + setup.d2 * wave
            setup.x1[i] += h * (setup.x2[i] + h * acceleration / 2 + setup.d1 * wave)
            setup.x2[i] += h * acceleration
            y1, y2 = setup.d1 * wave, acceleration - model - u
            if setup.law == PROPOSED:
                reach(gains.reaching, channels, i, y2, h)
            if setup.law != PLAIN:
                observe_channel(gains.observers, channels, i, y1, y2, h)
        descend(setup.net, setup.activity, channels.surface, setup.steps, _UNBOUNDED)


@kernel
def _feedback(setup: SlidingSetup, i: int, e: float, measured_rate: float) -> float:
    channels = setup.channels
    if setup.law == PROPOSED:
        return slide(setup.gains.manifold, channels, i, e, measured_rate, STEP)
    rate = measured_rate - mismatch(channels, i, STEP)
    channels.surface[i] = s = rate + _SLOPE * e
    switch = math.copysign(1.0, s) if setup.law == SWITCHED else math.tanh(s / _LAYER)
    observed = channels.mismatch_rate[i] + channels.matched[i, ESTIMATE]
    return float(_SLOPE * rate + _REACHING * (s + switch) - observed)
