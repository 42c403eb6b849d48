"""What the supervisor can find, and what it does about each."""

from enum import IntEnum


class Mode(IntEnum):
    NORMAL = 0
    FALLBACK = 1  # the baseline follows the reference
    HOLD = 2  # the baseline keeps the pose at which the fault was found
    STOP = 3  # the drive's safest command; in the air, a landing


class Fault(IntEnum):
    NONE = 0
    NOT_FINITE = 1
    REPEATED = 2
    FROZEN = 3
    LATE = 4
    GAP = 5
    TIME_WENT_BACK = 6
    JUMP = 7
    STALE = 8
    LAW_FAILED = 9
    ERROR = 10
    SATURATION = 11
    OSCILLATION = 12
    SPEED = 13
    DEPTH = 14
    FENCE = 15
    TILT = 16
    HELD = 17
    BLOCKED = 18
    RUNAWAY = 19
    DEGRADED = 20


BLOCKED = "the vehicle pushes against something that does not give"
_DROPPED = "the message is dropped, and feeds no watchdog"
_LADDER = "fall back; if it goes on, hold; if it still goes on, stop"

# The cause, which may quote one measured value, and the response.
DESCRIPTIONS = {
    Fault.NOT_FINITE: ("odometry has a value that is not finite or not possible", _DROPPED),
    Fault.REPEATED: ("the odometry's stamp does not advance", _DROPPED),
    Fault.FROZEN: ("the odometry repeats its values while it claims to move", _DROPPED),
    Fault.LATE: ("odometry arrives {:.2f} s after its stamp: check the link and clocks", _DROPPED),
    Fault.GAP: ("a gap in odometry", "ride through on prediction"),
    Fault.TIME_WENT_BACK: ("time went back by {:.2f} s", "start afresh, holding the new pose"),
    Fault.JUMP: ("the estimate jumped", "take it as a reset, and move the reference with it"),
    Fault.STALE: ("no usable odometry for {:.2f} s", "stop; when it returns, hold the pose then"),
    Fault.LAW_FAILED: ("the law failed", "fall back"),
    Fault.ERROR: ("the tracking error stays at {:.1f} times its limit or more", _LADDER),
    Fault.SATURATION: ("the actuators have been saturated for {:.1f} s", _LADDER),
    Fault.OSCILLATION: ("the loop oscillates", _LADDER),
    Fault.SPEED: ("the speed is {:.2f} m/s, past supervisor.max_speed", "hold"),
    Fault.DEPTH: ("the vehicle is {:.2f} m below fence.max_depth", "hold"),
    Fault.FENCE: ("the vehicle is {:.2f} m outside the fence", "hold"),
    Fault.TILT: ("the tilt is {:.2f} rad, past supervisor.max_tilt", "stop, or level and hold"),
    Fault.HELD: ("the hold has lasted flight.hold_time, {:.0f} s", "land"),
    Fault.RUNAWAY: ("the law drives away from the reference", "fall back"),
    Fault.DEGRADED: ("a learning law that tracked well is now far off", "fall back"),
    Fault.BLOCKED: ("something holds the vehicle back from its reference", "hold"),
}
