"""The parameters of the control loop: the wrapper's own, joined with those of the chosen law."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import create_model, field_validator

from neural_ctrl_ros.controllers.interface import Controller, Gains
from neural_ctrl_ros.controllers.pid import PidGains
from neural_ctrl_ros.safety.authority import Allowance
from neural_ctrl_ros.safety.contact import Yielding
from neural_ctrl_ros.safety.flight import FlightPlan
from neural_ctrl_ros.safety.governor import Approach
from neural_ctrl_ros.safety.supervisor import Limits
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import read_yaml, shipped
from neural_ctrl_ros.support.settings import Settings, changed, parameter, validated
from neural_ctrl_ros.trajectories.fence import FAR, Fence
from neural_ctrl_ros.vehicles.motion import AXES
from neural_ctrl_ros.vehicles.vehicle import Vehicle


class LoopSettings(Settings):
    authority: Literal["shadow", "limited", "full"] = parameter(
        "full", "shadow: the baseline drives; limited: the law may differ from it a little"
    )
    axes: str = parameter("x,y,z,yaw", "the controlled axes; 'z,yaw' needs no position sensor")
    twist_frame: Literal["body", "world"] = parameter("body", "the frame of the odometry's twist")
    nudge_time: float = parameter(0.3, "how long a cmd_vel message lasts", "s", (0.01, 5))
    reach: float = parameter(
        FAR, "narrows the fence to this far along x and y from where it is engaged", "m", (0.1, FAR)
    )
    reach_vertical: float = parameter(FAR, "likewise, up and down", "m", (0.1, FAR))
    governor: Approach = Approach()
    limited: Allowance = Allowance()
    supervisor: Limits = Limits()
    contact: Yielding = Yielding()
    fence: Fence = Fence()
    flight: FlightPlan = FlightPlan()
    baseline: PidGains = PidGains()

    @field_validator("axes")
    @classmethod
    def _known_axes(cls, axes: str) -> str:
        names = set(axes.lower().replace(",", " ").split())
        if not names or not names <= set(AXES):
            raise ValueError("should list some of x, y, z and yaw, such as 'z,yaw'")
        return ",".join(axis for axis in AXES if axis in names)


class GainsFile(Settings):
    format: Literal[1] = parameter(1, "version of the file's format")
    controller: str = parameter(..., "the law that these gains are for")
    gains: dict[str, Any] = parameter(..., "any of that law's parameters")


def resolve_settings(
    vehicle: Vehicle, controller: Controller, gains_file: str = "", changes: Mapping[str, Any] = {}
) -> LoopSettings:
    """Declared defaults, shipped gains, the vehicle file's, the gains file, then `changes`."""
    settings = _joined(controller.gains)()
    defaults = shipped(f"gains/{vehicle.gains}") if vehicle.gains else {}
    if vehicle.gains and not defaults:
        raise InputError(f"{vehicle.name}: gains is '{vehicle.gains}': name a shipped vehicle")
    if file := defaults.get("pid"):
        settings = changed(settings, {"baseline": _read_gains(file, "pid")}, str(file))
    if file := defaults.get(controller.name):
        settings = changed(settings, _read_gains(file, controller.name), str(file))
    settings = changed(settings, vehicle.parameters, f"{vehicle.name}: parameters")
    if gains_file:
        file = Path(gains_file).expanduser()
        settings = changed(settings, _read_gains(file, controller.name), str(file))
    return change_settings(settings, vehicle, changes)


def change_settings(
    settings: LoopSettings, vehicle: Vehicle, changes: Mapping[str, Any]
) -> LoopSettings:
    settings = changed(settings, changes, "controller parameters")
    if vehicle.ground_clearance and "z" not in settings.axes.split(","):
        raise InputError(f"{vehicle.name} would fall without control of its height: add z to axes")
    drivable = vehicle.drivable_axes()
    if missing := [axis for axis in settings.axes.split(",") if axis not in drivable]:
        able = ",".join(axis for axis in AXES if axis in drivable)
        raise InputError(
            f"{vehicle.name} cannot drive {' or '.join(missing)}: set axes to '{able}'"
        )
    return settings


def gains_in(settings: LoopSettings, controller: Controller) -> Gains:
    values = {name: getattr(settings, name) for name in controller.gains.model_fields}
    return controller.gains.model_construct(**values)


@cache
def _joined(gains: type[Gains]) -> type[LoopSettings]:
    if clashes := sorted(gains.model_fields.keys() & LoopSettings.model_fields.keys()):
        raise InputError(f"{gains.__name__}: the wrapper has a parameter '{clashes[0]}': rename it")
    return create_model(f"Loop{gains.__name__}", __base__=(gains, LoopSettings))  # type: ignore[return-value, arg-type]


def _read_gains(path: Path, controller: str) -> dict[str, Any]:
    file = validated(GainsFile, read_yaml(path), str(path))
    if file.controller != controller:
        raise InputError(f"{path}: these gains are for '{file.controller}', not '{controller}'")
    return file.gains
