"""ArduSub 4.5 as a bridge sees it, quirks included. Only MANUAL drives the motors."""

import math
from collections.abc import Mapping
from typing import Any

from neural_ctrl_ros.bridges.ardusub.mixer import NEUTRAL, UP
from neural_ctrl_ros.bridges.ardusub.outputs import Thrusters
from neural_ctrl_ros.bridges.ardusub.parameter_checks import direction_names, exact_values
from neural_ctrl_ros.bridges.ardusub.plant import SubPlant
from neural_ctrl_ros.bridges.ardusub.settings import MANUAL
from neural_ctrl_ros.bridges.frames import swap_state, to_world
from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.bridges.mavlink.stand_in import MavlinkStandIn
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_STEP = 0.005  # s
_SPOOL_TIME, _STATION_TIME, _LEAK_PERIOD = 0.5, 2.5, 20.0  # s
_FLAGS_LINGER = 7.0  # s for which the estimator claims a position after its sensor stops
_DRIFT = 0.1  # m/s, of that position
_WITHOUT_POSITION, _WITH_POSITION = 167, 831
_HEAVE_SHARE = 0.22  # of each sample: the 2 Hz filter that a depth-holding mode leaves on
_GAIN = 0.5  # of the joystick
_DISARM_BUTTON, _TILT_BUTTON, _LIGHTS_BUTTON, _GRIPPER_BUTTON = 4, 10, 14, 15
_STOCK = {
    "SYSID_MYGCS": 255,
    "FS_PILOT_INPUT": 2,
    "FS_PILOT_TIMEOUT": 3,
    "FS_GCS_ENABLE": 2,
    "FS_LEAK_ENABLE": 1,
    "MOT_FV_CPLNG_K": 1,
    "RC_OPTIONS": 32,
    "RC_OVERRIDE_TIME": 3,
    "VISO_TYPE": 0,
    "SIM_PIN_MASK": 0,
}


class StandIn(MavlinkStandIn):
    def __init__(
        self, vehicle: Vehicle, plant: SubPlant, ports: list[int], parameters: Mapping[str, float]
    ) -> None:
        self._vehicle, self._plant, frame = vehicle, plant, plant.thrusters.frame
        values = exact_values(frame) | dict.fromkeys(direction_names(frame), 1) | _STOCK
        connections = [f"udpout:127.0.0.1:{port}" for port in ports]
        floats = {name: float(value) for name, value in {**values, **parameters}.items()}
        super().__init__(connections, lambda: plant.time, floats)
        self._thrusters, self._mode = plant.thrusters, MANUAL
        self._channels = [NEUTRAL] * 6 + [NEUTRAL, NEUTRAL, 1100, 1100, 1100] + [0] * 7
        self._pulses = [NEUTRAL] * len(frame.factors)
        self._armed_at = math.inf
        self._input_at = self._station_at = self._sensed_at = self._leak_at = -math.inf
        self._failsafe, self._buttons, self._sampled = False, 0, -1
        self._heave, self._filters_heave = float(NEUTRAL), False
        self._offset = [0.0, 0.0]  # of the position that it is given, north and east

    def advance(self) -> None:
        now, values = self.clock(), self.parameters
        silent = now - self._input_at > values["FS_PILOT_TIMEOUT"] and values["FS_PILOT_INPUT"] > 0
        if silent and not self._failsafe:  # once for each outage
            self._channels[:6] = [NEUTRAL] * 6
            self._armed_at = math.inf if values["FS_PILOT_INPUT"] == 2 else self._armed_at
        self._failsafe = silent
        if values["FS_GCS_ENABLE"] == 2 and now - self._station_at > _STATION_TIME:
            self._armed_at = math.inf
        if (
            values["SIM_PIN_MASK"]
            and values["FS_LEAK_ENABLE"]
            and now - self._leak_at > _LEAK_PERIOD
        ):
            self._leak_at = now
            self.say("Leak Detected")
        self._filters_heave = self._armed_at < math.inf and (
            self._filters_heave or self._mode != MANUAL
        )
        if now - self._armed_at < _SPOOL_TIME or self._mode != MANUAL:
            self._pulses = [NEUTRAL] * len(self._pulses)
        elif (sample := int(now * 50)) != self._sampled:
            self._sampled, self._pulses = sample, self._mixed()
        self._plant.advance(self._pulses, _STEP)
        self.poll()

    def hear(self, message: Any) -> None:
        kind, now = message.get_type(), self.clock()
        if kind == "ODOMETRY" and message.frame_id == mavlink.MAV_FRAME_LOCAL_FRD:
            self._sensed_at = now if self.parameters["VISO_TYPE"] else -math.inf
            north, east = swap_state(self._plant.measured)[:2]
            if math.dist(offset := [message.x - north, message.y - east], self._offset) > 1:
                self._offset = offset
        elif kind == "REQUEST_DATA_STREAM":
            for periods in self.periods:
                periods["SERVO_OUTPUT_RAW"] = 1 / max(message.req_message_rate, 1)
        if message.get_srcSystem() != self.parameters["SYSID_MYGCS"]:
            return
        if kind == "RC_CHANNELS_OVERRIDE":
            for n in range(18):
                if 0 < (value := getattr(message, f"chan{n + 1}_raw")) < 65535:
                    self._channels[n] = value
        elif kind == "MANUAL_CONTROL" and message.target == 1:
            self._hear_joystick(message)
        elif kind != "HEARTBEAT":
            return
        self._station_at = now
        self._input_at = self._input_at if kind == "HEARTBEAT" else now

    def obey(self, command: Any) -> int:
        if command.command == mavlink.MAV_CMD_COMPONENT_ARM_DISARM:
            self._armed_at = min(self._armed_at, self.clock()) if command.param1 else math.inf
        elif command.command == mavlink.MAV_CMD_DO_SET_MODE:
            self._mode, self._channels[:6] = round(command.param2), [NEUTRAL] * 6
        else:
            return mavlink.MAV_RESULT_UNSUPPORTED
        return mavlink.MAV_RESULT_ACCEPTED

    def message(self, name: str) -> Any:
        ms, unsensed = round(self.uptime * 1e3), self.clock() - self._sensed_at
        state, propulsion = swap_state(self._plant.measured.tolist()), self._plant.propulsion
        velocity, armed = to_world(state[3:7], state[7:10]), self._armed_at < math.inf
        fields: tuple[Any, ...]
        match name:
            case "HEARTBEAT":
                status = mavlink.MAV_STATE_CRITICAL if self._failsafe else 3 + armed
                kind = (mavlink.MAV_TYPE_SUBMARINE, mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA)
                fields = (*kind, 81 + 128 * armed, self._mode, status, 3)
            case "SYS_STATUS":
                volts = propulsion.open_voltage - propulsion.resistance * propulsion.current
                battery = (round(volts * 1e3), round(propulsion.current * 100), -1)
                fields = (0, 0, 0, 0, *battery, 0, 0, 0, 0, 0, 0)
            case "ATTITUDE_QUATERNION":
                fields = (ms, *state[3:7], *state[10:])
            case "GLOBAL_POSITION_INT":
                fields = (ms, 0, 0, 0, round(-state[2] * 1e3), 0, 0, round(velocity[2] * 100), 0)
            case "LOCAL_POSITION_NED" if unsensed < 2 * _FLAGS_LINGER:
                north = state[0] + self._offset[0] + _DRIFT * max(unsensed - 0.5, 0)
                fields = (ms, north, state[1] + self._offset[1], state[2], *velocity)
            case "EKF_STATUS_REPORT":
                flags = _WITH_POSITION if unsensed < _FLAGS_LINGER else _WITHOUT_POSITION
                fields = (flags, 0, 0, 0, 0, 0)
            case "SERVO_OUTPUT_RAW":
                gripper = 1900 if self._buttons >> _GRIPPER_BUTTON & 1 else NEUTRAL
                fields = (ms * 1000 % 2**32, 0, *(self._pulses + [0] * 2)[:8], gripper)
            case "RC_CHANNELS":
                fields = (ms, 0, *self._channels, 255)
            case _:
                return None
        return getattr(mavlink, f"MAVLink_{name.lower()}_message")(*fields)

    def _hear_joystick(self, message: Any) -> None:
        sticks = (2 * (message.z - 500), message.r, message.x, message.y)
        self._channels[:2] = (NEUTRAL + message.s, NEUTRAL + message.t)
        self._channels[2:6] = [NEUTRAL + round(0.4 * _GAIN * stick) for stick in sticks]
        pressed, self._buttons = message.buttons & ~self._buttons, message.buttons
        if pressed >> _DISARM_BUTTON & 1:
            self._armed_at = math.inf
        self._channels[7] = 1900 if self._buttons >> _TILT_BUTTON & 1 else NEUTRAL
        if pressed >> _LIGHTS_BUTTON & 1:
            self._channels[8] = min(self._channels[8] + 100, 1900)

    def _mixed(self) -> list[int]:
        values, channels = self.parameters, self._channels[:6]
        directions = [values[name] for name in direction_names(self._thrusters.frame)]
        if directions != list(map(float, self._thrusters.directions)):
            self._thrusters = Thrusters(self._vehicle, directions)
        if values["RC3_TRIM"] == NEUTRAL:
            channels[UP] = 2 * channels[UP] - 1900
        self._heave += (channels[UP] - self._heave) * (_HEAVE_SHARE if self._filters_heave else 1)
        channels[UP] = round(self._heave)
        pulses = self._thrusters.pulses(channels, values["MOT_FV_CPLNG_K"])
        return [math.floor(pulse + 1e-6) for pulse in pulses]
