"""A log's signals on one set of stamps, as a CSV file that reads back as the same log."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from neural_ctrl_ros.logs import csv_columns as names
from neural_ctrl_ros.logs.csv_reader import MAX_LINES
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.signals.alignment import columns_of, held, sampled, sampled_attitudes
from neural_ctrl_ros.signals.attitudes import angles_of, to_body, unwrapped, wrapped
from neural_ctrl_ros.signals.log import Log, Series
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.multirotor_drive import ATTITUDE, THRUST, YAW_RATE

_BLOCK = 10_000  # rows
Group = tuple[Sequence[str], Array]  # headings, and a column for each


def stamps_for(log: Log, rate: float | None) -> Array:
    """The odometry's own, or even ones at `rate`."""
    times = log.odometry.times
    if rate is None:
        return times
    if not 0 < rate * (times[-1] - times[0]) < MAX_LINES - 2:
        raise InputError(f"--rate is {rate:g}: give one above 0, for under {MAX_LINES:,} rows")
    return times[0] + np.arange(int((times[-1] - times[0]) * rate + 1e-6) + 1) / rate


def write_csv(log: Log, path: Path, times: Array) -> None:
    """Time is that of the report's axis. A cell is empty where nothing is known."""
    groups = [(["time (s)"], (times - log.time_zero).round(6)[:, None]), *_groups(log, times)]
    partial = path.with_suffix(".partial")
    with partial.open("x", encoding="utf-8", errors="replace", newline="") as file:
        csv.writer(file, lineterminator="\n").writerow(h for own, _ in groups for h in own)
        row = ",".join(["%.12g"] * sum(len(headings) for headings, _ in groups)) + "\n"
        for start in range(0, len(times), _BLOCK):
            block = np.hstack([values[start : start + _BLOCK] for _, values in groups]) + 0.0
            file.write((row * len(block) % tuple(block.ravel().tolist())).replace("nan", ""))
    partial.replace(path)


def _groups(log: Log, times: Array) -> Iterator[Group]:
    yield from _states(log.odometry, times, "", log.parameters.get("twist_frame") == "world")
    if log.reference:
        yaw = unwrapped(log.reference.values[:, 3])
        continuous = np.column_stack([log.reference.values[:, :3], yaw])
        reference = sampled(Series(log.reference.times, continuous), times)
        reference[:, 3] = wrapped(reference[:, 3])
        yield _ours(names.REFERENCE), reference
    if log.commands:
        yield _commands(log, held(log.commands, times), "")
    if log.applied:
        applied = log.applied.held_at(times)
        applied[times < log.applied.times[0] - 1e-6] = np.nan
        yield ["acting"], np.isfinite(applied[:, :1]).astype(float)
        if "applied" in log.sources:
            yield _commands(log, applied, "applied_")
    if log.shadow:
        yield _commands(log, held(log.shadow, times), "shadow_")
    if log.truth:
        yield from _states(log.truth, times, "true_")
    for extra in log.extras:
        # A topic's name is anyone's text: without punctuation it cannot be a formula.
        title = re.sub(r"\W+", " ", extra.title).strip()
        headings = [f"{title}: {name} ({extra.unit})" for name in extra.names]
        yield headings, held(extra.series, times)


def _states(states: Series, times: Array, prefix: str, in_world: bool = False) -> Iterator[Group]:
    attitudes = sampled_attitudes(columns_of(states, 3, 7), times)
    yield _ours(names.POSITION, prefix), sampled(columns_of(states, 0, 3), times)
    yield _ours(names.QUATERNION, prefix), attitudes
    yield _ours(names.ANGLES, prefix), angles_of(attitudes)
    for group, first in ((names.VELOCITY, 7), (names.RATES, 10)):
        twist = sampled(columns_of(states, first, first + 3), times)
        yield _ours(group, prefix), to_body(attitudes, twist) if in_world else twist


def _commands(log: Log, values: Array, prefix: str) -> Group:
    if not (log.vehicle and log.vehicle.takes_attitude):
        return _ours(names.WRENCH, prefix), values[:, :6]
    columns = [values[:, THRUST], angles_of(values[:, ATTITUDE:YAW_RATE]), values[:, YAW_RATE]]
    return _ours(names.ATTITUDE_THRUST, prefix), np.column_stack(columns)


def _ours(group: Sequence[str], prefix: str = "") -> list[str]:
    return [prefix + names.heading_of(name) for name in group]
