"""Cutting recent samples into the stretches that may be learned from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neural_ctrl_ros.learning.streams import TOLERANCE, Stream
from neural_ctrl_ros.maths.kernels import compiled
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.safety.screening import is_usable, read_motion, surprise
from neural_ctrl_ros.safety.supervisor import Limits
from neural_ctrl_ros.signals.log import Series
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.marine import MarineVehicle
from neural_ctrl_ros.vehicles.motion import STATE_SIZE, YAW, on_axes, store_motion
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_MAX_GAP = 0.5 + TOLERANCE  # s
_SHORTEST = 1.0  # s
_SPAN, _CHUNK = 1.0, 5.0  # s; twist is compared with pose over spans, and judged by the chunk
_HORIZONTAL = [0, 1, 7, 8]  # x, y, surge and sway
_UNPLACED, _BLIND, MARKED_SIZE = STATE_SIZE, STATE_SIZE + 1, STATE_SIZE + 2


@dataclass(frozen=True)
class Stretch:
    """Data without a gap, a jump, a bad sample or a restart. Twist is in the body frame."""

    times: Array
    states: Array
    commands: Array  # the command values in force from each of `times`
    sent: Series  # the commands at their own stamps, each held until the next
    blind: bool = False  # surge and sway were not measured; they read 0, as the loop reads them


Experience = Sequence[Stretch]
Span = tuple[float, float]  # from one stamp to another


def marked(states: Array, vehicle: Vehicle) -> Array:
    """States for a stream: two more columns say whether x and y, and their rates, are missing.

    A vehicle without a DVL sends NaN for them, or else exactly zero for all four.
    """
    states = np.asarray(states, float)
    if states.size and (states.ndim != 2 or states.shape[1] != STATE_SIZE):
        raise InputError(f"states of shape {states.shape}: give {STATE_SIZE} values a stamp")
    rows = np.pad(states.reshape(-1, STATE_SIZE), ((0, 0), (0, 2)))
    if isinstance(vehicle, MarineVehicle):
        values = rows[:, _HORIZONTAL]
        missing = np.isnan(values).reshape(-1, 2, 2).any(axis=2)
        missing |= ~np.nan_to_num(values).any(axis=1, keepdims=True)
        rows[:, _HORIZONTAL] = np.where(missing.repeat(2, axis=1), 0.0, values)
        rows[:, _UNPLACED:] = missing
    return rows


class Screen:
    def __init__(self, twist_in_world: bool) -> None:
        self.twist_in_world = twist_in_world
        self._limits = Limits()
        table = np.zeros((1, STATE_SIZE))
        self._measure = compiled(_measure, np.zeros(1), table, True, table, table, table)

    def stretches(
        self, states: Stream, commands: Stream, breaks: Sequence[Span], start: float, end: float
    ) -> tuple[list[Stretch], str]:
        """The stretches between two stamps; or none, and what is wrong with the odometry."""
        times, raw, means = states.between(start, end)
        sent, silences = _held_commands(commands, start, end)
        if len(times) < 2 or not len(sent):
            return [], ""
        clean, velocities, surprises = self._read(times, raw, self.twist_in_world)
        whole = (
            (np.diff(times) <= _MAX_GAP)
            & np.isfinite(means[1:, 0])
            & ~np.diff(raw[:, _UNPLACED:], axis=0).any(axis=1)
            & (np.linalg.norm(surprises[1:, :3], axis=1) <= self._limits.max_jump)
            & (np.abs(surprises[1:, YAW]) <= self._limits.max_heading_jump)
        )
        for since, until in [*silences, *breaks]:
            first, last = np.searchsorted(times, (since - TOLERANCE, until - TOLERANCE))
            whole[max(first - 1, 0) : last] = False
        pieces = np.split(np.arange(len(times)), np.flatnonzero(~whole) + 1)
        pieces = [rows for rows in pieces if times[rows[-1]] - times[rows[0]] >= _SHORTEST]
        otherwise = self._read(times, raw, not self.twist_in_world)[2]
        for rows in pieces:
            if fault := self._disagreement(
                *(x[rows] for x in (times, velocities, surprises, otherwise))
            ):
                return [], fault
        return [
            _stretch(times[rows], clean[rows], sent, raw[rows[0], _BLIND:].any()) for rows in pieces
        ], ""

    def _read(self, times: Array, raw: Array, in_world: bool) -> tuple[Array, Array, Array]:
        states = np.ascontiguousarray(raw[:, :STATE_SIZE])
        clean = np.full(states.shape, np.nan)
        velocities, surprises = np.full((2, len(times), 4), np.nan)
        self._measure(times, states, in_world, clean, velocities, surprises)
        surprises[raw[:, _UNPLACED:].any(axis=1), :2] = 0.0
        clean[raw[:, _BLIND:].any(axis=1), 7:9] = 0.0
        return clean, velocities, surprises

    def _disagreement(self, times: Array, velocities: Array, steps: Array, otherwise: Array) -> str:
        """Noise in the pose cancels over a span, while a wrong twist adds up."""
        ends = np.searchsorted(times, times + _SPAN - TOLERANCE)
        starts = np.flatnonzero(ends < len(times))
        chunks = (
            np.minimum(times[starts] - times[0], max(times[-1] - times[0] - _CHUNK, 0)) // _CHUNK
        )

        def power(squares: Array) -> Array:
            """By chunk: of translation, and of heading."""
            parts = (squares[:, :3].sum(axis=1), squares[:, YAW])
            count = np.maximum(np.bincount(chunks.astype(int)), 1)
            return np.array([np.bincount(chunks.astype(int), part) / count for part in parts])

        def drift(values: Array) -> Array:
            total = np.vstack([np.zeros(4), np.cumsum(values[1:], axis=0)])
            return power((total[ends[starts]] - total[starts]) ** 2)

        wrong, noise = drift(steps), power(steps[starts + 1] ** 2)
        if (wrong[0] > 3 * drift(otherwise)[0] + noise[0] + 0.01**2).any():
            frame = "body" if self.twist_in_world else "world"
            fix = f"so set twist_frame to {frame}"
            return f"twist and pose disagree; the twist fits the {frame} frame, {fix}"
        if (wrong > 0.25 * power((velocities[starts] * _SPAN) ** 2) + 4 * noise + 0.1**2).any():
            return "twist and pose disagree; check the odometry's frames, signs and units"
        return ""


def _held_commands(commands: Stream, start: float, end: float) -> tuple[Series, list[Span]]:
    """The commands, and the intervals in which none was in force."""
    times, values, means = commands.between(start, end)
    held, until = np.vstack([means[1:], values[-1:]]), np.append(times[1:], end)[: len(times)]
    lost = (until - times > _MAX_GAP) | np.isnan(held[:, 0])
    silences = [(-np.inf, times.min(initial=np.inf)), *zip(times[lost], until[lost], strict=True)]
    return Series(times, held), silences


def _stretch(times: Array, states: Array, sent: Series, blind: np.bool_) -> Stretch:
    first, last = np.searchsorted(sent.times, times[[0, -1]] + TOLERANCE)
    own = Series(sent.times[first - 1 : last], sent.values[first - 1 : last])
    return Stretch(times, states, own.held_at(times), own, bool(blind))


def _measure(
    times: Array, raw: Array, in_world: bool, clean: Array, velocities: Array, surprises: Array
) -> None:
    """Fill the rows of usable states. A surprise needs the row before to be usable too."""
    before, pose = np.zeros(4), np.zeros(4)
    for i in range(len(times)):
        if is_usable(raw[i]):
            motion = read_motion(raw[i], in_world)
            store_motion(clean[i], motion)
            on_axes(motion, pose, velocities[i])
            if i > 0:
                dt = times[i] - times[i - 1]
                surprise(before, velocities[i - 1], pose, velocities[i], dt, surprises[i])
            before, pose = pose, before
