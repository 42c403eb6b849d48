"""Whether the twist explains the change of pose, in the frame that the controller takes it in.

The imaginary world's own screen is the judge, so what passes here is what it will learn from.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.checks.odometry import Heard, Needs
from neural_ctrl_ros.learning.experience import Screen
from neural_ctrl_ros.learning.streams import Stream
from neural_ctrl_ros.signals.attitudes import is_unit, to_body, turns_between
from neural_ctrl_ros.signals.log import Series
from neural_ctrl_ros.vehicles.motion import STATE_SIZE

_WINDOW, _MOST_WINDOWS = 15.0, 40  # s; a longer log is sampled evenly
_TOLERATED = 0.25  # share of the windows that tell: a real estimator has its bad moments
_SPAN = 0.25  # s over which rates are compared with the change of attitude
_TURNING = 0.1  # rad/s, RMS


def check_twist(heard: Heard, needs: Needs) -> Check:
    if not heard.has_twist:
        return Check("twist", True, "not tested: there are only poses", True)
    frame = needs.settings.twist_frame
    screens = Screen(frame == "world"), Screen(frame != "world")
    faults: Counter[str] = Counter()
    confirmed = 0
    for window in _windows(heard.states, needs):
        fault, otherwise = (_disagreement(screen, window) for screen in screens)
        if fault := fault or _wrong_rates(window, frame == "world"):
            faults[fault] += 1
        elif otherwise:
            confirmed += 1
    if faults.total() > _TOLERATED * (faults.total() + confirmed):
        return Check("twist", False, faults.most_common(1)[0][0], True)
    if confirmed:
        return Check("twist", True, f"it agrees with the pose, in the {frame} frame", True)
    detail = "not tested: to tell its frame, move the vehicle while it heads away from east"
    return Check("twist", True, detail, True)


def _windows(states: Series, needs: Needs) -> Iterator[Series]:
    first, last = states.times[[0, -1]]
    count = int(min(np.ceil((last - first) / _WINDOW), _MOST_WINDOWS))
    for start in np.linspace(first, max(last - _WINDOW, first), count):
        window = states.between(start, start + _WINDOW)
        values = window.values.copy()
        if not needs.horizontal or np.isnan(values[:, :2]).all():
            values[:, [0, 1, 7, 8]] = 0.0
        usable = np.logical_and(np.isfinite(values).all(axis=1), is_unit(values[:, 3:7]))
        if usable.sum() > 2:
            yield Series(window.times[usable], values[usable])


def _disagreement(screen: Screen, window: Series) -> str:
    states, commands = Stream(STATE_SIZE), Stream(1)
    states.add(window.times, window.values)
    commands.add(window.times, np.zeros((len(window), 1)))
    return screen.stretches(states, commands, (), *window.times[[0, -1]])[1]


def _wrong_rates(window: Series, in_world: bool) -> str:
    """The screen looks at heading alone, but a multirotor is also flown on its other two rates."""
    times, rates = window.times, window.values[:, 10:]
    ends = np.searchsorted(times, times + _SPAN)
    starts = np.flatnonzero(times[np.minimum(ends, len(times) - 1)] - times < 2 * _SPAN)
    starts = starts[ends[starts] < len(times)]
    if not len(starts):
        return ""
    ends = ends[starts]
    attitudes = window.values[:, 3:7]
    rates = to_body(attitudes, rates) if in_world else rates
    steps = turns_between(attitudes[:-1], attitudes[1:])
    told = (rates[1:] + rates[:-1]) / 2 * np.diff(times)[:, None]
    totals = np.cumsum(np.vstack([np.zeros(6), np.hstack([steps, told])]), axis=0)
    seen, told = np.hsplit(totals[ends] - totals[starts], 2)
    # Regressed on the attitude, since vibration in the rates would bias the other way round.
    power, fit = (seen**2).mean(axis=0), (seen * told).mean(axis=0)
    for axis, name in enumerate("xyz"):
        if (
            power[axis] > (_TURNING * _SPAN) ** 2
            and not 0.5 < (ratio := fit[axis] / power[axis]) < 2
        ):
            fix = "reverse its sign" if ratio < -0.5 else "give it in rad/s, about that axis"
            return f"twist and pose disagree; the rate about {name} is not the attitude's: {fix}"
    return ""
