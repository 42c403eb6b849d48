"""The units that people write in tables."""

import math
import re
from collections.abc import Mapping
from functools import cache

Units = Mapping[str, float]  # what one of each is in SI


def _spelt(*units: tuple[str, float]) -> Units:
    return {name: factor for names, factor in units for name in names.split()}


FULL_TURN = 2 * math.pi + 0.02  # with room for rounding; an angle beyond may be in degrees
_DEGREE = math.pi / 180
LENGTH = _spelt(
    ("m metre metres meter meters", 1.0), ("cm", 0.01), ("mm", 0.001), ("ft feet", 0.3048)
)
ANGLE = _spelt(("rad radian radians", 1.0), ("deg degree degrees °", _DEGREE))
DURATION = _spelt(
    ("s sec secs second seconds", 1.0),
    ("ms", 1e-3),
    ("us μs", 1e-6),
    ("ns", 1e-9),
    ("min minutes", 60.0),
    ("days", 86400.0),
)
SPEED = _spelt(("m/s mps", 1.0), ("cm/s", 0.01), ("mm/s", 0.001), ("ft/s", 0.3048))
TURN_RATE = _spelt(("rad/s", 1.0), ("deg/s °/s dps", _DEGREE))
FORCE = _spelt(("N newton newtons", 1.0), ("kgf", 9.80665), ("lbf", 4.4482216152605))
TORQUE = _spelt(("Nm", 1.0))
VOLTAGE = _spelt(("V volt volts", 1.0), ("mV", 0.001))


def plain(text: str) -> str:
    """Without letter case and punctuation, so that 'm/s', 'M_S' and 'm s' are the same."""
    return re.sub(r"[^\w°%]|_", "", text.casefold())


def factor_of(unit: str, units: Units) -> float | None:
    """None if it is none of them. No unit is SI."""
    if not unit:
        return 1.0
    return units.get(_by_plain_name(tuple(units)).get(plain(unit), ""))


@cache
def _by_plain_name(names: tuple[str, ...]) -> dict[str, str]:
    return {plain(name): name for name in reversed(names)}
