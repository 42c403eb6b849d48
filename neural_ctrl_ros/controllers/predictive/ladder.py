"""Feedback comes in rungs of rising bandwidth. A higher one is on probation when it is new."""

from typing import Annotated

import numpy as np

from neural_ctrl_ros.controllers.interface import Situation
from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Record

RUNGS = 12
LOWEST, RATIO = 1.6, 1.25  # rad/s
BANDWIDTHS = LOWEST * RATIO ** np.arange(RUNGS)
_SMOOTHING = (0.05, 0.3)  # s: the range of τ
_PROBATION, _BAN = 5.0, 20.0  # s
_WORSE, _NEGLIGIBLE = 2.5, 0.01  # times the error before; m
_SHAKING = 0.55  # m/s² in a step: four times what the budget for jitter allows
_MOST_PER_STEP = 0.65  # bandwidth times the odometry's period


class Ladder(Record):
    gains: Annotated[Array, RUNGS, 4, 6]
    wanted: int  # by the imaginary world
    rung: int
    previous: int
    period: float  # of the odometry
    unmeasured: float
    usual: float  # mean squared error, over seconds
    recent: float  # over a fraction of one
    shaking: float  # mean squared change of the command, over its limit
    before: float  # `usual` when the probation began
    probation: float  # s left
    ban: float  # s until it may climb again
    rollbacks: int


@kernel
def restart_ladder(ladder: Ladder) -> None:
    ladder.rung = ladder.previous = ladder.wanted
    ladder.shaking = ladder.unmeasured = ladder.period = ladder.usual = ladder.recent = (
        ladder.probation
    ) = ladder.ban = 0.0


@kernel
def climb(ladder: Ladder, error: float, change: float, now: Situation) -> int:
    """The rung to use now, given the error and the last `change` of the command.

    A new rung is given up if the real error rises, and any rung if the command shakes.
    """
    dt, driving = now.dt, now.driving
    ladder.unmeasured += dt
    if now.measured:
        interval = min(ladder.unmeasured, 2 * ladder.period + 0.02)  # a gap is no slower sensor
        ladder.period, ladder.unmeasured = ladder.period + 0.2 * (interval - ladder.period), 0.0
    ladder.usual += blend(0.4, dt) * (error * error - ladder.usual)
    ladder.recent += blend(3.0, dt) * (error * error - ladder.recent)
    ladder.probation, ladder.ban = ladder.probation - dt * driving, ladder.ban - dt
    shaking = min(change / (_SHAKING * max(dt / 0.04, 1.0)), 2.0)  # one step is not a shake
    ladder.shaking += blend(1.0, dt) * (shaking * shaking * driving - ladder.shaking)
    worse = ladder.probation > 0 and ladder.recent > _WORSE**2 * ladder.before + _NEGLIGIBLE**2
    if worse or ladder.shaking > 1:
        ladder.rung = ladder.previous if worse else max(ladder.rung - 2, 2)
        ladder.probation, ladder.ban, ladder.shaking = 0.0, _BAN, 0.0
        ladder.rollbacks += 1
    elif ladder.wanted < ladder.rung:
        ladder.rung, ladder.probation = ladder.wanted, 0.0
    elif ladder.wanted > ladder.rung and ladder.ban <= 0:
        ladder.previous, ladder.rung = ladder.rung, ladder.wanted
        ladder.before, ladder.probation = ladder.usual, _PROBATION
    return min(ladder.rung, highest_rung(ladder.period))


@kernel
def highest_rung(period: float) -> int:
    """That odometry of this period can carry."""
    rung = RUNGS - 1
    while rung > 0 and LOWEST * RATIO**rung * period > _MOST_PER_STEP:
        rung -= 1
    return rung


def optimal_gains(lags: Array, bandwidths: Array, gentleness: float) -> Array:
    """Linear-quadratic gains for ε̈ = u / A(s), one row for each bandwidth ω.

    The cost is ω⁴ ε² + u² + τ² u̇², with τ = gentleness / ω². The closed loop is the stable
    factor of s⁴ A(s) A(−s) (1 − τ² s²) + ω⁴, and dividing it by s² A(s) leaves the command's
    own filter as the quotient and the state feedback as the remainder.

    A row is five gains and the pole.
    """
    plant = np.trim_zeros(np.array([0.0, 0.0, 1.0, *lags]), "b")  # all from the lowest power up
    mirrored = plant * (-1.0) ** np.arange(len(plant))
    squared = np.convolve(plant, mirrored)[::2]
    tau = np.clip(gentleness / bandwidths[:, None] ** 2, *_SMOOTHING)
    even = np.append(squared, 0.0) - tau**2 * np.append(0.0, squared)  # in powers of s²
    even[:, 0] += bandwidths**4
    order = len(plant)
    companions = np.tile(np.eye(order, k=-1), (len(bandwidths), 1, 1))
    companions[:, :, -1] = -even[:, :-1] / even[:, -1:]
    closed = np.zeros((len(bandwidths), order + 1), complex)
    closed[:, 0] = 1.0
    for speed in np.sqrt(np.linalg.eigvals(companions).astype(complex)).T:
        closed = np.roll(closed, 1, axis=1) + closed * speed[:, None]
    remainder = closed.real[:, :-1] - np.append(0.0, plant[:-1]) / plant[-1]
    pole = remainder[:, -1]
    gains = np.zeros((len(bandwidths), 6))
    gains[:, : order - 1] = remainder[:, :-1] * (plant[-1] / pole)[:, None] - plant[:-1]
    gains[:, 5] = pole
    return gains
