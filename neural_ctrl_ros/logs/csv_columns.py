"""The columns that a CSV log may have: for reading one, and for writing one."""

from functools import lru_cache

from neural_ctrl_ros.support import units
from neural_ctrl_ros.support.column_mapping import split_unit
from neural_ctrl_ros.support.table_cells import Column
from neural_ctrl_ros.support.units import Units, plain
from neural_ctrl_ros.vehicles.allocation import MAX_THRUSTERS

POSITION, QUATERNION, ANGLES = ("x", "y", "z"), ("qw", "qx", "qy", "qz"), ("roll", "pitch", "yaw")
VELOCITY, RATES = ("vx", "vy", "vz"), ("wx", "wy", "wz")
REFERENCE = ("ref_x", "ref_y", "ref_z", "ref_yaw")
WRENCH = ("fx", "fy", "fz", "tx", "ty", "tz")
ATTITUDE_THRUST = ("thrust", "cmd_roll", "cmd_pitch", "cmd_yaw", "cmd_yaw_rate")
THRUSTERS = tuple(f"thruster_{number + 1}" for number in range(MAX_THRUSTERS))

SIGNALS: dict[str, Units] = {
    "time": units.DURATION,
    **dict.fromkeys((*POSITION, "depth", *REFERENCE[:3], "ref_depth"), units.LENGTH),
    **dict.fromkeys((*QUATERNION, "acting"), {}),  # noqa: RUF024
    **dict.fromkeys((*ANGLES, "ref_yaw", *ATTITUDE_THRUST[1:4]), units.ANGLE),
    **dict.fromkeys(VELOCITY, units.SPEED),
    **dict.fromkeys((*RATES, "cmd_yaw_rate"), units.TURN_RATE),
    **dict.fromkeys((*WRENCH[:3], "thrust", *THRUSTERS), units.FORCE),
    **dict.fromkeys(WRENCH[3:], units.TORQUE),
    "voltage": units.VOLTAGE,
}
_FIELDS = {  # of ROS messages, as `rostopic echo -p` and PlotJuggler end their headings
    f"{field}{name[-1]}": name
    for field, names in {
        "position": POSITION,
        "orientation": QUATERNION,
        "twistlinear": VELOCITY,
        "twistangular": RATES,
        "force": WRENCH[:3],
        "torque": WRENCH[3:],
    }.items()
    for name in names
}
_NAMES = {plain(name): name for name in SIGNALS} | _FIELDS
_NAMES |= {"t": "time", "timestamp": "time", "armed": "acting"}
_NAMES |= {f"pos{axis}": axis for axis in POSITION}
_ANY_UNIT = {unit: 1.0 for known in SIGNALS.values() for unit in known}
_PARENTS = ("pose", "twist", "wrench")


def heading_of(name: str) -> str:
    """With the SI unit."""
    return f"{name} ({next(iter(SIGNALS[name]))})" if SIGNALS[name] else name


@lru_cache(maxsize=4096)
def column_named(place: int, heading: str) -> Column:
    """It has no name if it is none of ours."""
    for stem, unit in ((heading, ""), split_unit(heading, _ANY_UNIT)):
        key = plain(stem)
        nested = (n for field, n in _FIELDS.items() if key.endswith(field) and _is_in(key, field))
        if name := _NAMES.get(key) or next(nested, ""):
            return Column(place, heading, name, "" if unit == "-" else unit)
    return Column(place, heading, "", "")


def _is_in(key: str, field: str) -> bool:
    """Whether the field is that of a message, rather than, say, a target_position_x."""
    return key.removesuffix(field).endswith(_PARENTS)
