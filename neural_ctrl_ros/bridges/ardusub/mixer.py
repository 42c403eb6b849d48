"""ArduSub's mixer in MANUAL: RC channels 1 to 6 in, each motor's throttle out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neural_ctrl_ros.maths.records import Array

NEUTRAL, SPAN = 1500, 400  # µs
PITCH, ROLL, UP, YAW, FORWARD, LATERAL = range(6)  # the channels, counted from 0


class Frame(NamedTuple):
    config: int  # FRAME_CONFIG
    factors: Array  # a row for each motor, a column for each channel
    # For each group of four motors: the mixer can only reach throttles at right angles to this.
    blind: tuple[tuple[int, ...], ...]


_HORIZONTAL = [[0, 0, 0, 1, -1, 1], [0, 0, 0, -1, -1, -1], [0, 0, 0, -1, 1, 1], [0, 0, 0, 1, 1, -1]]
_TWO = [[0, 1, -1, 0, 0, 0], [0, -1, -1, 0, 0, 0]]
_FOUR = [[-1, 1, -1, 0, 0, 0], [-1, -1, -1, 0, 0, 0], [1, 1, -1, 0, 0, 0], [1, -1, -1, 0, 0, 0]]
FRAMES = {  # by the number of thrusters
    6: Frame(1, np.array(_HORIZONTAL + _TWO, float), ((1, 1, 1, 1),)),
    8: Frame(2, np.array(_HORIZONTAL + _FOUR, float), ((1, 1, 1, 1), (1, -1, -1, 1))),
}


def mix(frame: Frame, channels: Array | Sequence[float], coupling: float = 0.0) -> Array:
    """Throttles from −1 to 1, for one set of channels or for rows of them.

    `coupling` is MOT_FV_CPLNG_K, with which the six-thruster frame caps its trailing motors.
    """
    inputs = np.clip((np.asarray(channels, float) - NEUTRAL) / SPAN, -1, 1)
    terms = inputs[..., None, :] * frame.factors
    if frame.config == 1:
        cap = np.maximum(1 - coupling * np.abs(inputs[..., UP, None]), 0)
        terms[..., FORWARD] = np.minimum(terms[..., FORWARD], cap)
        return np.clip(terms.sum(axis=-1), -1, 1)
    groups = terms.sum(axis=-1).reshape(*inputs.shape[:-1], 2, 4)
    groups /= np.maximum(np.abs(groups).max(axis=-1, keepdims=True), 1)
    return groups.reshape(*inputs.shape[:-1], 8)


def unmix(frame: Frame, throttles: Sequence[float]) -> list[int]:
    """The channels for throttles that the mixer can reach. Its columns are orthogonal."""
    inputs = np.asarray(throttles) @ frame.factors / np.maximum((frame.factors**2).sum(axis=0), 1)
    return [NEUTRAL + round(SPAN * value) for value in inputs.tolist()]
