"""Windows of one horizon each, for the fit and for the check.

The last part of every cycle of stamps is held out for good, so no fit ever sees it.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from neural_ctrl_ros.learning.dead_reckoning import reckoned
from neural_ctrl_ros.learning.experience import Experience, Stretch
from neural_ctrl_ros.learning.streams import SPACING, TOLERANCE
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.models.physics import CELL, CELLS, LEAD_CELLS, Physics
from neural_ctrl_ros.models.update import HORIZON
from neural_ctrl_ros.vehicles.drive import COMMAND_SIZE
from neural_ctrl_ros.vehicles.marine import MarineVehicle
from neural_ctrl_ros.vehicles.motion import STATE_SIZE

_FIT_STRIDE, _CHECK_STRIDE = 0.79, 0.15  # s
_SETTLING = 0.3  # s of known commands before a window
_SHORTEST = 0.8 * HORIZON  # a window ends at a sample, and a slow sensor has none at the horizon
_LEAST_SPEED = 0.05  # m/s
_LEAD = LEAD_CELLS * CELL
_SAMPLES = math.floor(HORIZON / SPACING) + 1


class Cycle(NamedTuple):
    """Counted from the stamp `origin`. The first `fitted` seconds of each are for the fit."""

    origin: float
    length: float = 5.0
    fitted: float = 3.5


class Windows(NamedTuple):
    times: Array  # of each start
    starts: Array  # states
    inputs: Array  # [window, cell, actuator]: means, from a lead before the start
    offsets: Array  # [window, sample]: time from the start; -1 after the last sample
    twists: Array  # [window, sample, 6], as measured
    measured: Array  # [window, 6]: 1, or 0 for surge and sway where no sensor gives them

    def chosen(self, mask: ArrayLike) -> "Windows":
        return Windows(*(np.ascontiguousarray(part[np.asarray(mask, bool)]) for part in self))

    def at_end(self, values: Array) -> Array:
        """Of `values[window, sample]`, those of each window's last sample."""
        return values[np.arange(len(values)), self.offsets.argmax(axis=1)]


def joined(parts: Sequence[Windows]) -> Windows:
    return Windows(*map(np.concatenate, zip(*parts, strict=True)))


def cut(experience: Experience, nominal: ForwardModel, cycle: Cycle, held_out: bool) -> Windows:
    """The windows with motion, in one part of each cycle."""
    physics, vehicle = nominal.physics, nominal.vehicle
    found = [(s, list(_spans(s, cycle, held_out, physics.least_rate))) for s in experience]
    count = sum(len(spans) for _, spans in found)
    actuators = physics.inputs(np.zeros((1, COMMAND_SIZE))).shape[1]
    windows = Windows(
        np.zeros(count),
        np.zeros((count, STATE_SIZE)),
        np.zeros((count, CELLS, actuators)),
        np.full((count, _SAMPLES), -1.0),
        np.zeros((count, _SAMPLES, 6)),
        np.ones((count, 6)),
    )
    row = 0
    for stretch, spans in found:
        firsts = [first for first, _ in spans]
        rows = slice(row, row + len(spans))
        windows.inputs[rows] = _mean_inputs(stretch, physics, firsts)
        for first, end in spans:
            windows.times[row], windows.starts[row] = stretch.times[first], stretch.states[first]
            windows.offsets[row, : end - first] = stretch.times[first:end] - stretch.times[first]
            windows.twists[row, : end - first] = stretch.states[first:end, 7:]
            row += 1
        if spans and stretch.blind and isinstance(vehicle, MarineVehicle):
            windows.starts[rows, 7:9] = reckoned(stretch, vehicle)[firsts]
            windows.measured[rows, :2] = 0.0
    return windows


def _spans(
    stretch: Stretch, cycle: Cycle, held_out: bool, least_rate: float
) -> Iterator[tuple[int, int]]:
    times = stretch.times
    number, phase = np.divmod(times - cycle.origin - 10 * TOLERANCE, cycle.length)
    block = 2 * number + (phase >= cycle.fitted)
    ends = np.searchsorted(times, times + HORIZON + TOLERANCE)
    possible = (
        (block % 2 == held_out)
        & (block[ends - 1] == block)
        & (times[ends - 1] - times >= _SHORTEST)
        & (times >= times[0] + _SETTLING)
        & (times + HORIZON <= times[-1] + TOLERANCE)
    )
    earliest = -math.inf
    for first in np.flatnonzero(possible).tolist():
        if times[first] >= earliest:
            earliest = times[first] + (_CHECK_STRIDE if held_out else _FIT_STRIDE)
            if _has_motion(stretch.states[first : ends[first], 7:], least_rate):
                yield first, ends[first]


def _has_motion(twists: Array, least_rate: float) -> bool:
    """The product of neighbouring samples keeps motion, and drops white noise."""
    power = (twists[1:] * twists[:-1]).sum(axis=0) / (len(twists) - 1)
    return bool(power[:3].sum() > _LEAST_SPEED**2 or power[3:].sum() > least_rate**2)


def _mean_inputs(stretch: Stretch, physics: Physics, firsts: list[int]) -> Array:
    """From the integral of the held commands. Before the stretch, its first is assumed."""
    origin, inputs = stretch.times[0], physics.inputs(stretch.sent.values)
    knots = np.append(stretch.sent.times, stretch.times[-1] + HORIZON) - origin
    knots[0] -= _LEAD
    areas = np.cumsum(inputs * np.diff(knots)[:, None], axis=0)
    edges = (stretch.times[firsts] - origin)[:, None] + np.arange(CELLS + 1) * CELL - _LEAD
    integrals = [np.interp(edges, knots, np.append(0.0, area)) for area in areas.T]
    return np.diff(np.stack(integrals, axis=-1), axis=1) / CELL
