"""What windows say about the parameters, once the noise and the disturbance are allowed for.

A window's nuisances are the error of its first state and a disturbance that is a parabola in
time. The controller has begun to answer that disturbance when the window starts, and the answer
must not be taken for a property of the vehicle. So a Kalman filter carries mean and slope from
each window to the next, as a Matérn 3/2 process whose size is measured from the windows.
"""

import math
from dataclasses import dataclass

import numpy as np

from neural_ctrl_ros.learning.belief import Belief
from neural_ctrl_ros.learning.prediction import BEND, NUISANCES, PUSH
from neural_ctrl_ros.learning.windows import Windows
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.update import HORIZON

_LEAST_NOISE, _USUAL_NOISE = 0.002, 0.01  # m/s or rad/s
_DISTURBANCE_TIME = 0.7  # s
_BENDING = 1.5  # 1/s; the spread of a disturbance's bend over that of its slope
_UNKNOWN = 2.0  # times its size: the spread of a disturbance that no window has measured
_OUTLIER = 2.0  # a window whose squared error is more times the median's counts for less
_EVIDENCE = 0.25  # windows overlap, and their errors are not white


@dataclass(frozen=True)
class Evidence:
    """Each window's normal equations about `point`."""

    point: Array
    curvature: Array
    slope: Array

    def added_to(self, prior: Belief, count: int | None = None) -> Belief:
        """The belief after the first `count` windows, or all."""
        precision = np.linalg.inv(prior.covariance)
        covariance = np.linalg.inv(precision + self.curvature[:count].sum(axis=0))
        pull = self.slope[:count].sum(axis=0) + precision @ (prior.mean - self.point)
        return Belief(self.point + covariance @ pull, (covariance + covariance.T) / 2)

    def likeliest_jump(self, prior: Belief, sizes: Array) -> tuple[float, int, int]:
        """Twice its log likelihood ratio, the first window after it, and which parameter jumped."""
        belief = self.added_to(prior)
        left = self.slope - self.curvature @ (belief.mean - self.point)
        pull, curvature = (np.cumsum(x[::-1], axis=0)[::-1] for x in (left, self.curvature))
        unshared = np.einsum("wii->wi", curvature - curvature @ belief.covariance @ curvature)
        gained = 1 + sizes**2 * np.maximum(unshared, 0)
        ratios = (sizes * pull) ** 2 / gained - np.log(gained)
        window, parameter = np.unravel_index(ratios.argmax(), ratios.shape)
        return float(ratios.max()), int(window), int(parameter)


def fit_nuisances(misses: Array, nuisances: Array) -> Array:
    """Each window's own, with little regard to their spreads."""
    gram = nuisances @ nuisances.transpose(0, 2, 1) + _USUAL_NOISE**2 * np.eye(NUISANCES)
    return np.asarray(np.linalg.solve(gram, nuisances @ misses[:, :, None])[:, :, 0], float)


def weigh(point: Array, columns: Array, windows: Windows, least_disturbance: float) -> Evidence:
    """`columns[window]` holds the misses, then their derivatives by nuisance and by parameter."""
    own = slice(1, 1 + NUISANCES)
    noise, disturbance, trust = _sizes(columns[:, 0], columns[:, own], windows)
    columns = columns / noise
    grams = columns @ columns.transpose(0, 2, 1)
    rest = np.r_[0, own.stop : grams.shape[1]]
    normal = _filtered(
        grams[:, own, own],
        grams[:, own][:, :, rest],
        grams[:, rest][:, :, rest],
        np.hypot(disturbance, least_disturbance),
        np.diff(windows.times, prepend=-math.inf),
    )
    normal *= trust[:, None, None]
    return Evidence(point, normal[:, 1:, 1:], normal[:, 1:, 0])


def _filtered(own: Array, shared: Array, rest: Array, size: Array, gaps: Array) -> Array:
    """Eliminate the nuisances. Their expected values are linear in the other columns."""
    steady = np.diag(np.concatenate([size[0], size[0] / _DISTURBANCE_TIME]) ** 2)
    precision, expected = np.eye(NUISANCES), np.zeros(shared.shape[1:])
    precision[BEND:PUSH, BEND:PUSH] /= (_BENDING * size[1]) ** 2
    covariance, normal = np.eye(NUISANCES), np.empty_like(rest)
    for w, carry in enumerate(_transitions(np.minimum(gaps, HORIZON))):
        expected[:PUSH] = 0.0
        if gaps[w] > 1.2 * HORIZON:
            expected[PUSH:], spread = 0.0, steady * _UNKNOWN**2
        else:
            expected[PUSH:] = carry @ expected[PUSH:]
            spread = steady + carry @ (covariance[PUSH:, PUSH:] - steady) @ carry.T
        precision[PUSH:, PUSH:] = np.linalg.inv(spread)
        covariance = np.linalg.inv(own[w] + precision)
        held = precision @ expected
        pull = shared[w] + held
        before, expected = expected.T @ held, covariance @ pull
        normal[w] = rest[w] + before - pull.T @ expected
    return normal


def _transitions(gaps: Array) -> Array:
    """Of the disturbance and its slope on six axes, over each gap."""
    x = gaps / _DISTURBANCE_TIME
    one_axis = np.array([[1 + x, gaps], [-x / _DISTURBANCE_TIME, 1 - x]]) * np.exp(-x)
    return np.kron(one_axis.transpose(2, 0, 1), np.eye(6))


def _sizes(misses: Array, nuisances: Array, windows: Windows) -> tuple[Array, Array, Array]:
    """The noise of each value in a window, the disturbance by axis, and each window's trust."""
    fitted = fit_nuisances(misses, nuisances)
    left = (misses - (fitted[:, None] @ nuisances)[:, 0]).reshape(windows.twists.shape)
    freedom = np.maximum((windows.offsets >= 0).sum(axis=1) - NUISANCES / 6, 1)
    variances = (left**2).sum(axis=1) / freedom[:, None] + _LEAST_NOISE**2
    usual = np.median(variances, axis=0)
    trust = _EVIDENCE / np.maximum((variances / usual).mean(axis=1) / _OUTLIER, 1)
    disturbance = np.sqrt(fitted[:, PUSH:].var(axis=0).reshape(2, 6))
    return np.tile(np.sqrt(usual), windows.offsets.shape[1]), disturbance, trust
