"""MAVLink messages over a port."""

import struct
from collections.abc import Iterator, Sequence
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from neural_ctrl_ros.bridges.port import Port

__all__ = ["Link", "as_float_bits", "is_armed", "mavlink", "send_command"]


class Link:
    def __init__(self, port: Port) -> None:
        self.port = port
        self.bad = 0  # pieces of input that were not MAVLink
        self._parser, self._opening = _new_parser(), port.openings

    def sender(self, system: int, component: int) -> Any:
        """pymavlink's `..._send` methods, under that identity."""
        return mavlink.MAVLink(self, system, component)

    def write(self, data: bytes) -> None:
        self.port.send(data)

    def receive(self) -> Iterator[Any]:
        for data in self.port.receive():
            if self.port.datagrams or self._opening != self.port.openings:
                # Half a frame must not swallow the start of the next datagram or connection.
                self._parser, self._opening = _new_parser(), self.port.openings
            for message in self._parser.parse_buffer(data) or ():
                if message.get_msgId() >= 0:
                    yield message
                elif message.get_msgId() == mavlink.MAVLINK_MSG_ID_BAD_DATA:
                    self.bad += 1


def send_command(
    sender: Any, command: int, values: Sequence[float], system: int = 1, attempt: int = 0
) -> None:
    """To that system's autopilot."""
    padded = (*values, *[0.0] * (7 - len(values)))
    sender.command_long_send(system, mavlink.MAV_COMP_ID_AUTOPILOT1, command, attempt, *padded)


def is_armed(heartbeat: Any) -> bool:
    return bool(heartbeat and heartbeat.base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED)


def as_float_bits(value: float) -> tuple[float, int]:
    """A parameter's value and type as PX4 sends them: an `int` bit for bit inside the float."""
    if isinstance(value, int):
        return struct.unpack("<f", struct.pack("<i", value))[0], mavlink.MAV_PARAM_TYPE_INT32
    return value, mavlink.MAV_PARAM_TYPE_REAL32


def _new_parser() -> Any:
    parser = mavlink.MAVLink(None)
    parser.robust_parsing = True
    return parser
