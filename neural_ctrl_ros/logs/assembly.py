"""States, references and commands, out of the pieces that logs keep them in."""

from collections.abc import Callable
from typing import Any

import numpy as np

from neural_ctrl_ros.bridges.frames import swap_attitude, swap_body, swap_state, swap_world
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.signals.alignment import Mask, covered, longest_step, usual_step
from neural_ctrl_ros.signals.attitudes import to_body, turns_between, unit, wrapped
from neural_ctrl_ros.signals.log import Series
from neural_ctrl_ros.vehicles.drive import COMMAND_SIZE
from neural_ctrl_ros.vehicles.multirotor_drive import ATTITUDE, THRUST, YAW_RATE

WORLD_FRAME_WARNING = "the velocity fits the world frame, not the body's: give --twist-frame world"
_SLOWEST_STREAM = 0.5  # s between the samples of a reference; a slower one is a series of steps


def swapped(swap: Callable[[Any], Any], rows: Array) -> Array:
    """One of the swaps of `bridges.frames`, on each row."""
    return np.column_stack(swap(rows.T))


def states_from_ned(states: Series) -> Series:
    return Series(states.times, swapped(swap_state, states.values))


def reference_from_ned(reference: Series) -> Series:
    position, heading = swapped(swap_world, reference.values[:, :3]), reference.values[:, 3]
    return Series(reference.times, np.column_stack([position, wrapped(np.pi / 2 - heading)]))


def wrenches_from_frd(wrenches: Array) -> Array:
    return np.hstack([swapped(swap_body, wrenches[:, :3]), swapped(swap_body, wrenches[:, 3:6])])


def attitudes_from_ned(quaternions: Array) -> Array:
    return swapped(swap_attitude, quaternions)


def body_velocities(attitudes: Array, in_world: Array) -> Array:
    """Where only the vertical velocity is known, so is only the heave."""
    blind = np.isnan(in_world[:, :2]).any(axis=1)
    known = in_world.copy()
    known[blind, :2] = 0
    in_body = to_body(attitudes, known)
    in_body[blind, :2] = np.nan
    return in_body


def differentiated_velocities(times: Array, positions: Array, attitudes: Array) -> Array:
    """In the body frame."""
    return body_velocities(attitudes, _slopes(times, np.diff(positions, axis=0)))


def fits_the_world_frame(velocities: Array, differences: Array, attitudes: Array) -> bool:
    """Whether velocities that should be in the body frame fit the pose far better otherwise."""
    errors = np.hstack([velocities - differences, to_body(attitudes, velocities) - differences])
    errors = errors[np.isfinite(errors).all(axis=1)] ** 2
    return len(errors) > 0 and errors[:, :3].mean() > 3 * errors[:, 3:].mean() + 0.01**2


def differentiated_rates(times: Array, attitudes: Array) -> Array:
    return _slopes(times, turns_between(unit(attitudes[:-1]), attitudes[1:]))


def _slopes(times: Array, changes: Array) -> Array:
    """Over the steps before and after each sample, but never across a gap."""
    steps = np.diff(times)[:, None]
    whole = (steps <= longest_step(times)) & np.isfinite(changes)
    padded = (np.pad(np.where(whole, part, 0.0), ((1, 1), (0, 0))) for part in (changes, steps))
    change, span = (part[1:] + part[:-1] for part in padded)
    return change / np.where(span > 0, span, np.nan)


def reference_along(reference: Series, states: Series) -> Series:
    """Only where there is a state to compare. One that is sent seldom holds until the next."""
    if len(reference) == 1 or usual_step(reference.times) > _SLOWEST_STREAM:
        times = states.times[states.times >= reference.times[0]]
        return Series(times, reference.held_at(times))
    kept = covered(states, reference.times) & np.isfinite(reference.values).any(axis=1)
    return Series(reference.times[kept], reference.values[kept])


def wrench_commands(times: Array, wrenches: Array) -> Series:
    return Series(times, np.pad(wrenches, ((0, 0), (0, COMMAND_SIZE - 6))))


def attitude_commands(times: Array, thrusts: Array, attitudes: Array, yaw_rates: Array) -> Series:
    values = np.zeros((len(times), COMMAND_SIZE))
    values[:, THRUST], values[:, ATTITUDE:YAW_RATE] = thrusts, attitudes
    values[:, YAW_RATE] = yaw_rates
    return Series(times, values)


def switch(times: Any, on: Any) -> Series:
    """A condition that holds its value until its next sample, and its first one before that."""
    return Series(np.asarray(times, float), np.asarray(on, float).reshape(-1, 1))


def is_on(conditions: list[Series], times: Array) -> Mask:
    """Whether all hold. One without samples is taken to."""
    held = [condition.held_at(times)[:, 0] > 0 for condition in conditions if condition]
    return np.all([np.ones(len(times), bool), *held], axis=0)


def while_acting(commands: Series, conditions: list[Series]) -> Series | None:
    """`commands` while the conditions hold and they keep coming, with a row of NaN at each end."""
    if len(commands) < 2:
        return None
    stamps, patience = commands.times, longest_step(commands.times)
    lapses = stamps[:-1][np.diff(stamps) > patience + 1e-3] + patience
    changes = [c.times[1:][np.diff(c.values[:, 0]) != 0] for c in conditions if c]
    added = np.concatenate([lapses, *changes])
    added = added[(added > stamps[0]) & (added < stamps[-1] + patience)]
    times = np.union1d(stamps, added)
    age = times - stamps[np.searchsorted(stamps, times, "right") - 1]
    on = is_on(conditions, times) & (age < patience - 1e-6)
    if on.all() and not len(added):
        return commands
    kept = on | np.append(False, on[:-1])
    values = commands.held_at(times[kept])
    values[~on[kept]] = np.nan
    return Series(times[kept], values) if on.any() else None
