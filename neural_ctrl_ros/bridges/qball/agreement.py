"""Whether the QBall's own angles and rates are those that motion capture sees.

The MATLAB function applies the same signs to what it reports and to what it is told, so angles
that agree prove the direction of the commands too.
"""

import math
from collections import deque
from statistics import median

import numpy as np

from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.bridges.qball.protocol import StateFrame
from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.rotations import wrap
from neural_ctrl_ros.signals.attitudes import angles_of

_NAMES = ("roll", "pitch", "yaw", "roll rate", "pitch rate", "yaw rate")
_BIAS_BANDWIDTH = 0.2  # rad/s
_REVERSE = ("reverse it in the MATLAB function's SIGNS", "reverse it before the function's rates")
_SPAN = 0.5  # s; long against the difference in delay
_CLEAR_TURN = 0.15  # rad in a span
_LEAST_TURNS, _KEPT_TURNS = 3, 7
_LEVEL, _APART = 0.1, 0.3  # rad between the two tilts: for engaging, and in flight
_APART_TIME = 0.2  # s


class Agreement:
    def __init__(self) -> None:
        self._ratios = [deque[float](maxlen=_KEPT_TURNS) for _ in _NAMES]
        self._mark: tuple[float, Array, Array] | None = None
        self._own, self._seen, self._time = np.zeros(6), np.zeros(6), -math.inf
        self.gyro_bias = np.zeros(3)
        self._difference = 0.0
        self._close_at = -math.inf
        self.apart = False

    def compare(self, time: float, state: Array, frame: StateFrame) -> None:
        """The two need not share a north. Rates are compared by their integrals."""
        dt, self._time = time - self._time, time
        if 0 < dt < _SPAN:
            self._own[3:] += np.multiply(frame.rates, dt)
            self._seen[3:] += state[10:] * dt
            excess = frame.rates - state[10:] - self.gyro_bias
            self.gyro_bias += excess * blend(_BIAS_BANDWIDTH, dt)
        own, seen = self._own, self._seen
        own[:3], seen[:3] = (frame.roll, frame.pitch, frame.yaw), angles_of(state[None, 3:7])[0]
        self._difference = math.dist(own[:2], seen[:2])
        if self._difference < _APART:
            self._close_at = time
        self.apart = time - self._close_at > _APART_TIME
        if self._mark and 0 <= time - self._mark[0] < _SPAN:
            return
        if self._mark and time - self._mark[0] < 2 * _SPAN:
            for axis, ratios in enumerate(self._ratios):
                if abs(turn := wrap(seen[axis] - self._mark[2][axis])) > _CLEAR_TURN:
                    ratios.append(wrap(own[axis] - self._mark[1][axis]) / turn)
        self._mark = (time, own.copy(), seen.copy())

    def checks(self, confirmed: bool) -> list[Check]:
        level = self._difference < _LEVEL
        tilt = f"its own tilt is {math.degrees(self._difference):.1f}° from motion capture's"
        fix = "" if level else ": define the rigid body with the vehicle level, and check the axes"
        return [self._check_axes(confirmed), Check("tilt", level, tilt + fix)]

    def _check_axes(self, confirmed: bool) -> Check:
        ratios = {
            name: median(ratios)
            for name, ratios in zip(_NAMES, self._ratios, strict=True)
            if len(ratios) >= _LEAST_TURNS
        }
        for name, ratio in ratios.items():
            if not 0.5 < ratio < 1.5:
                fix = (
                    _REVERSE[name.endswith("rate")]
                    if -1.5 < ratio < -0.5
                    else "set mocap.nose, and check the order and unit of the function's inputs"
                )
                return Check("axes", False, f"its {name} is {ratio:.1f} times what is seen: {fix}")
        if not (unseen := [name for name in _NAMES if name not in ratios]):
            return Check("axes", True, "they agree: axes_confirmed:=true skips this from now on")
        if confirmed:
            return Check("axes", True, "confirmed earlier")
        fix = "with the motors off, rock the vehicle by hand, 20° each way, a few times"
        return Check("axes", False, f"not seen yet in {', '.join(unseen)}: {fix}")
