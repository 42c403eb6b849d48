"""A Kalman filter from window to window, which takes the nuisances out of each one's errors.

In closed loop the commands answer earlier noise and disturbances. A fit is unbiased only if its
errors cannot be foreseen from that past. So the filter carries the twist and the disturbance, a
Matérn 3/2 process, into the next window, and finds the disturbance's likeliest size.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neural_ctrl_ros.learning.prediction import BEND, NUISANCES, PUSH
from neural_ctrl_ros.learning.streams import TOLERANCE
from neural_ctrl_ros.learning.windows import Windows
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.update import HORIZON

OWN = slice(1, 1 + NUISANCES)  # their place among a window's columns, after the misses
_DISTURBANCE_TIME = 1.0  # s
_BENDING = 1.5  # 1/s; the spread of a disturbance's bend over that of its slope
_UNKNOWN = 2.0  # times the variance, for a disturbance that no window has measured
_SLACK = 0.15  # of the noise: what a carried twist may be off by, since a parabola is smooth
_WIDEST = 1.7  # times the scatter of the disturbance
_SIZINGS = 2  # passes that adjust the disturbance's size


class _Pass(NamedTuple):
    normal: Array  # [window]: the normal equations of the other columns
    excess: Array  # by axis: the disturbance's variance that was seen, over that expected


class NuisanceFilter:
    """`columns[window]` are in units of the noise: the misses, then their derivatives."""

    def __init__(self, columns: Array, windows: Windows) -> None:
        count, axes = len(columns), np.arange(6)
        self._gaps = np.diff(windows.times, prepend=-math.inf)
        self._carries = _transitions(np.minimum(self._gaps, HORIZON))
        # Where windows overlap, the later one has the samples; the first of them is the joint.
        samples = columns.reshape(count, columns.shape[1], -1, 6)
        shared = windows.offsets > np.diff(windows.times, append=math.inf)[:, None] - TOLERANCE
        self._joints = samples[np.arange(count), :, shared.argmax(axis=1)].transpose(0, 2, 1)
        self._starts = samples[:, 1 + axes, 0, axes]  # zero on an axis that is not measured
        self._joined = np.roll(shared.any(axis=1), 1)[:, None] & (self._starts != 0)
        once = (samples * ~shared[:, None, :, None]).reshape(columns.shape)
        self._grams = once @ once.transpose(0, 2, 1)

    def likeliest_size(self, size: Array, least: float, trust: Array) -> Array:
        """Of the disturbance on each axis, in spreads, from its scatter about its mean.

        A steady force must not pass for a large disturbance, or the fit would never explain it.
        """
        most = np.hypot(_WIDEST * size, least)
        for _ in range(_SIZINGS):
            size = np.maximum(size, least)
            size = size * np.sqrt(self._run(size, trust, np.r_[0]).excess)
        return np.clip(size, least, most)

    def eliminated(self, size: Array, trust: Array) -> Array:
        """Each window's normal equations, on the misses and the parameters."""
        rest = np.r_[0, OWN.stop : self._grams.shape[1]]
        return self._run(size, trust, rest).normal * trust[:, None, None]

    def _run(self, size: Array, trust: Array, rest: NDArray[np.intp]) -> _Pass:
        """The nuisances' expected values are linear in the columns `rest`."""
        grams, slope = self._grams, size / _DISTURBANCE_TIME
        own, shared, normal = grams[:, OWN, OWN], grams[:, OWN, rest], grams[:, rest][:, :, rest]
        fresh = np.diag(np.concatenate([np.ones(BEND), _BENDING * slope, size, slope]) ** 2)
        steady = fresh[PUSH:, PUSH:]
        expected, covariance = np.zeros(shared.shape[1:]), fresh
        seen, due = np.full((2, NUISANCES), 1e-3)
        for w, carry in enumerate(self._carries):
            step, news = np.zeros_like(fresh), fresh.copy()
            prior = np.zeros_like(expected)
            if follows := self._gaps[w] < 1.2 * HORIZON:
                step[PUSH:, PUSH:] = carry
                news[PUSH:, PUSH:] -= carry @ steady @ carry.T
                axes = np.flatnonzero(self._joined[w])
                joint = self._joints[w - 1, axes] / self._starts[w, axes, None]
                step[axes], prior[axes] = joint[:, OWN], -joint[:, rest]
                news[axes, axes] = (_SLACK / self._starts[w, axes]) ** 2
            else:
                news[PUSH:, PUSH:] *= _UNKNOWN
            prior += step @ expected
            precision = np.linalg.inv(news + step @ covariance @ step.T)
            covariance = np.linalg.inv(own[w] + precision)
            held = precision @ prior
            pull = shared[w] + held
            expected = covariance @ pull
            normal[w] += prior.T @ held - pull.T @ expected
            if follows:  # the two sides of the likelihood's derivative by the size
                weights = trust[w] * np.diag(news)
                seen += weights * (precision @ (expected[:, 0] - prior[:, 0])) ** 2
                due += weights * np.diag(precision - precision @ covariance @ precision)
        seen, due = (total[BEND:].reshape(3, 6).sum(axis=0) for total in (seen, due))
        return _Pass(normal, seen / due)


def _transitions(gaps: Array) -> Array:
    """Of the disturbance and its slope on six axes, over each gap."""
    x = gaps / _DISTURBANCE_TIME
    one_axis = np.array([[1 + x, gaps], [-x / _DISTURBANCE_TIME, 1 - x]]) * np.exp(-x)
    return np.kron(one_axis.transpose(2, 0, 1), np.eye(6))
