"""The parameters of `qball_bridge`."""

from typing import Literal

from neural_ctrl_ros.bridges.qball.protocol import ByteOrder
from neural_ctrl_ros.bridges.settings import BridgeSettings
from neural_ctrl_ros.support.defaults import redeclared
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import parameter
from neural_ctrl_ros.vehicles.multirotor import MultirotorVehicle
from neural_ctrl_ros.vehicles.vehicle import Vehicle


class QballSettings(BridgeSettings):
    vehicle: str = redeclared(BridgeSettings, "vehicle", "qball2")
    connection: str = parameter(
        "udpin:127.0.0.1:18100",
        "udpin: or tcpin:HOST:PORT for a Stream Client on the QBall; udpout: or tcp: for a Server",
    )
    byte_order: ByteOrder = parameter("little", "as set in the Stream block")
    external: Literal["pose"] = parameter("pose", "the state comes from `mocap_pose`")
    reach: float = redeclared(BridgeSettings, "reach", 2.5)
    reach_vertical: float = redeclared(BridgeSettings, "reach_vertical", 2.0)
    on_fault: Literal["land", "hold"] = parameter("land", "what the stock controller is asked for")
    axes_confirmed: bool = parameter(
        False, "skip tilting and turning it by hand, once that has passed with this model and body"
    )
    min_voltage: float = parameter(10.5, "least battery voltage for engaging", "V", (0, 100))


def quadrotor(vehicle: Vehicle) -> MultirotorVehicle:
    """Refuses a vehicle file that the bridge cannot fly."""
    if not (isinstance(vehicle, MultirotorVehicle) and len(vehicle.rotors) == 4):
        raise InputError(f"{vehicle.name} is no quadrotor: give vehicle:=qball2, or a copy")
    if not vehicle.takes_attitude:
        raise InputError(
            f"{vehicle.name}: command is 'wrench', but the attitude loop cannot be closed over "
            "Wi-Fi: set it to 'attitude'"
        )
    return vehicle
