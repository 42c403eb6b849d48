"""Poses from a motion-capture system: screened, turned to east-north-up, and differentiated.

A system that loses its markers repeats the last pose, or fits the rigid body the wrong way round
and stays there. So a pose is refused if it equals the last one, and an impossible step is refused
for as long as the poses go on from where it ended, up to `settle_time`.
"""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.rotations import (
    Quat,
    compose,
    from_yaw,
    normalised,
    tilt_of,
    to_rotation_vector,
    unrotate,
)
from neural_ctrl_ros.maths.vectors import ZERO, Vec3, norm
from neural_ctrl_ros.support.settings import Settings, parameter

_FARTHEST = 1e4  # m
_UNIT_TOLERANCE = 0.02
_STEP_MARGIN, _TURN_MARGIN = 0.1, 0.25  # m and rad: for noise, and for stamps that come in bursts
_LARGEST_TURN = 1.3  # rad, however long the gap: a square of markers fits again at 90°
_FILTER_GAP = 0.5  # s without a pose, after which the old velocity says nothing


class MotionCaptureSettings(Settings):
    up: Literal["z", "y"] = parameter(
        "z", "the axis that points up in the poses; with y, north is along -z"
    )
    nose: float = parameter(
        0.0, "from the rigid body's x axis to the nose, anticlockwise", "rad", (-6.3, 6.3)
    )
    max_speed: float = parameter(10.0, "a faster change of position is a jump", "m/s", (0.1, 100))
    max_rate: float = parameter(12.0, "a faster turn is a flip", "rad/s", (0.1, 100))
    max_tilt: float = parameter(1.4, "a steeper pose is a flip", "rad", (0.1, 3.2))
    settle_time: float = parameter(
        2.0, "how long a jumped or flipped pose must last to be believed", "s", (0.5, 3600)
    )
    refuse_frozen: bool = parameter(
        True, "refuse a pose that equals the last one; turn off for a simulator without noise"
    )
    bandwidth: float = parameter(
        40.0, "of velocity and rates, where the bridge derives them from poses", "rad/s", (1, 500)
    )


class _Sample(NamedTuple):
    stamp: float
    position: Vec3
    attitude: Quat


class MotionCapture:
    """`problem` says why the last pose was refused, and is empty if it was accepted.

    `resets` counts the accepted poses that did not follow from the one before.
    """

    def __init__(self, settings: MotionCaptureSettings) -> None:
        self.settings = settings
        self.problem = "no pose has come from motion capture"
        self.resets = 0
        self._received: _Sample | None = None
        self._accepted: _Sample | None = None
        self._doubt = ""  # the impossible step that the received poses go on from
        self._doubted_since = 0.0

    def accept(
        self, stamp: float, position: Iterable[float], quaternion_wxyz: Iterable[float]
    ) -> Array | None:
        """Position in east-north-up, then attitude (w, x, y, z) of forward-left-up; or None."""
        place = Vec3(*map(float, position))
        w, x, y, z = map(float, quaternion_wxyz)
        length = math.hypot(w, x, y, z)
        if not (math.isfinite(stamp + length) and norm(place) < _FARTHEST):
            self.problem = "the motion-capture pose is not finite"
            return None
        if abs(length - 1) > _UNIT_TOLERANCE:
            self.problem = f"the motion-capture quaternion is non-unit: its length is {length:.3g}"
            return None
        axis = Vec3(x, y, z)
        if self.settings.up == "y":
            place, axis = _z_up(place), _z_up(axis)
        attitude = compose(normalised(Quat(w, axis)), from_yaw(self.settings.nose))
        sample = _Sample(stamp, place, attitude)
        self.problem = self._judge(sample)
        if self.problem:
            return None
        self._accepted = sample
        return np.array([*place, attitude.w, *attitude.v])

    def _judge(self, sample: _Sample) -> str:
        settings, before = self.settings, self._received
        if before and sample.stamp == before.stamp:
            return "motion capture sent a repeated stamp"
        self._received = sample
        if before and settings.refuse_frozen and sample[1:] == before[1:]:
            return "the motion-capture pose is frozen: are the markers hidden?"
        tilt = tilt_of(sample.attitude)
        if tilt > settings.max_tilt:
            return (
                f"the motion-capture pose is flipped: tilted by {math.degrees(tilt):.0f}°, "
                f"taking {settings.up} as up"
            )
        if before is None or self._accepted is None:
            return ""
        caught_up = before.stamp < self._accepted.stamp < sample.stamp
        if self._doubt and not caught_up and not self._impossible(before, sample):
            if sample.stamp - self._doubted_since < settings.settle_time:
                return self._doubt
        elif sample.stamp - self._accepted.stamp < settings.settle_time or self._doubt:
            self._doubt = self._impossible(self._accepted, sample)
            self._doubted_since = sample.stamp
            return self._doubt
        self._doubt = ""
        self.resets += 1
        return ""

    def _impossible(self, before: _Sample, after: _Sample) -> str:
        dt = after.stamp - before.stamp
        if dt <= 0:
            return f"motion capture's time went back by {-dt:.3g} s"
        turn = norm(_turn(before.attitude, after.attitude))
        if turn > min(_TURN_MARGIN + self.settings.max_rate * dt, _LARGEST_TURN):
            return f"the motion-capture pose flipped by {math.degrees(turn):.0f}°"
        step = norm(after.position - before.position)
        if step > _STEP_MARGIN + self.settings.max_speed * dt:
            return f"the motion-capture pose jumped by {step:.2f} m"
        return ""


class PoseFilter:
    """A whole state from poses alone. The pose passes through as it is.

    Velocity comes from a critically damped α-β-γ filter, which does not lag a steady acceleration,
    and rates from a low-pass. Both gains shrink with the step, so bunched stamps make no spike.
    """

    def __init__(self, bandwidth: float) -> None:
        self._bandwidth = bandwidth
        self.restart()

    def restart(self) -> None:
        """Take the next pose as at rest."""
        self._last: _Sample | None = None
        self._velocity = self._acceleration = self._rates = ZERO

    def update(self, stamp: float, pose: Array) -> Array:
        """The 13 numbers of a state, from a pose that `MotionCapture` accepted."""
        x, y, z, w, *axis = pose.tolist()
        position, attitude = Vec3(x, y, z), Quat(w, Vec3(*axis))
        last = self._last
        if last and 0 < (dt := stamp - last.stamp) < _FILTER_GAP:
            share = blend(self._bandwidth, dt)
            expected = last.position + (self._velocity + self._acceleration * (dt / 2)) * dt
            miss = position - expected
            position = expected + miss * (1 - (1 - share) ** 3)
            self._velocity += self._acceleration * dt + miss * (1.5 * share**2 * (2 - share) / dt)
            self._acceleration += miss * (share**3 / dt**2)
            self._rates += (_turn(last.attitude, attitude) * (1 / dt) - self._rates) * share
        else:
            self.restart()
        self._last = _Sample(stamp, position, attitude)
        return np.array([*pose, *unrotate(attitude, self._velocity), *self._rates])


def _z_up(v: Vec3) -> Vec3:
    return Vec3(v.x, -v.z, v.y)


def _turn(before: Quat, after: Quat) -> Vec3:
    """In the body frame."""
    return to_rotation_vector(compose(Quat(-before.w, before.v), after))
