"""The parts of a log that are fitted, and those that are kept out to check the fit."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from neural_ctrl_ros.learning.experience import MARKED_SIZE, Screen, Stretch, marked
from neural_ctrl_ros.learning.streams import SPACING, Stream
from neural_ctrl_ros.learning.windows import Cycle, Windows, cut
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.models.physics import CELL, LEAD_CELLS
from neural_ctrl_ros.signals.alignment import usual_step
from neural_ctrl_ros.signals.log import Log, Series
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.drive import COMMAND_SIZE

MAX_SECONDS = 720.0  # of one log; of a longer one, the liveliest parts are taken
_CYCLES = ((20.0, 15.5), (10.0, 7.5), (5.0, 3.5))  # s in all, and s fitted; long ones bias less
_CHECKED_PARTS = 3  # that a cycle must leave, or a shorter one is tried
_LEAST_FITTED, _LEAST_CHECKED = 6, 2  # windows
_TOLERATED = 0.25  # share of the cycles in which twist and pose may disagree
_SLOWEST = 0.5  # s between samples
_PERIOD = 0.02  # s
_LEAD = LEAD_CELLS * CELL


@dataclass(frozen=True)
class Excerpts:
    log: Log
    fitted: Windows
    checked: Windows
    warnings: list[str]


class _Screened(NamedTuple):
    stretches: list[Stretch]
    faults: Counter[str]  # by the number of cycles; "" counts the clean ones
    shortened: bool


def excerpts_of(log: Log, nominal: ForwardModel) -> Excerpts:
    """Raises `InputError` with the reason, if nothing can be learned from the log."""
    commands = _acting_commands(log, nominal)
    for length, share in _CYCLES:
        cycle = Cycle(float(log.odometry.times[0]), length, share)
        screened = _screen(log, commands, nominal, cycle)
        fitted, checked = (cut(screened.stretches, nominal, cycle, held) for held in (False, True))
        if len(np.unique((checked.times - cycle.origin) // length)) >= _CHECKED_PARTS:
            break
    faults, warnings = screened.faults, []
    for fault, count in faults.items():
        if fault and count > _TOLERATED * faults.total():
            raise _refusal(log, fault.replace("set twist_frame to", "give --twist-frame"))
        if fault:
            warnings.append(f"left out {count * length:g} s in which {fault.partition(';')[0]}")
    if not screened.stretches:
        raise _refusal(log, _why_broken(log, commands))
    if len(fitted.times) < _LEAST_FITTED or len(checked.times) < _LEAST_CHECKED:
        raise _refusal(
            log,
            f"has too little motion: it moves under command for about {len(fitted.times)} s, "
            "and 10 s is the least: drive it to and fro on each axis for a minute",
        )
    if not np.ptp(fitted.inputs, axis=(0, 1)).any():
        raise _refusal(log, "its commands never change: name the ones that drove it, by --commands")
    if screened.shortened:
        warnings.append(f"only the liveliest {MAX_SECONDS / 60:g} minutes are used")
    return Excerpts(log, fitted, checked, warnings)


def is_from_autopilot(log: Log) -> bool:
    return "autopilot" in log.sources


def _acting_commands(log: Log, nominal: ForwardModel) -> Series:
    """A log from `simulate` has no `applied`: all its commands acted."""
    commands = log.applied or (None if log.name else log.commands)
    if not commands and log.commands:
        raise _refusal(log, "has no commands that acted: the vehicle was never armed or engaged")
    if not commands:
        kind = "an attitude and a thrust" if nominal.vehicle.takes_attitude else "a wrench"
        raise _refusal(log, f"has no commands: record what drove the vehicle, as {kind}")
    return commands


def _filled_in(commands: Series, first: float, end: float) -> Series:
    """An autopilot logs only samples of its commands. Holding them would pass for delay."""
    if len(near := commands.between(first - 2 * _SLOWEST, end + 2 * _SLOWEST)) < 2:
        return near
    times, values = near.times, near.values.copy()
    flips = (values[1:, 6:10] * values[:-1, 6:10]).sum(axis=1) < 0
    values[1:, 6:10] *= np.cumprod(np.where(flips, -1.0, 1.0))[:, None]
    grid = np.arange(times[0], times[-1], _PERIOD)
    return Series(grid, Series(times, values).at(grid + _PERIOD / 2)).between(first, end)


def _screen(log: Log, commands: Series, nominal: ForwardModel, cycle: Cycle) -> _Screened:
    """Cycle by cycle, the liveliest first, so that a bad moment costs only its own."""
    odometry = log.odometry
    cycles = np.unique((odometry.times[:-1] - cycle.origin) // cycle.length)
    starts = cycle.origin + cycle.length * cycles
    is_thinned = is_from_autopilot(log) and usual_step(commands.times) > SPACING
    sent_between = partial(_filled_in, commands) if is_thinned else commands.between
    screen = Screen(log.parameters.get("twist_frame") == "world")
    stretches: list[Stretch] = []
    faults: Counter[str] = Counter()
    seconds = 0.0
    for start in sorted(starts, key=lambda s: -_liveliness(odometry.between(s, s + cycle.length))):
        if seconds >= MAX_SECONDS:
            break
        first, end = start - _LEAD, start + cycle.length
        part, sent = odometry.between(first, end), sent_between(first - _SLOWEST, end)
        states, inputs = Stream(MARKED_SIZE), Stream(COMMAND_SIZE)
        states.add(part.times, marked(part.values, nominal.vehicle))
        inputs.add(sent.times, sent.values)
        found, fault = screen.stretches(states, inputs, (), -np.inf, min(end, states.last))
        stretches += found
        if found or fault:
            faults[fault] += 1
        seconds += sum(stretch.times[-1] - max(stretch.times[0], start) for stretch in found)
    stretches.sort(key=lambda stretch: stretch.times[0])
    return _Screened(stretches, faults, seconds >= MAX_SECONDS and faults.total() < len(starts))


def _liveliness(states: Series) -> float:
    return float(np.nan_to_num(states.values[:, 7:]).std(axis=0).sum()) if states else 0.0


def _why_broken(log: Log, commands: Series) -> str:
    missing = np.isnan(log.odometry.values)
    parts = {"height": [2], "attitude": [3], "position": [0, 1], "velocity": [7, 8, 9, 10, 11, 12]}
    for name, columns in parts.items():
        if missing[:, columns].all(axis=0).any():
            return f"its state has no {name}: name a whole one with --state"
    for name, series in (("state", log.odometry), ("commands", commands)):
        if (step := usual_step(series.times)) > 0.9 * _SLOWEST:
            return f"has the {name} at {1 / step:.2g} Hz: log it at 5 Hz or more"
    return "has no unbroken second with both a state and commands: check their stamps"


def _refusal(log: Log, problem: str) -> InputError:
    return InputError(f"{log.name or 'the log'}: {problem}")
