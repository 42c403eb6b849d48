"""An autopilot's parameters. They are only ever read."""

import math
import struct
from collections.abc import Callable, Iterable
from typing import Any

from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.bridges.port import Clock

_PERIOD = 0.02  # s between requests for values that are missing; ArduPilot queues only 20
_REFRESH = 0.1  # s between requests afterwards: a change is not always announced on our link
_ATTEMPTS = 4  # after which the firmware is taken not to have it


class Parameters:
    """`bytewise`: integers travel bit for bit inside the float, as PX4 sends them."""

    def __init__(self, names: Iterable[str], clock: Clock, bytewise: bool) -> None:
        self.values: dict[str, float] = {}
        self._clock, self._bytewise = clock, bytewise
        self._attempts = dict.fromkeys(names, 0)
        self._due = -math.inf

    @property
    def complete(self) -> bool:
        return bool(self.values) and not self._missing()

    def poll(self, sender: Any, system: int, component: int) -> None:
        if (now := self._clock()) >= self._due and self._attempts:
            missing = self._missing()
            self._due = now + (_PERIOD if missing else _REFRESH)
            name = min(missing or self._attempts, key=self._attempts.__getitem__)
            self._attempts[name] += 1
            sender.param_request_read_send(system, component, name.encode(), -1)

    def hear(self, message: Any) -> None:
        if message.param_id in self._attempts:
            value = message.param_value
            if self._bytewise and message.param_type != mavlink.MAV_PARAM_TYPE_REAL32:
                start = mavlink.HEADER_LEN_V2 if message.get_msgbuf()[0] == 0xFD else 6
                value = struct.unpack_from("<i", message.get_msgbuf(), start)[0]
            self.values[message.param_id] = value

    def forget(self) -> None:
        self.values.clear()
        self._attempts = dict.fromkeys(self._attempts, 0)

    def check(
        self, name: str, accepts: Callable[[float], bool], fix: str, critical: bool = True
    ) -> Check:
        """`fix` follows 'set it to': the value, and why."""
        if (value := self.values.get(name)) is None:
            return Check(name, False, "the autopilot has not given its value", critical)
        if math.isfinite(value) and accepts(value):
            return Check(name, True, f"is {value:g}", critical)
        return Check(name, False, f"is {value:g}: set it to {fix}", critical)

    def _missing(self) -> list[str]:
        return [
            name
            for name, attempts in self._attempts.items()
            if name not in self.values and attempts < _ATTEMPTS
        ]
