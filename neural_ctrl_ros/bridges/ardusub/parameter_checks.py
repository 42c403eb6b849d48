"""The parameters of ArduSub that the bridge relies on."""

from functools import partial
from math import isclose

from neural_ctrl_ros.bridges.ardusub.mixer import Frame
from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.bridges.mavlink.parameters import Parameters

STATION_IDS = ("SYSID_MYGCS", "MAV_GCS_SYSID")  # up to 4.5, and later
_MAPPED = ("PITCH", "ROLL", "THROTTLE", "YAW", "FORWARD", "LATERAL")
_IGNORE_OVERRIDES = 2
_EXACT = "or the thrust differs from the command"


def exact_values(frame: Frame) -> dict[str, float]:
    """Those with which an override reaches the motors unchanged, on ArduSub 4.5."""
    values: dict[str, float] = {"FRAME_CONFIG": frame.config, "ACRO_YAW_P": 3.375}
    values |= {"MOT_PWM_MIN": 1100, "MOT_PWM_MAX": 1900, "MOT_BAT_CURR_MAX": 0}
    if frame.config == 1:
        values["MOT_FV_CPLNG_K"] = 0
    for n in range(1, 7):
        values |= {f"RC{n}_MIN": 1100, f"RC{n}_MAX": 1900, f"RC{n}_REVERSED": 0}
        values[f"RC{n}_TRIM"] = 1100 if n == 3 else 1500
    return values | {f"SERVO{n}_FUNCTION": 32 + n for n in range(1, len(frame.factors) + 1)}


def direction_names(frame: Frame) -> list[str]:
    return [f"MOT_{n}_DIRECTION" for n in range(1, len(frame.factors) + 1)]


def parameter_names(frame: Frame) -> list[str]:
    return [
        *STATION_IDS,
        *direction_names(frame),
        *("VISO_TYPE", "RC_OPTIONS", "RC_OVERRIDE_TIME"),
        *("FS_PILOT_INPUT", "FS_PILOT_TIMEOUT", "FS_GCS_ENABLE", "FS_LEAK_ENABLE"),
        *exact_values(frame),
        *(f"RCMAP_{name}" for name in _MAPPED),
    ]


def parameter_checks(parameters: Parameters, frame: Frame) -> list[Check]:
    check, values, exact = parameters.check, parameters.values, exact_values(frame)
    if STATION_IDS[1] in values:  # the firmware that renamed it also centres the throttle
        exact["RC3_TRIM"] = 1500
    exact |= {f"RCMAP_{name}": n for n, name in enumerate(_MAPPED, 1) if f"RCMAP_{name}" in values}
    rows = [
        check(name, partial(isclose, value, abs_tol=1e-3), f"{value:g}, {_EXACT}")
        for name, value in exact.items()
    ]
    rows += [check(name, lambda v: abs(v) == 1, "1 or -1") for name in direction_names(frame)]
    return [
        check(STATION_IDS[STATION_IDS[1] in values], lambda v: 0 < v < 256, "255"),
        check("FS_PILOT_INPUT", bool, "1 or 2, or thrust goes on if the bridge dies"),
        check(
            "FS_PILOT_TIMEOUT", lambda v: 0.2 <= v <= 1, "0.5: a dead bridge's thrust lasts so long"
        ),
        check("FS_LEAK_ENABLE", bool, "1 or 2, or a leak is not reported"),
        check("FS_GCS_ENABLE", bool, "2, to disarm when the tether is cut", critical=False),
        check("RC_OPTIONS", lambda v: not int(v) & _IGNORE_OVERRIDES, "a value without bit 1"),
        check("RC_OVERRIDE_TIME", lambda v: not 0 <= v < 0.5, "3, or overrides are ignored"),
        *([row for row in rows if not row.ok] or [Check("channels and outputs", True, "exact")]),
    ]
