"""A rehearsal's pilot: a ground station with a joystick, on a link of its own."""

import math
import random
from collections.abc import Iterator
from typing import Any

from neural_ctrl_ros.bridges.mavlink.link import Link, is_armed, mavlink, send_command
from neural_ctrl_ros.bridges.port import Clock, Port
from neural_ctrl_ros.maths.records import Array

_JOYSTICK_PERIOD = 0.04  # s, as in QGroundControl
_DEPTH = 2.0  # m
_DOUBLETS = (1, -1, -1, 1, 1, -1, -1, 1)
_STICKS = {"up": 450, "forward": 330, "right": 330, "turn": 210}  # of 1000: gentle


class Pilot:
    """Arms once the vehicle is `ready`, dives, tries each axis, and lets go of the sticks."""

    def __init__(self, port: int, clock: Clock, truth: Array) -> None:
        self.link = Link(Port(f"udpin:127.0.0.1:{port}", clock))
        self.sender = self.link.sender(255, mavlink.MAV_COMP_ID_MISSIONPLANNER)
        self.sticks = dict.fromkeys(_STICKS, 0)
        self.buttons = 0
        self.connected = self.has_joystick = True
        self.tries_axes, self.needs_position = True, True
        self.done = False
        self.latest: dict[str, Any] = {}  # from the autopilot
        self.texts: list[str] = []
        self._clock, self._truth = clock, truth
        self._heartbeat_due = self._joystick_due = -math.inf
        self._jitter = random.Random(0)
        self._script = self._drive()

    @property
    def armed(self) -> bool:
        return is_armed(self.latest.get("HEARTBEAT"))

    def command(self, command: int, *values: float) -> None:
        send_command(self.sender, command, values)

    def set_parameter(self, name: str, value: float) -> None:
        self.sender.param_set_send(1, 1, name.encode(), value, mavlink.MAV_PARAM_TYPE_REAL32)

    def poll(self) -> None:
        for message in self.link.receive():
            self.link.port.trust_sender()
            if message.get_type() == "STATUSTEXT":
                self.texts.append(message.text)
            elif message.get_srcComponent() == mavlink.MAV_COMP_ID_AUTOPILOT1:
                self.latest[message.get_type()] = message
        now = self._clock()
        self.done = next(self._script, True)
        if self.connected and now >= self._heartbeat_due:
            self._heartbeat_due = now + 1.0
            self.sender.heartbeat_send(mavlink.MAV_TYPE_GCS, mavlink.MAV_AUTOPILOT_INVALID, 0, 0, 0)
        if self.connected and self.has_joystick and now >= self._joystick_due:
            self._joystick_due = now + _JOYSTICK_PERIOD * self._jitter.uniform(0.85, 1.05)
            up, forward, right, turn = self.sticks.values()
            self.sender.manual_control_send(1, forward, right, 500 + up // 2, turn, self.buttons)

    def _drive(self) -> Iterator[bool]:
        interval = mavlink.MAV_CMD_SET_MESSAGE_INTERVAL
        wanted = mavlink.EKF_POS_HORIZ_REL if self.needs_position else mavlink.EKF_POS_VERT_ABS
        while not getattr(self.latest.get("EKF_STATUS_REPORT"), "flags", 0) & wanted:
            self.command(interval, mavlink.MAVLINK_MSG_ID_EKF_STATUS_REPORT, 5e5)
            yield from self._wait(0.5)
        yield from self._wait(3.0)
        while not self.armed:
            self.command(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 1)
            yield from self._wait(1.1)
        yield from self._dive()
        for axis, size in _STICKS.items() if self.tries_axes else ():
            for sign in (*_DOUBLETS, 0):
                self.sticks[axis] = sign * size
                yield from self._wait(0.7)
        yield from self._dive()

    def _dive(self) -> Iterator[bool]:
        self.sticks["up"] = -800
        while self._truth[2] > -_DEPTH:
            yield False
        self.sticks["up"] = 0

    def _wait(self, seconds: float) -> Iterator[bool]:
        end = self._clock() + seconds
        while self._clock() < end:
            yield False
