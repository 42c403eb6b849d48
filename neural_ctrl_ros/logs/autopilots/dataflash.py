"""An ArduPilot DataFlash log (.BIN)."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pymavlink import mavutil

from neural_ctrl_ros.logs.assembly import switch
from neural_ctrl_ros.logs.autopilots.ardusub_commands import OUTPUTS, ardusub_commands, show_outputs
from neural_ctrl_ros.logs.autopilots.dataflash_records import dataflash_messages
from neural_ctrl_ros.logs.autopilots.flight import NO_COMMANDS, Flight, has_position
from neural_ctrl_ros.logs.options import LogOptions
from neural_ctrl_ros.signals.alignment import sampled
from neural_ctrl_ros.signals.attitudes import unwrapped
from neural_ctrl_ros.signals.log import Event, Log, Series

_POSITIONS, _STATUSES = ("XKF1", "NKF1"), ("XKF4", "NKF4")  # of EKF3, and of EKF2
_TARGETS = ("PSCN", "PSCE", "PSCD")
_ARMING = {10: True, 11: False}  # by the Id of an EV
_HEADING = "ATT.DesYaw"
_MODES = {  # by the name of the firmware, which one of its first messages gives
    "ArduSub": mavutil.mode_mapping_sub,
    "ArduCopter": mavutil.mode_mapping_acm,
    "ArduPlane": mavutil.mode_mapping_apm,
    "ArduRover": mavutil.mode_mapping_rover,
}


def _in_radians(*degrees: float) -> list[float]:
    return [math.radians(angle) for angle in degrees]


_NUMBERS: dict[str, Callable[[Any], Sequence[float]]] = {
    **dict.fromkeys(_POSITIONS, lambda m: (m.PN, m.PE, m.PD, m.VN, m.VE, m.VD)),
    **dict.fromkeys(_STATUSES, lambda m: (has_position(m.SS),)),
    "ATT": lambda m: _in_radians(m.Roll, m.Pitch, m.Yaw),
    "RATE": lambda m: _in_radians(m.R, m.P, m.Y),
    "PSCN": lambda m: (m.TPN,),
    "PSCE": lambda m: (m.TPE,),
    "PSCD": lambda m: (m.TPD,),
    "RCOU": lambda m: [getattr(m, f"C{n + 1}", 0) for n in range(OUTPUTS)],
    "RCIN": lambda m: (m.C1, m.C2, m.C3, m.C4, m.C5, m.C6),
    "BAT": lambda m: (m.Volt,),
    "MODE": lambda m: (m.ModeNum,),
}
_TYPES = {*_NUMBERS, "PARM", "MSG", "EV", "ARM"}


def read_dataflash(path: Path, options: LogOptions) -> Log:
    flight = _DataFlash(path, options)
    if clock := flight.present("ATT", *_POSITIONS):
        flight.choose_pass(clock[0])
    status = flight.condition(next(iter(flight.present(*_STATUSES)), ""))
    states = flight.states(_POSITIONS, "ATT", "RATE", status)
    reference = flight.reference(flight.target(), states)
    armed, voltage = flight.armed(float(states.times[0])), flight.condition("BAT")
    flight.note_changes(armed, "armed", "disarmed")
    commands = NO_COMMANDS
    if "FRAME_CONFIG" in flight.parameters:  # which only ArduSub has
        mode = flight.condition("MODE")
        commands = ardusub_commands(flight, "RCOU", ["RCIN"], voltage, armed, mode)
    elif flight.vehicle:
        flight.warn("it is not ArduSub's, so its outputs are not turned into commands")
    show_outputs(flight, "RCOU")
    flight.show("battery", "V", ["voltage"], voltage)
    return flight.log(states, reference, commands)


class _DataFlash(Flight):
    def __init__(self, path: Path, options: LogOptions) -> None:
        super().__init__(path, options, "ArduPilot")
        self._core = 0  # the estimator's primary one
        self._modes: dict[int, str] = {}
        for place, message in dataflash_messages(path, _TYPES, self._note_damage):
            try:
                self._take(message, place)
            except (AttributeError, TypeError, ValueError):
                self.warn(f"{message.get_type()} is left out: it lacks the usual fields")

    def armed(self, start: float) -> Series:
        """Logging begins after arming, unless LOG_DISARMED is set."""
        changes = self.condition("armed")
        at_first = not (changes.values[0, 0] if changes else self.parameters.get("LOG_DISARMED"))
        start = min([start, *(changes.times[:1] - 1e-3)])
        return switch([start, *changes.times], [at_first, *changes.values[:, 0]])

    def target(self) -> Series:
        """The position controller's, which is logged only while it runs."""
        down = self.series(self.choose("reference", self.present(_TARGETS[-1])))
        if not down:
            return down
        heading = self.condition(_HEADING)
        heading = Series(heading.times, unwrapped(heading.values[:, 0])[:, None])
        axes = (*map(self.series, _TARGETS), heading)
        return Series(down.times, np.hstack([sampled(axis, down.times) for axis in axes]))

    def _note_damage(self) -> None:
        self.warn("it is cut short or damaged: reading what is intact")

    def _take(self, message: Any, place: int) -> None:
        kind, time = message.get_type(), message.TimeUS / 1e6

        def add(name: str, values: Sequence[float]) -> None:
            self.streams[name].add(place, time, time, [*map(float, values)])

        if kind in _STATUSES:
            self._core = max(getattr(message, "PI", 0), 0)
        if kind in _POSITIONS + _STATUSES and getattr(message, "C", self._core) != self._core:
            return
        if kind in _NUMBERS and not getattr(message, "Instance", getattr(message, "Inst", 0)):
            add(kind, _NUMBERS[kind](message))
        if kind == "ATT":
            add(_HEADING, _in_radians(message.DesYaw))
        elif kind == "PARM":
            self.note_parameter(message.Name, message.Value)
        elif kind == "ARM" or (kind == "EV" and message.Id in _ARMING):
            add("armed", (message.ArmState if kind == "ARM" else _ARMING[message.Id],))
        elif kind == "MODE":
            mode = self._modes.get(message.ModeNum, str(message.ModeNum))
            self.events.append(Event(time, 0, "mode", mode))
        elif kind == "MSG":
            text = str(message.Message)
            self._modes = _MODES.get(text.partition(" ")[0], self._modes)
            self.events.append(Event(time, 0, "autopilot", text))
