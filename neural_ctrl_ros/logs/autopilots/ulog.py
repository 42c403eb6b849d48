"""A PX4 ULog, with the topic and field names of old and new firmware."""

from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
from pyulog import ULog

from neural_ctrl_ros.logs.assembly import switch
from neural_ctrl_ros.logs.autopilots.flight import HORIZONTAL, Flight
from neural_ctrl_ros.logs.autopilots.px4_commands import px4_commands
from neural_ctrl_ros.logs.autopilots.ulog_records import check_header, is_cut
from neural_ctrl_ros.logs.options import LogOptions
from neural_ctrl_ros.logs.recording import any_row
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.signals.log import Event, Log, Series

_POSITION, _ATTITUDE, _RATES = (
    "vehicle_local_position",
    "vehicle_attitude",
    "vehicle_angular_velocity",
)
_TRUE_POSITION = "vehicle_local_position_groundtruth"
_TARGETS = ("vehicle_local_position_setpoint", "trajectory_setpoint")
_SETPOINT, _STATUS = "vehicle_attitude_setpoint", "vehicle_status"
_MOTORS, _OUTPUTS, _BATTERY = "actuator_motors", "actuator_outputs", "battery_status"
_ARMED, _LANDED, _CONTROL = "actuator_armed", "vehicle_land_detected", "vehicle_control_mode"


def _array(name: str, count: int) -> str:
    return " ".join(f"{name}[{index}]" for index in range(count))


_FIELDS = {  # of each topic: the first spelling of which it has all
    _POSITION: ["x y z vx vy vz"],
    _TRUE_POSITION: ["x y z vx vy vz"],
    _ATTITUDE: [f"{_array('q', 4)} rollspeed pitchspeed yawspeed", _array("q", 4)],
    _RATES: [_array("xyz", 3)],
    _TARGETS[0]: ["x y z yaw"],
    _TARGETS[1]: [f"{_array('position', 3)} yaw", "x y z yaw"],
    _SETPOINT: [f"{_array('q_d', 4)} {t} yaw_sp_move_rate" for t in ("thrust_body[2]", "thrust")],
    _MOTORS: [_array("control", 12), _array("control", 8)],
    _OUTPUTS: [_array("output", 16)],
    _BATTERY: ["voltage_v"],
    _ARMED: ["armed"],
    _LANDED: ["landed ground_contact", "landed"],
    _CONTROL: ["flag_control_attitude_enabled"],
    _STATUS: ["nav_state"],
}
_VALID = {
    "xy_valid": HORIZONTAL[:2],
    "v_xy_valid": HORIZONTAL[2:],
    "z_valid": [2],
    "v_z_valid": [5],
}
_MODES = {0: "manual", 1: "altitude", 2: "position", 3: "mission", 4: "hold", 5: "return"}
_MODES |= {10: "acro", 12: "descend", 14: "offboard", 15: "stabilized", 17: "take-off", 18: "land"}
_SAMPLE_AGE = 0.5  # s; a sample's own stamp that is older is not to be trusted


def read_ulog(path: Path, options: LogOptions) -> Log:
    flight = Flight(path, options, "PX4")
    try:
        with redirect_stdout(StringIO()), path.open("rb") as file:  # pyulog prints its complaints
            check_header(path)
            ulog = ULog(file, list(_FIELDS), disable_str_exceptions=True)
        for topic in ulog.data_list:  # by name, then instance
            if not flight.present(topic.name):
                _take(flight, topic.name, topic.data)
    except Exception as error:  # it fails in many ways on a broken file
        raise flight.refusal(f"is too damaged to read as a ULog: {error!s:.200}") from None
    for name, value in ulog.initial_parameters.items():
        flight.note_parameter(name, value)
    for text in ulog.logged_messages:
        flight.events.append(Event(text.timestamp / 1e6, 0, "autopilot", text.message.strip()))
    if ulog.file_corruption or is_cut(path):
        flight.warn("it is cut short or damaged: reading what is intact")
    if lost := [dropout.duration for dropout in ulog.dropouts]:
        flight.warn(f"the logger dropped {sum(lost)} ms, in {len(lost)} place(s)")
    if clock := flight.present(_POSITION, _ATTITUDE):
        flight.choose_pass(clock[0])

    has_rates = flight.present(_ATTITUDE) and flight.streams[_ATTITUDE].values.shape[1] > 4
    rates = _ATTITUDE if has_rates and not flight.present(_RATES) else _RATES
    states = flight.states([_POSITION, _TRUE_POSITION], _ATTITUDE, rates, switch([], []))
    target = flight.choose("reference", *([name] for name in flight.present(*_TARGETS)))
    reference = flight.reference(flight.series(target, any_row), states)

    armed, landed, mode = (flight.condition(name) for name in (_ARMED, _LANDED, _STATUS))
    in_air = switch(landed.times, ~landed.values.any(axis=1))
    flight.note_changes(armed, "armed", "disarmed")
    flight.note_changes(switch(landed.times, landed.values[:, 0] == 0), "take-off", "landed")
    for row in np.flatnonzero(np.diff(mode.values[:, 0], prepend=-1)):
        number = int(mode.values[row, 0])
        flight.events.append(Event(mode.times[row], 0, "mode", _MODES.get(number, str(number))))
    commands = px4_commands(flight, [_SETPOINT], [armed, in_air, flight.condition(_CONTROL)])
    _show(flight)
    return flight.log(states, reference, commands)


def _take(flight: Flight, name: str, data: dict[str, Any]) -> None:
    spellings = (spelling.split() for spelling in _FIELDS[name])
    if not (fields := next((names for names in spellings if set(names) <= data.keys()), None)):
        flight.warn(f"{name} is left out: it lacks the fields {_FIELDS[name][-1]}")
        return
    with np.errstate(invalid="ignore"):  # damage may leave a NaN of the signalling kind
        values = np.column_stack([data[field] for field in fields]).astype(float)
    if "thrust_body[2]" in fields:
        values[:, 4] *= -1
    for flag, columns in _VALID.items():
        if name == _POSITION and flag in data:
            values[np.ix_(data[flag] == 0, columns)] = np.nan
    stamps = _stamps(data, name in (_POSITION, _ATTITUDE, _RATES))
    flight.streams[name].extend(np.linspace(0, 1, len(stamps)), stamps, values)


def _stamps(data: dict[str, Any], measured: bool) -> Array:
    """When it was measured, where the log says so; else when it was published."""
    published = data["timestamp"] / 1e6
    sampled = data.get("timestamp_sample", data["timestamp"]) / 1e6
    return sampled if measured and (np.abs(published - sampled) < _SAMPLE_AGE).all() else published


def _show(flight: Flight) -> None:
    motors, outputs = (flight.series(name, any_row, quietly=True) for name in (_MOTORS, _OUTPUTS))
    numbers = range(1, 17)
    if motors:
        flight.show("motor command", "of full", [f"motor {n}" for n in numbers], motors)
    elif outputs:
        varying = np.where(np.ptp(outputs.values, axis=0) > 0, outputs.values, 0.0)
        names = [f"output {n}" for n in numbers]
        flight.show("actuator output", "µs for PWM", names, Series(outputs.times, varying))
    flight.show("battery", "V", ["voltage"], flight.condition(_BATTERY))
