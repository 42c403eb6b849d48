"""Loading a vehicle file of any kind."""

from pathlib import Path
from typing import Any

from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import locate, read_yaml
from neural_ctrl_ros.support.settings import validated
from neural_ctrl_ros.vehicles.marine import MarineVehicle
from neural_ctrl_ros.vehicles.multirotor import MultirotorVehicle
from neural_ctrl_ros.vehicles.vehicle import Vehicle

KINDS: dict[str, type[Vehicle]] = {"marine": MarineVehicle, "multirotor": MultirotorVehicle}


def load_vehicle(name: str | Path) -> Vehicle:
    """A shipped vehicle by name, or a vehicle file by path."""
    path = locate(name, "vehicle", "vehicles")
    return vehicle_from(read_yaml(path), str(path))


def vehicle_from(content: dict[str, Any], source: str) -> Vehicle:
    kind = str(content.get("kind"))
    if kind not in KINDS:
        raise InputError(f"{source}: a vehicle file needs 'kind', one of {', '.join(KINDS)}")
    return validated(KINDS[kind], content, source)
