"""What things are called in Gazebo: the models are written with these, and the bridge uses them."""

import re
from dataclasses import dataclass

from neural_ctrl_ros.vehicles.marine import MarineVehicle
from neural_ctrl_ros.vehicles.vehicle import Vehicle

WORLD = "neural_ctrl"
BASE = "base_link"
ROTOR_COMMANDS = "command/motor_speed"


@dataclass(frozen=True)
class Topics:
    odometry: str
    control: str  # a service
    current: str
    thrusters: tuple[str, ...] = ()
    rotors: str = ""
    wind: str = ""


def model_name(vehicle: Vehicle) -> str:
    """Gazebo's topics are ASCII."""
    return re.sub(r"[^\w-]", "_", vehicle.name, flags=re.ASCII)


def thruster_joint(index: int) -> str:
    return f"thruster{index + 1}_joint"


def topics_of(vehicle: Vehicle) -> Topics:
    name = model_name(vehicle)
    shared = f"/model/{name}/odometry", f"/world/{WORLD}/control", f"/model/{name}/ocean_current"
    if isinstance(vehicle, MarineVehicle):
        joints = map(thruster_joint, range(len(vehicle.thrusters)))
        return Topics(*shared, tuple(f"/model/{name}/joint/{j}/cmd_thrust" for j in joints))
    return Topics(*shared, rotors=f"/{name}/{ROTOR_COMMANDS}", wind=f"/world/{WORLD}/wind")
