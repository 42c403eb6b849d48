"""Bringing signals with uneven stamps and gaps onto other stamps."""

import numpy as np
from numpy.typing import NDArray

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.signals.attitudes import unit
from neural_ctrl_ros.signals.log import Series

Mask = NDArray[np.bool_]
_SHORTEST_GAP = 0.5  # s
_GAP_STEPS = 5  # usual steps


def usual_step(times: Array) -> float:
    return float(np.median(np.diff(times))) if len(times) > 1 else 0.0


def longest_step(times: Array) -> float:
    """Any longer step between two samples is a gap."""
    return max(_SHORTEST_GAP, _GAP_STEPS * usual_step(times))


def covered(series: Series, times: Array, reach: float = 1.5) -> Mask:
    """Whether each time is within `reach` steps of a sample, or between two without a gap."""
    if not series:
        return np.zeros(len(times), bool)
    stamps, margin = series.times, reach * usual_step(series.times) + 1e-6
    after = np.searchsorted(stamps, times)
    earlier, later = stamps[np.maximum(after - 1, 0)], stamps[np.minimum(after, len(stamps) - 1)]
    near = np.minimum(np.abs(times - earlier), np.abs(later - times)) <= margin
    return near | ((later > earlier) & (later - earlier <= longest_step(stamps)))


def sampled(series: Series, times: Array) -> Array:
    """Interpolated; NaN in gaps and beyond the ends."""
    if np.array_equal(series.times, times):
        return series.values.copy()
    if not series:
        return np.full((len(times), series.values.shape[1]), np.nan)
    return np.where(covered(series, times)[:, None], series.at(times), np.nan)


def sampled_attitudes(quaternions: Series, times: Array) -> Array:
    """Likewise, the shorter way round whichever signs the quaternions have."""
    values = unit(quaternions.values)
    flips = np.einsum("ij,ij->i", values[1:], values[:-1]) < 0
    values[1:] *= np.cumprod(np.where(flips, -1.0, 1.0))[:, None]
    between = sampled(Series(quaternions.times, values), times)
    return between / np.linalg.norm(between, axis=1, keepdims=True)


def held(series: Series, times: Array) -> Array:
    """The last sample at each time; NaN before the first, and where it has become stale."""
    if not series:
        return sampled(series, times)
    age = times - Series(series.times, series.times[:, None]).held_at(times)[:, 0]
    fresh = (age > -1e-6) & (age < longest_step(series.times))
    return np.where(fresh[:, None], series.held_at(times), np.nan)


def columns_of(series: Series, start: int, end: int) -> Series:
    return Series(series.times, series.values[:, start:end])
