"""A MAVLink telemetry log (.tlog) of ArduSub or PX4, on the autopilot's own clock."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pymavlink.dialects.v20 import ardupilotmega as mavlink
from pymavlink.mavutil import mode_string_v10

from neural_ctrl_ros.bridges.frames import to_world
from neural_ctrl_ros.logs.autopilots.ardusub_commands import OUTPUTS, ardusub_commands, show_outputs
from neural_ctrl_ros.logs.autopilots.flight import NO_COMMANDS, Commands, Flight, has_position
from neural_ctrl_ros.logs.autopilots.px4_commands import px4_commands
from neural_ctrl_ros.logs.autopilots.tlog_frames import tlog_messages
from neural_ctrl_ros.logs.options import LogOptions
from neural_ctrl_ros.logs.recording import any_row
from neural_ctrl_ros.signals.log import Event, Log, Series

_POSITIONS = ("ODOMETRY", "LOCAL_POSITION_NED", "GLOBAL_POSITION_INT")
_ATTITUDES = ("ATTITUDE_QUATERNION", "ATTITUDE", "ODOMETRY attitude")
_TARGETS = ("POSITION_TARGET_LOCAL_NED", "SET_POSITION_TARGET_LOCAL_NED")
_SETPOINTS = ["ATTITUDE_TARGET", "SET_ATTITUDE_TARGET"]
_STATUSES = ("EKF_STATUS_REPORT", "ESTIMATOR_STATUS")
_PULSES, _CHANNELS = "SERVO_OUTPUT_RAW", ["RC_CHANNELS_OVERRIDE", "RC_CHANNELS"]
_STICKS = "MANUAL_CONTROL"
_TO_THE_AUTOPILOT = (_TARGETS[1], _SETPOINTS[1], _CHANNELS[0], _STICKS)
_WRAP = 2**32 / 1e6  # s; SERVO_OUTPUT_RAW counts microseconds in 32 bits
_UNKNOWN_VOLTAGE = 65535
_NAN = math.nan


def _odometry(m: Any) -> Sequence[float]:
    velocity = (m.vx, m.vy, m.vz)
    in_body = m.child_frame_id == mavlink.MAV_FRAME_BODY_FRD
    return (m.x, m.y, m.z, *(to_world(m.q, velocity) if in_body else velocity))


def _target(m: Any) -> Sequence[float]:
    local = m.coordinate_frame == mavlink.MAV_FRAME_LOCAL_NED
    by_bit = {1: m.x, 2: m.y, 4: m.z, mavlink.POSITION_TARGET_TYPEMASK_YAW_IGNORE: m.yaw}
    return [value if local and not m.type_mask & bit else _NAN for bit, value in by_bit.items()]


def _setpoint(m: Any) -> Sequence[float] | None:
    if m.type_mask & mavlink.ATTITUDE_TARGET_TYPEMASK_ATTITUDE_IGNORE:
        return None
    # What the autopilot reports there is its rate loop's setpoint, not a feed-forward.
    ignored = m.type_mask & mavlink.ATTITUDE_TARGET_TYPEMASK_BODY_YAW_RATE_IGNORE
    return (*m.q, m.thrust, 0.0 if ignored or m.get_type() == _SETPOINTS[0] else m.body_yaw_rate)


def _pulses(m: Any) -> Sequence[float] | None:
    return None if m.port else [getattr(m, f"servo{n + 1}_raw") for n in range(OUTPUTS)]


_NUMBERS: dict[str, Callable[[Any], Sequence[float] | None]] = {
    "ODOMETRY": _odometry,
    "LOCAL_POSITION_NED": lambda m: (m.x, m.y, m.z, m.vx, m.vy, m.vz),
    "GLOBAL_POSITION_INT": lambda m: (_NAN, _NAN, -m.relative_alt / 1e3, _NAN, _NAN, m.vz / 100),
    "ATTITUDE": lambda m: (m.roll, m.pitch, m.yaw, m.rollspeed, m.pitchspeed, m.yawspeed),
    _ATTITUDES[0]: lambda m: (m.q1, m.q2, m.q3, m.q4, m.rollspeed, m.pitchspeed, m.yawspeed),
    **dict.fromkeys(_TARGETS, _target),
    **dict.fromkeys(_SETPOINTS, _setpoint),
    **dict.fromkeys(_STATUSES, lambda m: (has_position(m.flags),)),
    **dict.fromkeys(_CHANNELS, lambda m: [getattr(m, f"chan{n + 1}_raw") for n in range(6)]),
    _PULSES: _pulses,
    _STICKS: lambda m: (m.x, m.y, m.z, m.r),
    "HEARTBEAT": lambda m: (m.base_mode & mavlink.MAV_MODE_FLAG_SAFETY_ARMED, m.custom_mode),
    "EXTENDED_SYS_STATE": lambda m: (m.landed_state != mavlink.MAV_LANDED_STATE_ON_GROUND,),
    "SYS_STATUS": lambda m: (
        None if m.voltage_battery == _UNKNOWN_VOLTAGE else (m.voltage_battery / 1e3,)
    ),
}


def read_tlog(path: Path, options: LogOptions) -> Log:
    flight = _Telemetry(path, options)
    attitude = max(_ATTITUDES, key=lambda name: len(flight.streams[name]))
    if clock := flight.present(attitude, *_POSITIONS):
        flight.choose_pass(clock[0])
    status = flight.condition(next(iter(flight.present(*_STATUSES)), ""))
    states = flight.states(flight.positions(), attitude, attitude, status)
    target = flight.choose("reference", *([name] for name in flight.present(*_TARGETS)))
    reference = flight.reference(flight.series(target, any_row), states)
    flight.date_events()
    return flight.log(states, reference, flight.commands())


class _Telemetry(Flight):
    def __init__(self, path: Path, options: LogOptions) -> None:
        super().__init__(path, options)
        self._damaged, self._uptime, self._mode = 0, _NAN, ""
        self._heartbeat = heartbeat = self._autopilot()
        system, component = heartbeat.get_srcSystem(), heartbeat.get_srcComponent()
        self.sources["autopilot"] = f"system {system}, component {component}"
        types = (*_NUMBERS, "PARAM_VALUE", "STATUSTEXT")
        for place, received, message in tlog_messages(path, types, self._count_damage):
            if message.get_type() in _TO_THE_AUTOPILOT:
                if getattr(message, "target_system", getattr(message, "target", 0)) in (0, system):
                    self._take(message, place, received, _NAN)
            elif (message.get_srcSystem(), message.get_srcComponent()) == (system, component):
                self._take(message, place, received, self._stamp_of(message))
        if self._damaged:
            self.warn(f"left out {self._damaged} damaged or cut frames")

    def positions(self) -> list[str]:
        """The fastest first, but depth alone last, unless the others cover little of it."""
        *full, depth = _POSITIONS
        full.sort(key=lambda name: -len(self.streams[name]))
        spans = [
            np.ptp(self.streams[n].received) if self.present(n) else 0 for n in (full[0], depth)
        ]
        return [*full, depth] if spans[0] >= spans[1] / 2 else [depth, *full]

    def date_events(self) -> None:
        events = self.notes("events")
        times = self.dated(np.array([event.time for event in events])).tolist()
        self.events += [replace(e, time=time) for e, time in zip(events, times, strict=True)]

    def commands(self) -> Commands:
        beats, voltage = self.condition("HEARTBEAT"), self.condition("SYS_STATUS")
        armed, mode = (Series(beats.times, beats.values[:, i : i + 1]) for i in (0, 1))
        self.note_changes(armed, "armed", "disarmed")
        commands = NO_COMMANDS
        if self._heartbeat.autopilot == mavlink.MAV_AUTOPILOT_PX4:
            in_air = self.condition("EXTENDED_SYS_STATE")
            self.note_changes(in_air, "take-off", "landed")
            commands = px4_commands(self, _SETPOINTS, [armed, in_air])
            if commands[0] and not in_air:
                self.warn("it has no EXTENDED_SYS_STATE: time on the ground counts as flight")
        elif self._heartbeat.type == mavlink.MAV_TYPE_SUBMARINE:
            commands = ardusub_commands(self, _PULSES, _CHANNELS, voltage, armed, mode)
        elif self.vehicle:
            self.warn("it is neither ArduSub's nor PX4's, so its outputs are not made commands")
        show_outputs(self, _PULSES)
        sticks = ("forward", "right", "throttle", "yaw right")
        self.show("pilot's sticks", "of 1000", sticks, self.condition(_STICKS))
        self.show("battery", "V", ["voltage"], voltage)
        return commands

    def _autopilot(self) -> Any:
        """Its heartbeat. Cameras, companions and ground stations have heartbeats too."""
        found: dict[str, Any] = {}
        for _, _, beat in tlog_messages(self.path, ["HEARTBEAT"], lambda: None):
            if (
                beat.autopilot != mavlink.MAV_AUTOPILOT_INVALID
                and beat.type != mavlink.MAV_TYPE_GCS
            ):
                system = str(beat.get_srcSystem())
                if system not in found or beat.get_srcComponent() == mavlink.MAV_COMP_ID_AUTOPILOT1:
                    found[system] = beat
        if not found:
            raise self.refusal("has no heartbeat of an autopilot: record while one is connected")
        wanted = self.options.namespace or ("" if len(found) > 1 else next(iter(found)))
        if wanted not in found:
            raise self.refusal(f"give --namespace one of its autopilots' ids, {', '.join(found)}")
        return found[wanted]

    def _count_damage(self) -> None:
        self._damaged += 1

    def _stamp_of(self, message: Any) -> float:
        kind = message.get_type()
        if kind == _PULSES:
            stamp = message.time_usec / 1e6
            laps = (self._uptime - stamp) / _WRAP
            return stamp + _WRAP * round(laps) if math.isfinite(laps) else stamp
        if kind == "ODOMETRY":
            self._uptime = message.time_usec / 1e6
        elif hasattr(message, "time_boot_ms"):
            self._uptime = message.time_boot_ms / 1e3
        else:
            return _NAN
        return self._uptime

    def _take(self, message: Any, place: int, received: float, stamp: float) -> None:
        kind, events = message.get_type(), self.all_notes["events"]
        if kind in _NUMBERS and (values := _NUMBERS[kind](message)):
            self.streams[kind].add(place, received, stamp, values)
        if kind == "ODOMETRY":
            turning = (*message.q, message.rollspeed, message.pitchspeed, message.yawspeed)
            self.streams[_ATTITUDES[2]].add(place, received, stamp, turning)
        elif kind == "PARAM_VALUE":
            self.note_parameter(message.param_id, message.param_value)
        elif kind == "STATUSTEXT":
            events.append((place, Event(received, 0, "autopilot", message.text)))
        elif kind == "HEARTBEAT" and (mode := mode_string_v10(message)) != self._mode:
            self._mode = mode
            events.append((place, Event(received, 0, "mode", mode)))
