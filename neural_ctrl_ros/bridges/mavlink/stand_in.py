"""The part of an autopilot that every stand-in has: heartbeat, streams, parameters, commands."""

import math
import struct
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from neural_ctrl_ros.bridges.mavlink.link import Link, as_float_bits, mavlink
from neural_ctrl_ros.bridges.port import Clock, Port

_ROUTED = ("MANUAL_CONTROL", "HEARTBEAT", "STATUSTEXT", "VISION_POSITION_DELTA")


class MavlinkStandIn(ABC):
    """System 1, on each of `connections`. An `int` among `parameters` is sent as PX4 would."""

    def __init__(
        self, connections: list[str], clock: Clock, parameters: Mapping[str, float]
    ) -> None:
        self.clock, self.parameters = clock, dict(parameters)
        self.links = [Link(Port(connection, clock)) for connection in connections]
        self.senders = [link.sender(1, mavlink.MAV_COMP_ID_AUTOPILOT1) for link in self.links]
        self.boot()

    @abstractmethod
    def message(self, name: str) -> Any:
        """That message as it stands now, HEARTBEAT included; None if there is nothing to send."""

    @abstractmethod
    def hear(self, message: Any) -> None:
        """Any message but those that this class answers."""

    @abstractmethod
    def obey(self, command: Any) -> int:
        """Carry out a COMMAND_LONG, and return its MAV_RESULT."""

    @property
    def uptime(self) -> float:
        return self.clock() - self._booted_at

    def boot(self) -> None:
        """A fresh link carries only the heartbeat."""
        self._booted_at = self.clock()
        self.periods = [{"HEARTBEAT": 1.0} for _ in self.links]
        self._due: list[dict[str, float]] = [{} for _ in self.links]

    def poll(self) -> None:
        for index, link in enumerate(self.links):
            for message in link.receive():
                link.port.trust_sender()
                self._route(message, link)
                self._answer(message, index)
        now = self.uptime + 1e-9
        for sender, periods, due in zip(self.senders, self.periods, self._due, strict=True):
            for name, period in periods.items():
                if now >= due.get(name, 0.0):
                    due[name] = (math.floor(now / period) + 1) * period
                    if (message := self.message(name)) is not None:
                        sender.send(message)

    def say(self, text: str, severity: int = mavlink.MAV_SEVERITY_CRITICAL) -> None:
        for sender in self.senders:
            sender.statustext_send(severity, text.encode())

    def close(self) -> None:
        for link in self.links:
            link.port.close()

    def _route(self, message: Any, source: Link) -> None:
        if message.get_type() in _ROUTED:
            for link in self.links:
                if link is not source:
                    link.write(message.get_msgbuf())

    def _answer(self, message: Any, index: int) -> None:
        kind, sender = message.get_type(), self.senders[index]
        if kind == "TIMESYNC":
            if message.tc1 == 0:
                sender.timesync_send(max(round(self.uptime * 1e9), 1), message.ts1)
        elif kind in ("PARAM_REQUEST_READ", "PARAM_SET"):
            self._answer_parameter(message, sender)
        elif kind == "COMMAND_LONG":
            is_stream = message.command == mavlink.MAV_CMD_SET_MESSAGE_INTERVAL
            result = self._set_interval(message, index) if is_stream else self.obey(message)
            source = (message.get_srcSystem(), message.get_srcComponent())
            sender.command_ack_send(message.command, result, 0, 0, *source)
        else:
            self.hear(message)

    def _answer_parameter(self, message: Any, sender: Any) -> None:
        if (name := message.param_id) not in self.parameters:
            return
        if message.get_type() == "PARAM_SET":
            given, integer = message.param_value, isinstance(self.parameters[name], int)
            bits = struct.unpack("<i", struct.pack("<f", given))[0]
            self.parameters[name] = bits if integer else given
        value, kind = as_float_bits(self.parameters[name])
        sender.param_value_send(name.encode(), value, kind, len(self.parameters), 65535)

    def _set_interval(self, command: Any, index: int) -> int:
        if (kind := mavlink.mavlink_map.get(round(command.param1))) is None:
            return mavlink.MAV_RESULT_FAILED
        if command.param2 > 0:
            self.periods[index][kind.msgname] = command.param2 / 1e6
        else:
            self.periods[index].pop(kind.msgname, None)
        return mavlink.MAV_RESULT_ACCEPTED
