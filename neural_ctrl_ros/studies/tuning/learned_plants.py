"""Scenarios whose plants are drawn narrowly round a learned model. The surroundings stay."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.simulation.marine_plant import Propulsion
from neural_ctrl_ros.simulation.marine_scenario import MarineScenario
from neural_ctrl_ros.simulation.scenario import Draw, Scenario
from neural_ctrl_ros.support.settings import changed, parameter
from neural_ctrl_ros.trajectories.trajectory import Trajectory
from neural_ctrl_ros.vehicles.marine import MarineVehicle
from neural_ctrl_ros.vehicles.motion import GRAVITY
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_NARROW, _DRAG = (0.95, 1.05), (0.85, 1.15)
_LEAST_DOUBT = 0.1  # of a delay or a lag
_AERIAL_TIMING = {"delay": 0.0, "attitude_lag": 0.05}  # with the least that a plant can have


class LearnedMarineScenario(MarineScenario):
    hull: dict[str, Any] = parameter({}, "entries of the vehicle file, as they were learned")
    gains: list[float] = parameter([], "of each thruster, as learned")

    def draw(self, vehicle: Vehicle, path: Trajectory, rng: np.random.Generator) -> Draw:
        return super().draw(vehicle.model_copy(update=self.hull), path, rng)

    def _propulsion(self, vehicle: MarineVehicle, rng: np.random.Generator) -> Propulsion:
        propulsion = super()._propulsion(vehicle, rng)
        propulsion.gains[: len(self.gains)] *= self.gains
        return propulsion


def round_model(scenario: Scenario, model: ForwardModel) -> Scenario:
    if isinstance(model.vehicle, MarineVehicle):
        return _marine(scenario, model, model.vehicle)
    timing = {n: _span(model, n, least) for n, least in _AERIAL_TIMING.items() if n in model.values}
    return changed(scenario, {"plant": timing}, "the model")


def _marine(scenario: Scenario, model: ForwardModel, vehicle: MarineVehicle) -> Scenario:
    values = model.values
    buoyancy = vehicle.mass * GRAVITY + values["net_buoyancy"]
    hull = {
        "added_mass": _named(values, "inertia_") - [*[vehicle.mass] * 3, *vehicle.inertia],
        "linear_damping": _named(values, "linear_drag_"),
        "quadratic_damping": _named(values, "quadratic_drag_"),
        "buoyancy": np.array(buoyancy),
        "centre_of_buoyancy": _named(values, "righting_") / buoyancy,
    }
    lift = max(2 * model.deviations["net_buoyancy"], 1.0)
    plant = {
        **dict.fromkeys(("mass", "added_mass", "thruster_gain"), _NARROW),
        "drag_from": "",
        "damping": _DRAG,
        "buoyancy": (-lift, lift),
        "inflow_loss": (0.0, 0.1),  # the learned gains and drag already hold most of it
        "delay": _span(model, "delay", 0.0),
        "lag": _span(model, "lag", 0.001),
    }
    learned = LearnedMarineScenario(
        **dict(scenario),
        hull={name: value.tolist() for name, value in hull.items()},
        gains=_named(values, "thruster_").tolist(),
    )
    return changed(learned, {"plant": plant}, "the model")


def _span(model: ForwardModel, name: str, lowest: float) -> tuple[float, float]:
    value = model.values[name]
    doubt = min(max(2 * model.deviations[name], _LEAST_DOUBT * value), value / 2)
    return max(value - doubt, lowest), max(value + doubt, lowest)


def _named(values: Mapping[str, float], prefix: str) -> Array:
    return np.array([value for name, value in values.items() if name.startswith(prefix)])
