"""What the QBall's frames say about whether it may be driven."""

import math

from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.bridges.qball.link import Link
from neural_ctrl_ros.bridges.qball.protocol import StateFrame, Status
from neural_ctrl_ros.bridges.qball.settings import QballSettings

_TIMEOUTS = (0.1, 0.3)  # s


def why_not_ours(frame: StateFrame) -> str:
    if not frame.has(Status.ALLOWED):
        return "the operator's switch is off"
    if not frame.has(Status.FLYING):
        return "the stock take-off flag is off"
    if frame.has(Status.LANDING):
        cause = "timed out on board" if frame.has(Status.TIMED_OUT) else "was told to land"
        return f"it {cause}: to fly again, turn the stock take-off flag off and on"
    return "" if frame.has(Status.READY) else "it is not ready for commands"


def check_link(link: Link) -> list[Check]:
    if not (frame := link.live):
        return [Check("link", False, link.problem)]
    if math.isnan(trip := link.round_trip):
        fix = (
            f"it has refused {frame.refused:.0f}: check the Wi-Fi's delay, and that the stream's "
            "default output value is zeros(1,12), of type double"
            if frame.refused
            else "wire the stream's rcv and new to the MATLAB function, and check the firewall"
        )
        return [Check("link", False, f"the vehicle accepts no frames; {fix}")]
    quick = trip < frame.timeout / 3
    fix = "" if quick else ": too slow for the on-board time-out; give it a network of its own"
    return [Check("link", quick, f"a round trip takes {trip * 1e3:.0f} ms{fix}")]


def check_vehicle(frame: StateFrame, settings: QballSettings) -> list[Check]:
    timely = _TIMEOUTS[0] <= frame.timeout <= _TIMEOUTS[1]
    timeout_fix = "" if timely else ": set TIMEOUT to 0.15 in the MATLAB function"
    charged = frame.battery >= settings.min_voltage
    battery_fix = "" if charged else f": under min_voltage, {settings.min_voltage:g} V; charge it"
    reason = why_not_ours(frame)
    return [
        Check("on-board time-out", timely, f"{frame.timeout:g} s{timeout_fix}"),
        Check("battery", charged, f"{frame.battery:.1f} V{battery_fix}"),
        Check("control", not reason, reason or "the operator allows it"),
    ]
