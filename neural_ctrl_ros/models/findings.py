"""Sentences that all kinds of vehicle share. Each ± is two standard deviations."""

import math
from collections.abc import Mapping

from neural_ctrl_ros.models.physics import Doubt

_COMPASS = (
    "east",
    "north-east",
    "north",
    "north-west",
    "west",
    "south-west",
    "south",
    "south-east",
)
_VAGUEST_TIME = 0.25  # deviation over value


def time_finding(name: str, values: Mapping[str, float], doubt: Doubt) -> list[str]:
    value, unsure = values[name], doubt({name: 1})
    if unsure > _VAGUEST_TIME * value:
        return []
    return [f"{name.replace('_', ' ')} {1000 * value:.0f} ms (±{2000 * unsure:.0f} ms)"]


def flow_finding(name: str, least: float, values: Mapping[str, float], doubt: Doubt) -> list[str]:
    """Of the parameters `name`_east and `name`_north, if they make more than `least` m/s."""
    east, north = values[f"{name}_east"], values[f"{name}_north"]
    speed = math.hypot(east, north)
    unsure = max(doubt({f"{name}_east": 1}), doubt({f"{name}_north": 1}))
    if speed <= max(least, 3 * unsure):
        return []
    source = _COMPASS[round(math.atan2(-north, -east) / (math.pi / 4)) % 8]
    digits = 2 if unsure < 0.1 else 1
    return [f"{name} {speed:.{digits}f} m/s from the {source} (±{2 * unsure:.{digits}f} m/s)"]
