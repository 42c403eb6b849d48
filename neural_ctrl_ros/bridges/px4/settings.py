"""The parameters of `px4_bridge`."""

from neural_ctrl_ros.bridges.mavlink.bridge import MavlinkSettings
from neural_ctrl_ros.support.defaults import redeclared
from neural_ctrl_ros.support.settings import parameter


class Px4Settings(MavlinkSettings):
    vehicle: str = redeclared(MavlinkSettings, "vehicle", "x500")
    connection: str = redeclared(MavlinkSettings, "connection", "udpin:127.0.0.1:14540")
    rate: float = parameter(100.0, "odometry messages a second", "Hz", (30, 200))
    thrust_curve: float = parameter(
        0.7, "the square's share in thrust over motor signal, while THR_MDL_FAC is 0", "", (0, 1)
    )
    thrust_memory: float = parameter(
        20.0, "the flight that the thrust scale is averaged over", "s", (5, 1e4)
    )
    max_takeoff: float = parameter(
        2.0, "`takeoff` is refused if MIS_TAKEOFF_ALT is higher", "m", (0.3, 1000)
    )
