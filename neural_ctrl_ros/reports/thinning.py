"""Fewer points for a plot, with the same outline."""

import numpy as np
from numpy.typing import NDArray

from neural_ctrl_ros.maths.records import Array

SHORTEST_GAP = 1.0  # s


def peak_rows(values: Array, limit: int) -> NDArray[np.intp]:
    """At most `limit` rows: both ends, and each column's lowest and highest in each stretch."""
    count = len(values)
    if count <= limit:
        return np.arange(count)
    columns = values.reshape(count, -1).T
    length = -(-count // max((limit - 2) // (2 * len(columns)), 1))
    starts = np.arange(0, count, length)
    kept = [np.array([0, count - 1])]
    for column in columns:
        padded = np.pad(column, (0, len(starts) * length - count), "edge").reshape(-1, length)
        missing = np.isnan(padded)
        kept.append(starts + np.where(missing, np.inf, padded).argmin(axis=1))
        kept.append(starts + np.where(missing, -np.inf, padded).argmax(axis=1))
    return np.unique(np.concatenate(kept))


def thinned(times: Array, values: Array, limit: int) -> tuple[Array, Array]:
    """About `limit` points of a signal, with a NaN in each long gap so that no line crosses it."""
    steps = np.diff(times)
    usual = np.median(steps) if len(steps) else 0.0
    gaps = np.flatnonzero(steps > max(SHORTEST_GAP, 10 * usual))[: limit // 30]
    rows = np.unique(np.concatenate([peak_rows(values, limit), gaps, gaps + 1]))
    breaks = np.searchsorted(rows, gaps + 1)
    return np.insert(times[rows], breaks, times[gaps]), np.insert(values[rows], breaks, np.nan)
