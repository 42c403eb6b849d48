"""The vehicle file with what the logs determined. All else stays as it was."""

from textwrap import wrap
from typing import Any

import numpy as np
import yaml

from neural_ctrl_ros.studies.identification.estimates import Axis
from neural_ctrl_ros.studies.identification.fit import Identification
from neural_ctrl_ros.support.settings import declarations
from neural_ctrl_ros.vehicles.catalogue import vehicle_from
from neural_ctrl_ros.vehicles.marine import MarineVehicle
from neural_ctrl_ros.vehicles.motion import GRAVITY
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_RIGHTING = ("righting_forward", "righting_left", "righting_up")
_DIGITS = 5


def updated_vehicle(result: Identification) -> Vehicle:
    """It keeps its name, its thrust curves and its thrusters, so the model fits old and new."""
    vehicle = result.model.vehicle
    values = result.model.values
    known = {e.name: values[e.name] for e in result.estimates if e.determined and not e.note}
    changes: dict[str, Any] = {
        item.name: np.clip(known[item.name], *item.within)
        for item in declarations(vehicle)
        if item.name in known and item.within
    }
    if isinstance(vehicle, MarineVehicle):
        changes |= _hull(vehicle, known, values, result.axes)
    content = vehicle.model_dump(mode="json") | {k: _rounded(v) for k, v in changes.items()}
    return vehicle_from(content, "the identified vehicle")


def vehicle_text(result: Identification) -> str:
    model = result.model
    names = ", ".join(ascii(each.log.name) for each in result.excerpts)
    gains = [f"{name} {value:.2f}" for name, value in model.values.items() if "_gain" in name]
    comment = [
        f"Identified from {names}.",
        "What the data did not show is as in the file before.",
        *wrap(f"Scale: {result.anchor}.", 90),
        "Only the model file holds the flow, and these:",
        *(f"  {gain}" for gain in gains),
    ]
    content = updated_vehicle(result).model_dump(mode="json")
    text = yaml.safe_dump(content, sort_keys=False, default_flow_style=None, allow_unicode=True)
    return "".join(f"# {line}\n" for line in comment) + text


def _hull(
    vehicle: MarineVehicle, known: dict[str, float], values: dict[str, float], axes: list[Axis]
) -> dict[str, Any]:
    """A file has no gain for each thruster, so an axis's share of them scales its own values."""
    hull, allocation = vehicle.hydrodynamics(), vehicle.allocation()
    gains = [value for name, value in values.items() if name.startswith("thruster_")]
    count = len(gains)
    strength = np.diag(allocation.matrix[:, :count] * gains @ allocation.inverse[:count])
    strength = np.where((allocation.driven > 0) & (strength > 0.1), strength, 1.0)

    inertia = np.diag(hull.mass).copy()
    linear, quadratic = np.array(vehicle.linear_damping), np.array(vehicle.quadratic_damping)
    for i, axis in enumerate(axes):
        if axis.excited:
            inertia[i], linear[i], quadratic[i] = (
                values[f"{name}_{axis.name}"] / strength[i]
                for name in ("inertia", "linear_drag", "quadratic_drag")
            )
    rigid = np.minimum([*[min(vehicle.mass, *inertia[:3])] * 3, *vehicle.inertia], inertia)
    lift = known["net_buoyancy"] / strength[2] if "net_buoyancy" in known else hull.lift
    buoyancy = max(rigid[0] * GRAVITY + lift, 1e-3)
    righting = [known.get(name, old) for name, old in zip(_RIGHTING, hull.righting, strict=True)]
    return {
        "mass": rigid[0],
        "inertia": rigid[3:],
        "added_mass": inertia - rigid,
        "linear_damping": linear,
        "quadratic_damping": quadratic,
        "buoyancy": buoyancy,
        "centre_of_buoyancy": np.array(righting) / buoyancy,
    }


def _rounded(value: Any) -> Any:
    return [*map(_rounded, value)] if np.ndim(value) else float(f"{value:.{_DIGITS}g}")
