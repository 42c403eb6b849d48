"""PX4's mode, arming and landed state: watched, and changed with confirmation."""

import math
from typing import Any

from neural_ctrl_ros.bridges.jobs import Refusal, Steps, wait
from neural_ctrl_ros.bridges.mavlink.autopilot import COMPONENT, Autopilot
from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.bridges.port import Clock
from neural_ctrl_ros.bridges.px4.modes import FlightMode, mode_name, request_for

ASKING_PERIOD = 0.05  # s between requests for a heartbeat, whose own 1 Hz cannot be raised
_MODE_TIME, _MODE_ATTEMPTS = 0.2, 3  # s for an answer, and how often a mode is asked for
_CONFIRMING_TIME = 2.0  # s


class Commander:
    """`answered_at` is the last proof that the link works both ways."""

    def __init__(self, autopilot: Autopilot, clock: Clock) -> None:
        self.answered_at = -math.inf
        self._autopilot, self._clock = autopilot, clock
        self._asked_at = self._greeted_at = -math.inf
        self._refused = False

    @property
    def in_offboard(self) -> bool:
        return self._autopilot.mode == FlightMode.OFFBOARD

    @property
    def in_failsafe(self) -> bool:
        heartbeat = self._autopilot.latest.get("HEARTBEAT")
        return bool(heartbeat and heartbeat.system_status >= mavlink.MAV_STATE_CRITICAL)

    @property
    def landed(self) -> bool:
        """PX4 takes any thrust over about 0.1 for flight, even on the ground."""
        state = self._autopilot.latest.get("EXTENDED_SYS_STATE")
        on_ground = state and state.landed_state == mavlink.MAV_LANDED_STATE_ON_GROUND
        return bool(on_ground or not self._autopilot.armed)

    @property
    def status(self) -> str:
        if not self._autopilot.armed:
            return "PX4 is disarmed"
        return f"PX4 is in {mode_name(self._autopilot.mode)}{' (failsafe)' * self.in_failsafe}"

    def hear(self, message: Any) -> None:
        if message.get_type() == "COMMAND_ACK" and message.target_component == COMPONENT:
            self.answered_at = self._clock()
            if message.command == mavlink.MAV_CMD_DO_SET_MODE:
                self._refused = message.result != mavlink.MAV_RESULT_ACCEPTED

    def poll(self) -> None:
        now, autopilot = self._clock(), self._autopilot
        if now - self._asked_at >= ASKING_PERIOD - 1e-3 and "HEARTBEAT" in autopilot.latest:
            self._asked_at = now
            autopilot.send_command(
                mavlink.MAV_CMD_REQUEST_MESSAGE, mavlink.MAVLINK_MSG_ID_HEARTBEAT
            )
        # PX4 sends its status text only to a ground station. Passing for one would keep the
        # failsafe for a lost ground station from acting, so not where that is on.
        if now - self._greeted_at >= 1.0 and autopilot.parameters.values.get("NAV_DLL_ACT") == 0:
            self._greeted_at = now
            autopilot.greet(mavlink.MAV_TYPE_GCS)

    def try_mode(self, mode: FlightMode) -> Steps[bool]:
        """Whether a heartbeat confirms it. It stops asking if somebody else changes the mode."""
        autopilot, before = self._autopilot, self._autopilot.mode
        self._refused = False
        for attempt in range(_MODE_ATTEMPTS):
            autopilot.send_command(mavlink.MAV_CMD_DO_SET_MODE, *request_for(mode), attempt=attempt)
            if (yield from wait(self._clock, _MODE_TIME, lambda: self._is_decided(before))):
                break
        return autopilot.mode == mode and not self._refused

    def set_mode(self, mode: FlightMode) -> Steps[None]:
        if not (yield from self.try_mode(mode)):
            how = "refuses" if self._refused else "does not confirm"
            raise Refusal(f"PX4 {how} {mode_name(mode)}; {self.status}")

    def arm(self) -> Steps[None]:
        autopilot = self._autopilot
        what = f"arm in {mode_name(autopilot.mode)}: a ground station shows why"
        yield from autopilot.command(what, mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 1)
        if not (yield from wait(self._clock, _CONFIRMING_TIME, lambda: autopilot.armed)):
            raise Refusal("PX4 does not confirm that it is armed")

    def _is_decided(self, before: int | None) -> bool:
        return self._refused or self._autopilot.mode != before
