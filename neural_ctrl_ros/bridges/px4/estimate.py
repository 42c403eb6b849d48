"""PX4's estimate of the state. ODOMETRY keeps coming while it is wrong, so the flags decide."""

import math
from typing import Any

from neural_ctrl_ros.bridges.frames import swap_state, to_body
from neural_ctrl_ros.bridges.mavlink.autopilot import Autopilot
from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.maths.rotations import Quat, from_yaw, rotate
from neural_ctrl_ros.maths.vectors import ZERO, Vec3
from neural_ctrl_ros.vehicles.motion import Motion

_NEEDED = {
    mavlink.ESTIMATOR_ATTITUDE: "attitude",
    mavlink.ESTIMATOR_POS_HORIZ_REL: "position",
    # Later firmware keeps the one above while it coasts, and sets CONST_POS_MODE whenever at rest.
    mavlink.ESTIMATOR_PRED_POS_HORIZ_REL: "position",
    mavlink.ESTIMATOR_VELOCITY_HORIZ: "velocity",
    mavlink.ESTIMATOR_POS_VERT_ABS: "height",
    mavlink.ESTIMATOR_VELOCITY_VERT: "climb rate",
}
_CLEAR = 0.3  # m


class Estimate:
    """`motion` is the last that came, valid or not."""

    def __init__(self, autopilot: Autopilot, timeout: float) -> None:
        self.motion = Motion(ZERO, from_yaw(0.0), ZERO, ZERO)
        self.resets = 0
        self.rest = math.inf  # the height at which it last stood
        self._autopilot, self._timeout = autopilot, timeout
        self._counter: int | None = None

    @property
    def problem(self) -> str:
        if self._autopilot.age("ESTIMATOR_STATUS") > self._timeout:
            return "PX4 does not report on its estimator"
        flags = self._autopilot.latest["ESTIMATOR_STATUS"].flags
        return next((f"PX4 has no {what}" for bit, what in _NEEDED.items() if not flags & bit), "")

    @property
    def climb(self) -> float:
        return rotate(self.motion.attitude, self.motion.velocity).z

    @property
    def is_clear_of_ground(self) -> bool:
        return abs(self.motion.position.z - self.rest) > _CLEAR

    def hear(self, odometry: Any, landed: bool) -> tuple[float, ...] | None:
        """The state in our frames, if it is valid."""
        m = odometry
        velocity = (m.vx, m.vy, m.vz)
        if m.child_frame_id != mavlink.MAV_FRAME_BODY_FRD:
            velocity = to_body(m.q, velocity)
        s = swap_state((m.x, m.y, m.z, *m.q, *velocity, m.rollspeed, m.pitchspeed, m.yawspeed))
        if not math.isfinite(sum(s)):
            return None
        self.motion = Motion(Vec3(*s[:3]), Quat(s[3], Vec3(*s[4:7])), Vec3(*s[7:10]), Vec3(*s[10:]))
        self.resets += self._counter not in (None, m.reset_counter)
        self._counter = m.reset_counter
        if landed:
            self.rest = s[2]
        return None if self.problem else s
