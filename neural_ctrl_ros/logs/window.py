"""The part of a log between two times."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from neural_ctrl_ros.signals.log import Log, Series
from neural_ctrl_ros.support.errors import InputError


def cut_to_window(log: Log, start: float | None, end: float | None, path: Path) -> Log:
    """Times are on the report's axis, which keeps its zero. Earlier events stay."""
    if start is None and end is None:
        return log
    zero = log.time_zero
    start, end = -math.inf if start is None else start, math.inf if end is None else end
    first, last = zero + start, zero + end

    def cut(series: Series) -> Series:
        return series.between(first, last)

    if not start < end or len(cut(log.odometry)) < 2 or len(cut(log.states)) < 2:
        raise InputError(
            f"{path}: has no two states from {start:g} to {end:g} s: give --start before --end, "
            f"within its {log.states.times[-1] - zero:.1f} s"
        )
    applied = log.applied
    if applied:  # the one before the window still acts in it
        before = max(int(np.searchsorted(applied.times, first, "right")) - 1, 0)
        applied = applied.between(applied.times[before], last)
    arrivals = log.arrivals
    if arrivals is not None:
        arrivals = arrivals[(arrivals[:, 0] >= first) & (arrivals[:, 0] <= last)]
    extras = [replace(extra, series=cut(extra.series)) for extra in log.extras]
    return replace(
        log,
        odometry=cut(log.odometry),
        commands=cut(log.commands),
        reference=cut(log.reference),
        truth=log.truth and cut(log.truth),
        shadow=(log.shadow and cut(log.shadow)) or None,
        applied=applied or None,
        arrivals=arrivals,
        extras=[extra for extra in extras if extra.series],
        events=[event for event in log.events if not event.time > last],
        learned=[entry for entry in log.learned if first <= entry[0] <= last],
        rounds=[entry for entry in log.rounds if first <= entry["time"] <= last],
        origin=zero,
    )
