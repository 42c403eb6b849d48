"""The parameters that every bridge to a vehicle has."""

from typing import Literal

from neural_ctrl_ros.bridges.motion_capture import MotionCaptureSettings
from neural_ctrl_ros.support.defaults import VEHICLE
from neural_ctrl_ros.support.settings import Settings, parameter


class BridgeSettings(Settings):
    vehicle: str = parameter("bluerov2", VEHICLE)
    connection: str = parameter(
        "udpin:127.0.0.1:14550", "udpin:, udpout: or tcp:HOST:PORT, or /dev/DEVICE,BAUD"
    )
    rate: float = parameter(50.0, "odometry messages a second", "Hz", (10, 200))
    command_timeout: float = parameter(
        0.15, "an older command is replaced by the neutral one", "s", (0.02, 1e4)
    )
    fault_timeout: float = parameter(
        0.5, "this long without answers, state or link is a fault", "s", (0.05, 1e4)
    )
    reach: float = parameter(
        6.0, "farther along x or y from where it was engaged is a fault", "m", (0.1, 1e8)
    )
    reach_vertical: float = parameter(4.5, "likewise, up or down", "m", (0.1, 1e8))
    external: Literal["none", "pose", "odometry"] = parameter(
        "none", "forward `mocap_pose` or `external_odom` to the vehicle"
    )
    mocap: MotionCaptureSettings = MotionCaptureSettings()
