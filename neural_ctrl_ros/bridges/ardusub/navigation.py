"""A state from ArduSub's three streams, with only the parts that its estimator really has."""

import math
from typing import Any

from neural_ctrl_ros.bridges.bridge import State
from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.bridges.frames import swap_attitude, swap_body, swap_world, to_body
from neural_ctrl_ros.bridges.mavlink.autopilot import Autopilot
from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.bridges.port import Clock

ATTITUDE, DEPTH, POSITION = "ATTITUDE_QUATERNION", "GLOBAL_POSITION_INT", "LOCAL_POSITION_NED"
STATUS = "EKF_STATUS_REPORT"
_NEEDED = mavlink.EKF_ATTITUDE | mavlink.EKF_VELOCITY_VERT | mavlink.EKF_POS_VERT_ABS
_PLACED = mavlink.EKF_POS_HORIZ_REL | mavlink.EKF_POS_HORIZ_ABS
_SENSOR_MESSAGES = (
    "VISION_POSITION_DELTA",
    "VISION_POSITION_ESTIMATE",
    "VISION_SPEED_ESTIMATE",
    "ODOMETRY",
)
_OLDEST = 0.3  # s; a position older than the attitude by this is not carried forward
_OLDEST_STATUS = 1.5  # s
_SETTLING = 2.0  # s for which a DVL must be back before x and y are


class Navigation:
    def __init__(self, autopilot: Autopilot, clock: Clock, rate: float, timeout: float) -> None:
        self._autopilot, self._clock, self._timeout = autopilot, clock, timeout
        self._half_period = 0.5 / rate
        self._sensed_at = self._sensed_since = -math.inf
        self._waiting: Any = None  # an attitude whose position has yet to come

    def sensor_spoke(self) -> None:
        now = self._clock()
        if now - self._sensed_at > self._timeout:
            self._sensed_since = now
        self._sensed_at = now

    def overhear(self, message: Any) -> None:
        """A DVL's driver talks to the autopilot. Without a lock it is silent, or unconfident."""
        if message.get_type() in _SENSOR_MESSAGES and getattr(message, "confidence", 1) > 0:
            self.sensor_spoke()

    def position_problem(self) -> str:
        """Why x and y cannot be used, if they cannot."""
        flags, now = self._flags(), self._clock()
        if not flags & _PLACED or flags & mavlink.EKF_CONST_POS_MODE:
            return "the estimator has no horizontal position"
        if self._autopilot.age(POSITION) > _OLDEST_STATUS:
            return f"{POSITION} does not arrive"
        if self._timeout and self._autopilot.parameters.values.get("VISO_TYPE", 1):
            if self._sensed_at == -math.inf:
                return "the DVL's messages do not reach the bridge: route them here"
            if now - self._sensed_at > self._timeout or now - self._sensed_since < _SETTLING:
                return "the DVL has no lock"
        return ""

    def checks(self) -> list[Check]:
        valid, problem = self._flags() & _NEEDED == _NEEDED, self.position_problem()
        return [
            Check("estimator", valid, "valid" if valid else "it has no attitude or depth yet"),
            Check(
                "position",
                not problem,
                f"{problem}; only depth and heading can be kept" if problem else "valid",
                critical=False,
            ),
        ]

    def hear(self, message: Any) -> State | None:
        """A state comes as soon as all its parts have, or else when the next attitude does."""
        kind, latest = message.get_type(), self._autopilot.latest
        if kind not in (ATTITUDE, DEPTH, POSITION) or self._flags() & _NEEDED != _NEEDED:
            return None
        sources = [latest.get(DEPTH), *([] if self.position_problem() else [latest[POSITION]])]
        attitude = self._waiting
        if kind == ATTITUDE:
            self._waiting = message
        if self._waiting and _lag(self._waiting, sources) < self._half_period:
            attitude, self._waiting = self._waiting, None
        elif kind != ATTITUDE or attitude is None or _lag(attitude, sources) > _OLDEST:
            return None
        return self._state(attitude, *sources)

    def _state(self, attitude: Any, depth: Any, position: Any = None) -> State | None:
        time = attitude.time_boot_ms
        velocity = (position.vx, position.vy, position.vz) if position else (0, 0, depth.vz / 100)
        ahead = (time - position.time_boot_ms) / 1e3 if position else 0.0
        place = (
            position.x + velocity[0] * ahead if position else 0.0,
            position.y + velocity[1] * ahead if position else 0.0,
            # The local z is from another origin, and there is none without a DVL.
            (velocity[2] * (time - depth.time_boot_ms) - depth.relative_alt) / 1e3,
        )
        turn = swap_attitude((attitude.q1, attitude.q2, attitude.q3, attitude.q4))
        rates = swap_body((attitude.rollspeed, attitude.pitchspeed, attitude.yawspeed))
        values = [*swap_world(place), *turn, *to_body(turn, swap_world(velocity)), *rates]
        stamp = self._autopilot.stamp(time / 1e3)
        if not math.isfinite(stamp + sum(values)):
            return None
        if position is None:
            values[0] = values[1] = values[7] = values[8] = math.nan
        return State(stamp, values)

    def _flags(self) -> int:
        fresh = self._autopilot.age(STATUS) < _OLDEST_STATUS
        return self._autopilot.latest[STATUS].flags if fresh else 0


def _lag(attitude: Any, sources: list[Any]) -> float:
    if any(source is None for source in sources):
        return math.inf
    return max(abs(attitude.time_boot_ms - source.time_boot_ms) for source in sources) / 1e3
