"""The stand-in's estimator: the truth, with the flags, resets and drift of PX4's."""

import math
from typing import Any

from neural_ctrl_ros.bridges.frames import swap_state, swap_world, to_world
from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.bridges.px4.plant import STEP, Plant
from neural_ctrl_ros.maths.vectors import ZERO, Vec3, load, norm

_GOOD, _COASTING = 831, 165  # ESTIMATOR_STATUS flags, as seen from the firmware
_VISION_GAP = 0.4  # s after which it stops fusing
_DEAD_RECKONING = 5.0  # s for which PX4's own modes still trust the position
_DRIFT = Vec3(0.1, 0.05, 0.0)  # m/s without aiding
_GATE, _PATIENCE = 0.3, 1.0  # m and s: a pose that stays that far off resets the estimate
_ALIGNMENT = 2.5  # s after lift-off, when an estimator with a compass resets once
_POSITION_NOISE, _VELOCITY_NOISE = 0.001, 0.005  # m, m/s


class Estimator:
    def __init__(self, plant: Plant, gps: bool) -> None:
        self._plant, self._gps = plant, gps
        self._seen_at = self._agreed_at = -math.inf
        self._offset = load(plant.truth, 0) * -1.0 if gps else ZERO
        self._resets, self._flown = 0, 0.0

    @property
    def is_aided(self) -> bool:
        return self._gps or self._plant.time - self._seen_at < _VISION_GAP

    @property
    def has_position(self) -> bool:
        return self._gps or self._plant.time - self._seen_at < _DEAD_RECKONING

    def advance(self) -> None:
        if not self.is_aided:
            self._offset += _DRIFT * STEP
        elif self._gps and not self._plant.on_ground:
            self._resets += self._flown < _ALIGNMENT <= self._flown + STEP
            self._flown += STEP

    def see(self, pose: Any) -> None:
        """A VISION_POSITION_ESTIMATE or an ODOMETRY."""
        now = self._plant.time
        offset = Vec3(*swap_world((pose.x, pose.y, pose.z))) - load(self._plant.truth, 0)
        if norm(offset - self._offset) < _GATE and self.is_aided:
            self._agreed_at = now
        elif not self.is_aided or now - self._agreed_at > _PATIENCE:
            self._offset, self._agreed_at = offset, now
            self._resets += 1
        self._seen_at = now

    def status(self, microseconds: int) -> Any:
        flags = _GOOD if self.is_aided else _COASTING
        return mavlink.MAVLink_estimator_status_message(microseconds, flags, *[0.0] * 8)

    def odometry(self, microseconds: int) -> Any:
        """Its velocity is in the world frame."""
        state, noise = self._plant.truth.copy(), self._plant.rng.standard_normal(6)
        state[:3] += _POSITION_NOISE * noise[:3] + self._offset
        state[7:10] += _VELOCITY_NOISE * noise[3:]
        theirs, unknown = swap_state(state.tolist()), [math.nan] * 21
        return mavlink.MAVLink_odometry_message(
            microseconds,
            mavlink.MAV_FRAME_LOCAL_NED,
            mavlink.MAV_FRAME_LOCAL_NED,
            *theirs[:3],
            theirs[3:7],
            *to_world(theirs[3:7], theirs[7:10]),
            *theirs[10:],
            unknown,
            unknown,
            self._resets % 256,
        )
