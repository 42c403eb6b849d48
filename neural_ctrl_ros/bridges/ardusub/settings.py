"""The parameters of `ardusub_bridge`."""

from neural_ctrl_ros.bridges.mavlink.bridge import MavlinkSettings
from neural_ctrl_ros.support.settings import parameter

MANUAL = 19  # ArduSub's number for the mode


class ArduSubSettings(MavlinkSettings):
    topside_timeout: float = parameter(
        2.5, "this long without a ground station is a fault; 0 needs none", "s", (0, 1e4)
    )
    position_timeout: float = parameter(
        1.0,
        "x and y are dropped after this long without the DVL's own messages; "
        "0 trusts the estimator's flags alone",
        "s",
        (0, 1e4),
    )
    signs: str = parameter("", "the code that was printed when the axes' signs were confirmed")
    stronger_below: int = parameter(
        0,
        "the thrusters that are stronger below 1500 µs, as digits: 134 is the 1st, 3rd and 4th",
        "",
        (0, 87654321),
    )
