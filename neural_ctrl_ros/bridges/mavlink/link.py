"""MAVLink messages over a port."""

from collections.abc import Iterator
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

from neural_ctrl_ros.bridges.port import Port

__all__ = ["Link", "mavlink"]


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


def _new_parser() -> Any:
    parser = mavlink.MAVLink(None)
    parser.robust_parsing = True
    return parser
