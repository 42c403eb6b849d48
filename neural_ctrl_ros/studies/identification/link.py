"""The part of the delay that a fit cannot see.

A controller's delay runs from the odometry's stamp to the actuators. Commands that were logged at
the autopilot, and maybe those that a driver echoes, are stamped after they passed the link.
"""

from dataclasses import replace

import numpy as np

from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.models.physics import MAX_DELAY
from neural_ctrl_ros.signals.log import Log
from neural_ctrl_ros.studies.identification.excerpts import is_from_autopilot

_SHIFTS = np.arange(0.0, 0.3, 0.005)  # s
_LEAST_LINK = 0.02  # s; an echo that is stamped as its command seems up to a step late
_LEAST_SAMPLES, _MOST_SAMPLES = 100, 20_000
_ECHO = 0.3  # share of the commands' variance that an echo of them may leave unexplained


def with_link(model: ForwardModel, nominal: ForwardModel, log: Log) -> tuple[ForwardModel, str]:
    """The model with the whole delay, as a controller needs it, and a remark on that."""
    if not (is_from_autopilot(log) or "applied" in log.sources):
        return model, ""
    found, deviations = model.values["delay"], model.deviations
    link = _echo_delay(log)
    if link is not None and link >= _LEAST_LINK:
        delay, remark = min(found + link, MAX_DELAY), f"with the link's {1000 * link:.0f} ms added"
    elif link is None and found < nominal.values["delay"]:
        delay, remark = nominal.values["delay"], "as it was, since this log does not show the link"
        deviations = deviations | {"delay": nominal.deviations["delay"]}
    else:
        return model, ""
    whole = replace(model, values=model.values | {"delay": delay}, deviations=deviations)
    return whole, (
        f"the delay that was found counts from the autopilot, not from the controller: "
        f"the files have {1000 * delay:.0f} ms, {remark}"
    )


def _echo_delay(log: Log) -> float | None:
    """By how much what was applied trails our controller's commands; None if it is not those."""
    if not (log.controller and log.applied and log.commands):
        return None
    times, applied = log.applied.times, log.applied.values
    driven = log.commands.held_at(times).any(axis=1) & np.isfinite(applied).all(axis=1)
    rows = np.flatnonzero(driven)[-_MOST_SAMPLES:]
    if len(rows) < _LEAST_SAMPLES:
        return None
    misses = [(applied[rows] - log.commands.at(times[rows] - s)).var(axis=0).sum() for s in _SHIFTS]
    is_echo = min(misses) < _ECHO * applied[rows].var(axis=0).sum()
    return float(_SHIFTS[np.argmin(misses)]) if is_echo else None
