"""A pilot's ground station on the rehearsal's link, on the vehicle's side of any cut in it."""

from collections.abc import Callable
from typing import Any

from neural_ctrl_ros.bridges.mavlink.link import as_float_bits, mavlink, send_command
from neural_ctrl_ros.bridges.px4.modes import FlightMode, request_for

_SYSTEM = 255
_WATCHED = (mavlink.MAVLINK_MSG_ID_HEARTBEAT, mavlink.MAVLINK_MSG_ID_ATTITUDE_TARGET)


class GroundStation:
    """`sender` has pymavlink's `..._send` methods. `latest` is PX4's heartbeat and target."""

    def __init__(self, send: Callable[[bytes], None]) -> None:
        self.write = send
        self.sender = mavlink.MAVLink(self, _SYSTEM, mavlink.MAV_COMP_ID_MISSIONPLANNER)
        self.latest: dict[str, Any] = {}

    def hear(self, frame: bytes) -> None:
        if frame[0] == mavlink.PROTOCOL_MARKER_V2 and frame[7] in _WATCHED and not frame[8]:
            message = self.sender.decode(bytearray(frame))
            self.latest[message.get_type()] = message

    def command(self, command: int, *values: float) -> None:
        send_command(self.sender, command, values)

    def set_mode(self, mode: FlightMode) -> None:
        self.command(mavlink.MAV_CMD_DO_SET_MODE, *request_for(mode))

    def set_parameter(self, name: str, value: float) -> None:
        self.sender.param_set_send(1, 1, name.encode(), *as_float_bits(value))
