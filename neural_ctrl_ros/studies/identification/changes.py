"""Whether the vehicle changed during a log, so that no one model fits it."""

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.studies.identification.excerpts import Excerpts

_LEAST_SIDE = 12  # windows
_STEP = 2.5  # between the mean errors before and after, over the spread within each
_LEAST_STEP = 0.05  # m/s or rad/s


def changes_in(excerpts: Excerpts, predictions: Array) -> list[str]:
    """A step in the errors of free runs through the fitted windows, on any axis."""
    windows = excerpts.fitted
    errors = windows.at_end(predictions - windows.twists)
    splits = range(_LEAST_SIDE, len(errors) - _LEAST_SIDE)
    scores = [_step(errors[:split], errors[split:]) for split in splits]
    if not max(scores, default=0.0) > _STEP:
        return []
    time = windows.times[splits[int(np.argmax(scores))]] - excerpts.log.time_zero
    return [
        f"the vehicle or the flow seems to change at about {time:.0f} s, and the model is a blend "
        "of before and after: take one side with --start or --end"
    ]


def _step(before: Array, after: Array) -> float:
    step = np.abs(after.mean(axis=0) - before.mean(axis=0))
    within = np.concatenate([side - side.mean(axis=0) for side in (before, after)]).std(axis=0)
    return float((step * (step > _LEAST_STEP) / (within + 1e-9)).max())
