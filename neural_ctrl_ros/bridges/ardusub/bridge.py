"""The bridge to ArduSub: a wrench in, RC overrides in MANUAL out. It never arms or sets a mode."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from neural_ctrl_ros.bridges.ardusub import navigation
from neural_ctrl_ros.bridges.ardusub.confirmation import Confirmation
from neural_ctrl_ros.bridges.ardusub.outputs import Thrusters
from neural_ctrl_ros.bridges.ardusub.overrides import CENTRED, Overrides
from neural_ctrl_ros.bridges.ardusub.parameter_checks import (
    direction_names,
    parameter_checks,
    parameter_names,
)
from neural_ctrl_ros.bridges.ardusub.settings import MANUAL, ArduSubSettings
from neural_ctrl_ros.bridges.ardusub.signs import listed
from neural_ctrl_ros.bridges.bridge import Applied, State
from neural_ctrl_ros.bridges.check import Check, require
from neural_ctrl_ros.bridges.jobs import Refusal, Steps, wait
from neural_ctrl_ros.bridges.mavlink.bridge import MavlinkBridge
from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.bridges.port import Clock
from neural_ctrl_ros.vehicles.marine import MarineVehicle
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_MOTORS = "SERVO_OUTPUT_RAW"
_OVERSIZED = 1.5  # times a thruster's limit
_STICK = 80  # of 1000; a joystick at rest is within it
_STICK_MEMORY = 1.0  # s for which a moved stick forbids engaging
_SPOOL_TIME = 0.8  # s after arming for which the motors stay at neutral
_INPUT_PERIOD = 0.02  # s between two of ArduSub's readings of the channels
_FOREIGN_SHARE = 0.1
_VOLTAGE_SHARE = 0.2  # of each reading: about a second's mean
_TEST_PULSE = 0.7  # s


class ArduSubBridge(MavlinkBridge):
    settings: ArduSubSettings
    vehicle: MarineVehicle

    def __init__(self, vehicle: Vehicle, settings: ArduSubSettings, clock: Clock) -> None:
        self._stronger_below = {int(digit) for digit in str(settings.stronger_below)}
        self.thrusters = Thrusters(vehicle, (), self._stronger_below)
        fast = (navigation.ATTITUDE, navigation.DEPTH, navigation.POSITION, _MOTORS)
        streams = dict.fromkeys(fast, settings.rate) | {"HEARTBEAT": 20, navigation.STATUS: 10}
        firmware, names = mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA, parameter_names(self.thrusters.frame)
        super().__init__(vehicle, settings, clock, firmware, streams, names)
        self._navigation = navigation.Navigation(
            self.autopilot, clock, settings.rate, settings.position_timeout
        )
        self._overrides = Overrides(self.autopilot, clock, settings.fault_timeout)
        self._confirmation = self._new_confirmation()
        self._nominal = self._curve = self.thrusters.curve()
        self._voltage = math.nan
        self._wrench = np.zeros(6)
        self._station_at = self._stick_at = -math.inf
        self._disarmed_at = clock()
        self._leak = self._owes_neutral = False

    def hear(self, message: Any, from_autopilot: bool) -> None:
        kind = message.get_type()
        if not from_autopilot:
            self._navigation.overhear(message)
            if message.get_srcSystem() == self._overrides.station:
                self._hear_station(message)
        elif kind == _MOTORS:
            self._hear_motors(message)
        elif kind == "SYS_STATUS" and self.battery:
            change = (self.battery.voltage - self._voltage) * _VOLTAGE_SHARE
            self._voltage = self.battery.voltage if math.isnan(change) else self._voltage + change
            self._curve = self.thrusters.curve(self._voltage)
        elif kind == "STATUSTEXT":
            self._leak |= "leak detected" in message.text.lower()
        elif kind == "PARAM_VALUE":
            self._follow_directions()
        elif state := self._navigation.hear(message):
            self._hear_state(state)

    def send_due(self) -> None:
        if not self.autopilot.armed:
            self._disarmed_at = self.clock()
        if self._owes_neutral and not self._link_hazard():
            self._owes_neutral = False
            self._overrides.let_go()
        self._overrides.poll()

    def vet(self, command: Sequence[float]) -> str:
        oversized = self.thrusters.usage(command, self._nominal) > _OVERSIZED
        return "a command is far past the thrusters' limits" if oversized else ""

    def drive(self, command: Sequence[float]) -> None:
        self._overrides.hold(self.thrusters.channels(command, self._curve))

    def coast(self) -> None:
        self._overrides.hold(CENTRED)

    def take_control(self) -> Steps[None]:
        yield from ()
        self.coast()

    def release(self) -> None:
        self._overrides.let_go()
        self._owes_neutral = bool(self._link_hazard())

    def is_settled(self) -> bool:
        return self._overrides.silent

    def forward(self, stamp: float, state: Sequence[float]) -> None:
        super().forward(stamp, state)
        self._navigation.sensor_spoke()

    def hazard(self) -> str:
        link = self._link_hazard() or self.autopilot.lateness(self.settings.fault_timeout)
        if cause := link or next((row.detail for row in self._live() if not row.ok), ""):
            return cause
        settled = self.clock() - self._overrides.began > 1  # our stream ends a pilot failsafe
        if settled and self.autopilot.latest["HEARTBEAT"].system_status > mavlink.MAV_STATE_ACTIVE:
            return "ArduSub is in a failsafe"
        if self._overrides.foreign > _FOREIGN_SHARE:
            return "something else drives the motors"
        return ""

    def own_checks(self) -> list[Check]:
        rows = self._fitness()
        return [*rows, self._confirmation.check()] if len(rows) > 1 else rows

    def requests(self) -> dict[str, Callable[[], Steps[str]]]:
        return {"test_axes": self._test_axes}

    def details(self) -> dict[str, Any]:
        return super().details() | {
            "voltage": self._voltage,
            "position": self._navigation.position_problem() or "valid",
            "foreign_outputs": self._overrides.foreign,
            "confirmed_axes": listed(self._confirmation.axes),
        }

    def _link_hazard(self) -> str:
        """The state may run out a moment before the link that brought it."""
        timeout = self.settings.fault_timeout
        limit = timeout / 2 if self.clock() - self.state_at > timeout else timeout
        return "the link is lost" if self.autopilot.age() > limit else ""

    def _fitness(self) -> list[Check]:
        """What even the test of the axes needs."""
        rows = self.autopilot.checks(self.settings.fault_timeout)
        if not rows[0].ok:
            return rows
        spooled = self.clock() - self._disarmed_at > _SPOOL_TIME or not self.autopilot.armed
        return [
            *rows,
            self.autopilot.streams.check(optional=(navigation.POSITION,)),
            *parameter_checks(self.autopilot.parameters, self.thrusters.frame),
            *self._navigation.checks(),
            *self._live(),
            *([] if spooled else [Check("motors", False, "are starting")]),
        ]

    def _live(self) -> list[Check]:
        now, timeout = self.clock(), self.settings.topside_timeout or math.inf
        rows = (
            ("leak", not self._leak, "none", "leak"),
            ("armed", self.autopilot.armed, "yes", "the vehicle is disarmed"),
            ("mode", self.autopilot.mode == MANUAL, "MANUAL", "the mode is not MANUAL"),
            ("sticks", now - self._stick_at > _STICK_MEMORY, "centred", "the pilot moves a stick"),
            ("topside", now - self._station_at <= timeout, "heard", "no ground station is heard"),
        )
        return [Check(name, ok, good if ok else bad) for name, ok, good, bad in rows]

    def _hear_station(self, message: Any) -> None:
        kind = message.get_type()
        if kind == "HEARTBEAT" and message.type == mavlink.MAV_TYPE_GCS:
            self._station_at = self.clock()
        elif kind == "MANUAL_CONTROL" and message.target == self.settings.system:
            sticks = (message.x, message.y, 2 * (message.z - 500), message.r, message.s, message.t)
            if max(map(abs, sticks)) > _STICK:
                self._stick_at = self.clock()
            elif self._overrides.driving:
                self._overrides.overrule()

    def _hear_motors(self, message: Any) -> None:
        pulses = [getattr(message, f"servo{n + 1}_raw") for n in range(self.thrusters.count)]
        self._overrides.compare(self.thrusters.channels_of_pwm(pulses))
        forces = self.thrusters.forces_of_pwm(pulses, self._curve)
        self._wrench = self.thrusters.wrench(forces)
        if self.state:  # its own 32 bits of time wrap after 72 minutes
            near = self.state.stamp - self.autopilot.time_sync.offset
            ahead = (message.time_usec - near * 1e6 + 2**31) % 2**32 - 2**31
            if abs(ahead) < 1e6:
                command = [*self._wrench.tolist(), 0.0, 0.0, 0.0, 0.0, 0.0]
                stamp = self.state.stamp + ahead / 1e6 - self._loop_delay()
                self.outputs.append(Applied(stamp, command, forces))

    def _loop_delay(self) -> float:
        """From a state's stamp until the motors' message shows the command that answered it."""
        sampling = (_INPUT_PERIOD + 1 / self.settings.rate) / 2
        return self.answer_time + self.autopilot.time_sync.round_trip / 2 + sampling

    def _hear_state(self, state: State) -> None:
        values = list(state.values)
        if self.engaged and not self._confirmation.covers_position:  # a DVL that locked only later
            values[0] = values[1] = values[7] = values[8] = math.nan
        if self.state and not self.engaged and 0 < (dt := state.stamp - self.state.stamp) < 0.5:
            by_hand = self.autopilot.armed and self.autopilot.mode == MANUAL
            self._confirmation.signs.update(dt, self._wrench, values[7:], by_hand)
            if news := self._confirmation.news():
                self.announce(news)
        self.report_state(state.stamp, values)

    def _follow_directions(self) -> None:
        values, names = self.autopilot.parameters.values, direction_names(self.thrusters.frame)
        directions = [-1 if values.get(name, 1) < 0 else 1 for name in names]
        if directions != self.thrusters.directions:
            if self._overrides.driving:
                self.trip("a motor's direction was changed")
            self.thrusters = Thrusters(self.vehicle, directions, self._stronger_below)
            self._confirmation = self._new_confirmation()

    def _new_confirmation(self) -> Confirmation:
        return Confirmation(
            self.vehicle,
            self.thrusters.directions,
            self.settings.signs,
            lambda: not self._navigation.position_problem(),
        )

    def _test_axes(self) -> Steps[str]:
        if self.engaged:
            raise Refusal("disengage first")
        require(self._fitness())
        self.announce("testing the axes")
        try:
            for wrench in self._confirmation.test_pulses():
                self.drive(wrench.tolist())
                if (yield from wait(self.clock, _TEST_PULSE, self.hazard)):
                    raise Refusal(f"stopped: {self.hazard()}")
        finally:
            self.release()
        if not (row := self._confirmation.check()).ok:
            raise Refusal(row.detail)
        return row.detail
