"""What windows say about the parameters, once the noise and the disturbance are allowed for.

A window's nuisances are the error of its first state and a disturbance that is a parabola in
time. The controller has begun to answer that disturbance when the window starts, and the answer
must not be taken for a property of the vehicle; `nuisances` sees to that.
"""

from dataclasses import dataclass

import numpy as np

from neural_ctrl_ros.learning.belief import Belief
from neural_ctrl_ros.learning.nuisances import OWN, NuisanceFilter
from neural_ctrl_ros.learning.prediction import NUISANCES, PUSH, SLOPE
from neural_ctrl_ros.learning.windows import Windows
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.physics import DELAY

_LEAST_NOISE, _USUAL_NOISE = 0.002, 0.01  # m/s or rad/s
_OUTLIER = 2.0  # a window whose squared error is more times the median's counts for less
_EVIDENCE = 0.25  # the errors of a real vehicle are not white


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


def weigh(
    point: Array, columns: Array, windows: Windows, least_disturbance: float, margin: float = 1.0
) -> Evidence:
    """`columns[window]` holds the misses, then their derivatives by nuisance and by parameter.

    The disturbance's likeliest size gives the best predictions and the right delay, but what is
    left of the answer to it makes the inertia read high and the lag short. With data to spare, a
    `margin` on that size mends those. It would make the delay read short, so that does not get it.
    """
    noise, disturbance, trust = _sizes(columns[:, 0], columns[:, OWN], windows)
    nuisances = NuisanceFilter(columns / noise, windows)
    size = nuisances.likeliest_size(disturbance, least_disturbance, trust)

    def at(size: Array) -> Evidence:
        normal = nuisances.eliminated(size, trust)
        return Evidence(point, normal[:, 1:, 1:], normal[:, 1:, 0])

    likeliest = at(size)
    if margin == 1:
        return likeliest
    wide, prior = at(margin * size), Belief(np.zeros(len(point)), np.eye(len(point)))
    shortfall = (likeliest.added_to(prior).mean - wide.added_to(prior).mean)[DELAY]
    return Evidence(point, wide.curvature, wide.slope + shortfall * wide.curvature[:, DELAY])


def _sizes(misses: Array, nuisances: Array, windows: Windows) -> tuple[Array, Array, Array]:
    """The noise of each value in a window, the disturbance by axis, and each window's trust."""
    fitted, measured = fit_nuisances(misses, nuisances), windows.measured > 0
    left = (misses - (fitted[:, None] @ nuisances)[:, 0]).reshape(windows.twists.shape)
    freedom = np.maximum((windows.offsets >= 0).sum(axis=1) - NUISANCES / 6, 1)
    variances = (left**2).sum(axis=1) / freedom[:, None] + _LEAST_NOISE**2
    counted = measured | ~measured.any(axis=0)
    usual = np.nanmedian(np.where(counted, variances, np.nan), axis=0)
    trust = _EVIDENCE / np.maximum((variances / usual).mean(axis=1, where=measured) / _OUTLIER, 1)
    disturbance = fitted[:, PUSH:SLOPE].std(axis=0, where=counted)
    return np.tile(np.sqrt(usual), windows.offsets.shape[1]), disturbance, trust
