"""What the stand-in's own modes fly with: a plain position controller on the true state."""

import math

from neural_ctrl_ros.bridges.px4.plant import CURVATURE, STEP, Plant
from neural_ctrl_ros.bridges.px4.thrust import uncurved
from neural_ctrl_ros.maths.rotations import Quat, rotate, yaw_of
from neural_ctrl_ros.maths.vectors import UP, ZERO, Vec3, clip, norm, shortened
from neural_ctrl_ros.vehicles.attitude import attitude_for
from neural_ctrl_ros.vehicles.motion import GRAVITY, load_motion

PERIOD = 5 * STEP
_POSITION_GAIN, _VELOCITY_GAIN, _INTEGRAL_GAIN = 1.0, 2.5, 1.0
_CLIMB, _DESCENT = 1.0, 0.7  # m/s
_MOST = 5.0  # m/s²


class PositionKeeper:
    def __init__(self, plant: Plant) -> None:
        self._plant = plant
        self.stay()

    def stay(self, rise: float = 0.0) -> None:
        """Where it is, or that much higher; infinitely lower is a landing."""
        motion = load_motion(self._plant.truth)
        x, y, z = motion.position
        self._goal, self._yaw, self._trim = Vec3(x, y, z + rise), yaw_of(motion.attitude), ZERO

    @property
    def has_arrived(self) -> bool:
        return bool(self._plant.truth[2] > self._goal.z - 0.2)

    def setpoint(self) -> tuple[Quat, float]:
        """The attitude and motor signal for the next `PERIOD`."""
        plant, motion = self._plant, load_motion(self._plant.truth)
        east, north, up = (self._goal - motion.position) * _POSITION_GAIN
        if plant.on_ground and up < 0.1:
            return attitude_for(UP, self._yaw), 0.0
        wanted = Vec3(east, north, -_DESCENT if math.isinf(up) else clip(up, _CLIMB))
        error = wanted - rotate(motion.attitude, motion.velocity)
        self._trim = shortened(self._trim + error * (_INTEGRAL_GAIN * PERIOD), _MOST)
        demand = shortened(error * _VELOCITY_GAIN + self._trim, _MOST) + UP * GRAVITY
        share = plant.hover_share * norm(demand) / GRAVITY
        return attitude_for(demand, self._yaw), uncurved(min(share, 1.0), CURVATURE)
