"""A stand-in for PX4: its protocol, modes and failsafes, over the plant's own attitude loop.

It has the firmware's habits that a bridge must live with. It flies whatever setpoint it is sent,
holds the last one until COM_OF_LOSS_T, returns to offboard when the stream resumes, refuses Hold
without GPS, and keeps sending odometry that has gone wrong.
"""

import math
from collections.abc import Iterator
from typing import Any

from neural_ctrl_ros.bridges.frames import swap_attitude
from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.bridges.mavlink.stand_in import MavlinkStandIn
from neural_ctrl_ros.bridges.port import Port, free_port
from neural_ctrl_ros.bridges.px4.modes import FlightMode, request_for
from neural_ctrl_ros.bridges.px4.parameters import Parameters
from neural_ctrl_ros.bridges.px4.plant import CURVATURE, STEP, Plant
from neural_ctrl_ros.bridges.px4.stand_in_estimator import Estimator
from neural_ctrl_ros.bridges.px4.stand_in_pilot import PERIOD, PositionKeeper
from neural_ctrl_ros.bridges.px4.thrust import curved, uncurved
from neural_ctrl_ros.vehicles.attitude import attitude_loop
from neural_ctrl_ros.vehicles.multirotor_drive import ATTITUDE, THRUST

_DEFAULTS: Parameters = {
    "COM_OF_LOSS_T": 1.0,
    "COM_OBL_RC_ACT": 0,
    "COM_RC_OVERRIDE": 1,
    "MAV_FWDEXTSP": 1,
    "MPC_THR_MAX": 1.0,
    "THR_MDL_FAC": 0.0,
    "MC_ROLL_P": 6.5,
    "MC_PITCH_P": 6.5,
    "MC_AIRMODE": 0,
    "MIS_TAKEOFF_ALT": 2.5,
    "NAV_DLL_ACT": 0,
}
_LOSS_ACTIONS = {0: FlightMode.POSITION, 4: FlightMode.LAND, 5: FlightMode.HOLD}
_AUTOMATIC = (FlightMode.TAKEOFF, FlightMode.HOLD, FlightMode.LAND)
_IGNORE_THRUST, _FORCE = 64, 21196
_LANDED_THRUST = 0.1
_LANDING_TIME, _DISARM_LANDED, _DISARM_WAITING = 1.0, 2.0, 10.0  # s
_STICK_MOVE = 300  # of 1000
_ACCEPTED, _REFUSED = mavlink.MAV_RESULT_ACCEPTED, mavlink.MAV_RESULT_TEMPORARILY_REJECTED


class StandIn(MavlinkStandIn):
    """`send` and `receive` are the far end of its link, as `Firmware`'s are."""

    def __init__(self, plant: Plant, parameters: Parameters, gps: bool) -> None:
        address = f"127.0.0.1:{free_port()}"
        self._far_end = Port(f"udpin:{address}", lambda: plant.time)
        super().__init__([f"udpout:{address}"], lambda: plant.time, _DEFAULTS | parameters)
        self._plant, self._gps = plant, gps
        self._estimator, self._keeper = Estimator(plant, gps), PositionKeeper(plant)
        plant.parts.autopilot.loop = attitude_loop(plant.vehicle.attitude_lag, plant.vehicle.lag)
        self._wanted = self._mode = FlightMode.HOLD
        self._armed = self._flying = self._has_listener = False
        self._streamed_at, self._resting_since, self._disarm_at = -math.inf, math.inf, math.inf
        self._target: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0)
        self._yaw_rate = self._thrust = 0.0

    def send(self, data: bytes) -> None:
        self._far_end.send(data)

    def receive(self) -> Iterator[bytes]:
        for frame in self._far_end.receive():
            self._far_end.trust_sender()
            yield frame

    def close(self) -> None:
        super().close()
        self._far_end.close()

    def advance(self) -> None:
        plant = self._plant
        self._choose_mode()
        if self._mode != FlightMode.OFFBOARD and not plant.steps % round(PERIOD / STEP):
            attitude, signal = self._keeper.setpoint()
            self._target, self._yaw_rate = (attitude.w, *attitude.v), 0.0
            self._thrust = curved(signal, self.parameters["THR_MDL_FAC"])
        signal = uncurved(min(self._thrust, 1.0), self.parameters["THR_MDL_FAC"]) * self._armed
        plant.command[THRUST] = curved(signal, CURVATURE) * plant.vehicle.full_thrust
        plant.command[ATTITUDE:] = (*self._target, self._yaw_rate)
        plant.advance()
        self._estimator.advance()
        self._detect_landing()
        self.poll()

    def message(self, name: str) -> Any:
        microseconds = round(self.uptime * 1e6)
        match name:
            case "HEARTBEAT":
                return self._heartbeat()
            case "ODOMETRY":
                return self._estimator.odometry(microseconds)
            case "ESTIMATOR_STATUS":
                return self._estimator.status(microseconds)
            case "EXTENDED_SYS_STATE":
                return mavlink.MAVLink_extended_sys_state_message(0, 2 if self._flying else 1)
            case "ATTITUDE_TARGET":
                return mavlink.MAVLink_attitude_target_message(
                    microseconds // 1000, 0, swap_attitude(self._target), 0, 0, 0, self._thrust
                )
            case "SYS_STATUS":
                return mavlink.MAVLink_sys_status_message(0, 0, 0, 0, 16200, -1, 100, *[0] * 6)
            case "GLOBAL_POSITION_INT" if self._gps:
                return mavlink.MAVLink_global_position_int_message(microseconds // 1000, *[0] * 8)
            case "TIMESYNC":
                return mavlink.MAVLink_timesync_message(0, microseconds * 1000)
        return None

    def hear(self, message: Any) -> None:
        kind = message.get_type()
        if kind == "SET_ATTITUDE_TARGET" and self.parameters["MAV_FWDEXTSP"]:
            self._streamed_at = self.uptime
            if self._mode == FlightMode.OFFBOARD:
                self._target, self._yaw_rate = swap_attitude(message.q), -message.body_yaw_rate
                self._thrust = 0.0 if message.type_mask & _IGNORE_THRUST else message.thrust
        elif kind in ("VISION_POSITION_ESTIMATE", "ODOMETRY") and self.parameters["EKF2_EV_CTRL"]:
            self._estimator.see(message)
        elif kind == "HEARTBEAT":
            self._has_listener |= message.type == mavlink.MAV_TYPE_GCS
        elif kind == "MANUAL_CONTROL" and max(abs(message.x), abs(message.y)) > _STICK_MOVE:
            bit = 2 if self._mode == FlightMode.OFFBOARD else self._mode in _AUTOMATIC
            if self._armed and int(self.parameters["COM_RC_OVERRIDE"]) & bit:
                self._wanted = FlightMode.POSITION
                self._choose_mode()

    def obey(self, command: Any) -> int:
        if command.command == mavlink.MAV_CMD_REQUEST_MESSAGE:
            kind = mavlink.mavlink_map.get(round(command.param1))
            if (message := kind and self.message(kind.msgname)) is None:
                return int(mavlink.MAV_RESULT_DENIED)
            self.senders[0].send(message)
        elif command.command == mavlink.MAV_CMD_DO_SET_MODE:
            request = (1, command.param2, command.param3)
            mode = next((mode for mode in FlightMode if request_for(mode) == request), None)
            if mode is None or (self._armed and not self._can_run(mode)):
                return _REFUSED
            self._wanted = mode
            self._choose_mode()
        elif command.command != mavlink.MAV_CMD_COMPONENT_ARM_DISARM:
            return int(mavlink.MAV_RESULT_UNSUPPORTED)
        elif command.param1 == 0:
            if self._flying and command.param2 != _FORCE:
                return _REFUSED
            self._armed = False
        elif not self._armed:
            if self._wanted == FlightMode.LAND or not self._can_run(self._wanted):
                return _REFUSED
            self._armed, self._disarm_at = True, self.uptime + _DISARM_WAITING
            self._enter(self._wanted)
        return _ACCEPTED

    def _set_interval(self, command: Any, index: int) -> int:
        if command.param1 == mavlink.MAVLINK_MSG_ID_HEARTBEAT:
            return int(mavlink.MAV_RESULT_FAILED)
        return super()._set_interval(command, index)

    def _heartbeat(self) -> Any:
        status = mavlink.MAV_STATE_UNINIT
        if self._armed:
            in_failsafe = self._mode != self._wanted
            status = mavlink.MAV_STATE_CRITICAL if in_failsafe else mavlink.MAV_STATE_ACTIVE
        flags = 1 + mavlink.MAV_MODE_FLAG_SAFETY_ARMED * self._armed
        return mavlink.MAVLink_heartbeat_message(
            mavlink.MAV_TYPE_QUADROTOR, mavlink.MAV_AUTOPILOT_PX4, flags, self._mode, status, 3
        )

    def _can_run(self, mode: FlightMode) -> bool:
        if mode == FlightMode.OFFBOARD:
            return self.uptime - self._streamed_at < self.parameters["COM_OF_LOSS_T"]
        return self._gps if mode == FlightMode.HOLD else self._estimator.has_position

    def _choose_mode(self) -> None:
        if self._wanted == FlightMode.TAKEOFF and self._flying and self._keeper.has_arrived:
            self._wanted = FlightMode.HOLD if self._gps else self._wanted
        mode = self._wanted
        if self._armed and mode == FlightMode.OFFBOARD and not self._can_run(mode):
            mode = _LOSS_ACTIONS.get(int(self.parameters["COM_OBL_RC_ACT"]), FlightMode.LAND)
        if self._armed and not self._can_run(mode):
            mode = FlightMode.LAND
        if mode != self._mode:
            self._enter(mode)

    def _enter(self, mode: FlightMode) -> None:
        self._mode = mode
        rises = {FlightMode.TAKEOFF: self.parameters["MIS_TAKEOFF_ALT"], FlightMode.LAND: -math.inf}
        self._keeper.stay(rises.get(mode, 0.0) if self._armed else 0.0)

    def _detect_landing(self) -> None:
        now = self.uptime
        if self._armed and (self._thrust > _LANDED_THRUST or not self._plant.on_ground):
            if self._has_listener and not self._flying:
                self.say("Takeoff detected", mavlink.MAV_SEVERITY_INFO)
            self._flying, self._resting_since, self._disarm_at = True, now, math.inf
        elif self._flying and now - self._resting_since > _LANDING_TIME:
            self._flying, self._disarm_at = False, now + _DISARM_LANDED
        elif now > self._disarm_at:
            self._armed = False
