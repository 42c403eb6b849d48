"""A bridge whose vehicle has a MAVLink autopilot."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from neural_ctrl_ros.bridges.bridge import Battery, Bridge, Notice
from neural_ctrl_ros.bridges.mavlink.autopilot import TEXT_LENGTH, Autopilot
from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.bridges.port import Clock
from neural_ctrl_ros.bridges.settings import BridgeSettings
from neural_ctrl_ros.support.settings import parameter
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_UNKNOWN_VOLTAGE = 65535


class MavlinkSettings(BridgeSettings):
    system: int = parameter(1, "the autopilot's MAVLink system id", "", (1, 254))


class MavlinkBridge(Bridge):
    """It asks for HEARTBEAT and SYS_STATUS itself, and reports the battery and the status text."""

    def __init__(
        self,
        vehicle: Vehicle,
        settings: MavlinkSettings,
        clock: Clock,
        firmware: int,
        streams: Mapping[str, float],
        parameters: Iterable[str],
    ) -> None:
        super().__init__(vehicle, settings, clock)
        streams = {"HEARTBEAT": 10, "SYS_STATUS": 5, **streams}
        self.autopilot = Autopilot(self.port, clock, firmware, settings.system, streams, parameters)
        self.battery: Battery | None = None
        self._restarts, self._text = 0, ""

    @abstractmethod
    def hear(self, message: Any, from_autopilot: bool) -> None: ...

    @abstractmethod
    def send_due(self) -> None:
        """Called on each poll, after what has come was heard."""

    def exchange(self) -> None:
        for message, from_autopilot in self.autopilot.exchange():
            if from_autopilot:
                self._hear_common(message)
            self.hear(message, from_autopilot)
        if self.autopilot.restarts != self._restarts:
            self._restarts = self.autopilot.restarts
            if self.engaged:
                self.trip("the autopilot restarted")
        self.send_due()

    def announce(self, text: str, alarming: bool = False) -> None:
        super().announce(text, alarming)
        self.autopilot.say(text, alarming)

    def forward(self, stamp: float, state: Sequence[float]) -> None:
        self.autopilot.send_navigation(stamp, state)

    def details(self) -> dict[str, Any]:
        details = self.autopilot.details()
        if self.settings.external != "none":
            details["outside_navigation"] = self.why_no_navigation() or "forwarded"
        return details

    def why_no_navigation(self) -> str:
        if self.clock() - self.outside.accepted_at <= self.settings.fault_timeout / 2:
            return ""
        source = "motion capture" if self.settings.external == "pose" else "the outside odometry"
        return self.outside.problem or f"{source} has stopped"

    def _hear_common(self, message: Any) -> None:
        kind = message.get_type()
        if kind == "STATUSTEXT":
            self._text = (self._text if message.chunk_seq else "") + message.text
            if not message.id or len(message.text) < TEXT_LENGTH:  # else another piece follows
                alarming = message.severity <= mavlink.MAV_SEVERITY_WARNING
                self.outputs.append(Notice(f"autopilot: {self._text}", alarming))
                self._text = ""
        elif kind == "SYS_STATUS" and 0 < message.voltage_battery < _UNKNOWN_VOLTAGE:
            current, remaining = message.current_battery, message.battery_remaining
            self.battery = Battery(
                self.clock(),
                message.voltage_battery / 1e3,
                math.nan if current == -1 else current / 100,
                math.nan if remaining < 0 else remaining / 100,
            )
            self.outputs.append(self.battery)
