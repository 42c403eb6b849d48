"""PX4's flight modes, as HEARTBEAT's `custom_mode` gives them."""

from enum import IntEnum


def _number(main: int, sub: int = 0) -> int:
    return main << 16 | sub << 24


class FlightMode(IntEnum):
    MANUAL = _number(1)
    ALTITUDE = _number(2)
    POSITION = _number(3)
    TAKEOFF = _number(4, 2)
    HOLD = _number(4, 3)
    MISSION = _number(4, 4)
    RETURN = _number(4, 5)
    LAND = _number(4, 6)  # also Descend, which is a landing without a position
    ACRO = _number(5)
    OFFBOARD = _number(6)
    STABILIZED = _number(7)


def request_for(mode: int) -> tuple[int, int, int]:
    """The values of MAV_CMD_DO_SET_MODE."""
    return 1, mode >> 16 & 0xFF, mode >> 24


def mode_name(number: int | None) -> str:
    return next((mode.name.title() for mode in FlightMode if mode == number), "another mode")
