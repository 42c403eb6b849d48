"""The one autopilot on a link: who it is, whether it lives, its clock, and commands to it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.bridges.frames import swap_attitude, swap_state, swap_world
from neural_ctrl_ros.bridges.jobs import Refusal, Steps, wait
from neural_ctrl_ros.bridges.mavlink.link import Link, is_armed, mavlink, send_command
from neural_ctrl_ros.bridges.mavlink.parameters import Parameters
from neural_ctrl_ros.bridges.mavlink.streams import Streams
from neural_ctrl_ros.bridges.mavlink.time_sync import TimeSync
from neural_ctrl_ros.bridges.outside_navigation import POSE_SIZE
from neural_ctrl_ros.bridges.port import Clock, Port
from neural_ctrl_ros.signals.attitudes import angles_of

COMPONENT = mavlink.MAV_COMP_ID_ONBOARD_COMPUTER
_ACK_TIME, _ATTEMPTS = 0.5, 3  # s, and how often a command is sent
_RESTART = 1.0  # s by which its clock must go back
TEXT_LENGTH = 50
_UNKNOWN_COVARIANCE = [math.nan] * 21


class Autopilot:
    """`firmware` is a MAV_AUTOPILOT value; `system` its id. We speak as a part of that system."""

    def __init__(
        self,
        port: Port,
        clock: Clock,
        firmware: int,
        system: int,
        streams: Mapping[str, float],
        parameters: Iterable[str],
    ) -> None:
        self.link, self.system, self.component = Link(port), system, mavlink.MAV_COMP_ID_AUTOPILOT1
        self.sender = self.link.sender(system, COMPONENT)
        self.time_sync, self.streams = TimeSync(clock), Streams(streams, clock)
        self.parameters = Parameters(parameters, clock, firmware == mavlink.MAV_AUTOPILOT_PX4)
        self.latest: dict[str, Any] = {}  # its last message of each type
        self.restarts = 0
        self._clock, self._firmware = clock, firmware
        self._heard: dict[str, float] = {}
        self._heard_at = self._heartbeat_due = -math.inf
        self._uptime, self._uptime_at = -math.inf, clock()
        self._results: dict[int, int] = {}
        self._stranger = ""

    @property
    def armed(self) -> bool:
        return is_armed(self.latest.get("HEARTBEAT"))

    @property
    def mode(self) -> int | None:
        return self.latest["HEARTBEAT"].custom_mode if "HEARTBEAT" in self.latest else None

    def age(self, kind: str = "") -> float:
        """Since its last message of that type, or of any."""
        return self._clock() - (self._heard.get(kind, -math.inf) if kind else self._heard_at)

    def stamp(self, uptime: float) -> float:
        """Its time on our clock; NaN until the clocks have been compared."""
        self._note_uptime(uptime)
        return uptime + self.time_sync.offset

    def exchange(self) -> Iterator[tuple[Any, bool]]:
        """Each message that has come, and whether the autopilot sent it. Then sends what is due."""
        for message in self.link.receive():
            yield message, self._hear(message)
        now = self._clock()
        if now >= self._heartbeat_due:
            self._heartbeat_due = now + 1.0
            self.greet(mavlink.MAV_TYPE_ONBOARD_CONTROLLER)
        if self.age() < 1.5:
            self.time_sync.poll(self.sender)
            self.streams.poll(self._request_stream)
            self.parameters.poll(self.sender, self.system, self.component)

    def greet(self, role: int) -> None:
        """A heartbeat of that MAV_TYPE."""
        status = mavlink.MAV_STATE_ACTIVE
        self.sender.heartbeat_send(role, mavlink.MAV_AUTOPILOT_INVALID, 0, 0, status)

    def send_command(self, command: int, *values: float, attempt: int = 0) -> None:
        send_command(self.sender, command, values, self.system, attempt)

    def command(self, what: str, command: int, *values: float) -> Steps[None]:
        """Send it until it is acknowledged. `what` completes 'the autopilot refuses to'."""
        self._results.pop(command, None)
        for attempt in range(_ATTEMPTS):
            self.send_command(command, *values, attempt=attempt)
            yield from wait(self._clock, _ACK_TIME, lambda: self._is_final(command))
            if self._is_final(command):
                break
        if (result := self._results.get(command)) is None:
            raise Refusal(f"the autopilot does not answer the request to {what}")
        if result != mavlink.MAV_RESULT_ACCEPTED:
            raise Refusal(f"the autopilot refuses to {what}")

    def say(self, text: str, alarming: bool) -> None:
        """Status text for the pilot's ground station."""
        severity = mavlink.MAV_SEVERITY_CRITICAL if alarming else mavlink.MAV_SEVERITY_NOTICE
        self.sender.statustext_send(severity, f"NC {text}".encode()[:TEXT_LENGTH])

    def send_navigation(self, stamp: float, state: Sequence[float]) -> None:
        """A pose or a whole state, in the only forms that both firmwares fuse."""
        microseconds = max(round(stamp * 1e6), 0)
        if len(state) == POSE_SIZE:
            angles = angles_of(np.array([swap_attitude(state[3:])]))[0]
            self.sender.vision_position_estimate_send(
                microseconds, *swap_world(state[:3]), *angles, _UNKNOWN_COVARIANCE
            )
            return
        theirs = swap_state(state)
        self.sender.odometry_send(
            microseconds,
            mavlink.MAV_FRAME_LOCAL_FRD,
            mavlink.MAV_FRAME_BODY_FRD,
            *theirs[:3],
            theirs[3:7],
            *theirs[7:],
            _UNKNOWN_COVARIANCE,
            _UNKNOWN_COVARIANCE,
            0,
            mavlink.MAV_ESTIMATOR_TYPE_VISION,
        )

    def lateness(self, timeout: float) -> str:
        """A link that queues delivers as steadily as ever, so silence does not show it."""
        delay = self.time_sync.recent_round_trip
        return f"the link is {delay:.2f} s late" if delay > timeout / 3 else ""

    def checks(self, timeout: float) -> list[Check]:
        """Until the link is up, there is only that row."""
        port = self.link.port
        if self.age() > timeout:
            why = self._stranger or port.problem or "nothing arrives from the autopilot"
            return [Check("link", False, f"{port.text}: {why}")]
        if port.rivalry:
            fix = "give each vehicle a port of its own"
            return [Check("link", False, f"{port.rivalry} both are system {self.system}: {fix}")]
        if lateness := self.lateness(timeout):
            return [Check("link", False, f"{port.text}: {lateness}")]
        trip = self.time_sync.round_trip
        synced = math.isfinite(self.time_sync.offset)
        read = self.parameters.complete
        return [
            Check("link", True, f"{port.text}: system {self.system}"),
            Check("clock", synced, f"round trip {trip * 1e3:.1f} ms" if synced else "no TIMESYNC"),
            Check("parameters", read, "read" if read else "still being read"),
        ]

    def details(self) -> dict[str, Any]:
        return {
            "link_age_s": self.age(),
            "round_trip_ms": self.time_sync.round_trip * 1e3,
            "bad_packets": self.link.bad,
            "armed": self.armed,
            "autopilot_mode": self.mode,
        }

    def _hear(self, message: Any) -> bool:
        kind, source = message.get_type(), (message.get_srcSystem(), message.get_srcComponent())
        ours = source == (self.system, self.component)
        if kind == "HEARTBEAT" and message.autopilot != mavlink.MAV_AUTOPILOT_INVALID:
            if message.autopilot != self._firmware:
                self._stranger = "another kind of autopilot answers" if ours else self._stranger
                return False
            if source[0] != self.system:
                self._stranger = f"only system {source[0]} answers: set bridge.system to that"
        elif kind == "HEARTBEAT" or "HEARTBEAT" not in self.latest:
            return False
        if not (ours and self.link.port.trust_sender()):
            return False
        self._stranger = ""
        self.latest[kind] = message
        self._heard_at = self._heard[kind] = self._clock()
        self.streams.counts[kind] += 1
        if kind == "TIMESYNC":
            self._note_uptime((message.tc1 or message.ts1) / 1e9)
            self.time_sync.hear(message, self.sender)
        elif kind == "PARAM_VALUE":
            self.parameters.hear(message)
        elif kind == "COMMAND_ACK" and message.target_component in (0, COMPONENT):
            self._results[message.command] = message.result
        return True

    def _note_uptime(self, uptime: float) -> None:
        """After a restart it is younger than before, or than the silence since."""
        silence, self._uptime_at = self._clock() - self._uptime_at, self._clock()
        born_since = uptime < silence + min(_RESTART, self._uptime - _RESTART)
        if born_since or uptime < self._uptime - _RESTART:
            self.restarts += 1
            self.latest = {"HEARTBEAT": self.latest["HEARTBEAT"]}
            self._heard.clear()
            for part in (self.time_sync, self.streams, self.parameters):
                part.forget()
        self._uptime = uptime

    def _is_final(self, command: int) -> bool:
        passing = (None, mavlink.MAV_RESULT_TEMPORARILY_REJECTED, mavlink.MAV_RESULT_IN_PROGRESS)
        return self._results.get(command) not in passing

    def _request_stream(self, name: str, rate: float) -> None:
        number = getattr(mavlink, f"MAVLINK_MSG_ID_{name}")
        self.send_command(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, number, 1e6 / rate if rate else -1)
