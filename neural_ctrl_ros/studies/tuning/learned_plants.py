"""Plants from a learned model: drawn narrowly round it in a scenario, or just as it is."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.simulation.catalogue import KINDS
from neural_ctrl_ros.simulation.marine_plant import Propulsion
from neural_ctrl_ros.simulation.marine_scenario import MarineScenario
from neural_ctrl_ros.simulation.scenario import Draw, Scenario
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.studies.benchmark.rules import plain_plant
from neural_ctrl_ros.support.settings import changed, parameter, validated
from neural_ctrl_ros.trajectories.trajectory import Trajectory
from neural_ctrl_ros.vehicles.marine import MarineVehicle
from neural_ctrl_ros.vehicles.motion import GRAVITY
from neural_ctrl_ros.vehicles.vehicle import Vehicle

ALOFT = 1000.0  # m; the height at which `simulator_of` starts, far from any ground
_NARROW, _DRAG = (0.95, 1.05), (0.85, 1.15)
_LEAST_DOUBT = 0.1  # of a delay or a lag
_AERIAL_TIMING = {"delay": 0.0, "attitude_lag": 0.05}  # with the least that a plant can have
_EXACT = {  # what a scenario draws as a factor
    "marine": "mass added_mass damping thruster_gain",
    "multirotor": "mass thrust_gain drag",
}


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
    thrust = {"mass": _NARROW, "thrust_gain": _span(model, "thrust_gain", 0.01)}
    return changed(scenario, {"plant": timing | thrust}, "the model")


def simulator_of(model: ForwardModel, rate: float) -> Simulator:
    """The model's physics as a plant, in its steady flow and nothing else."""
    vehicle, values = model.vehicle, model.values
    bare = {"rate": rate, "duration": 1.0, "start": (0, 0, ALOFT, 0), "path": {"shape": "hold"}}
    scenario = round_model(validated(KINDS[vehicle.kind], bare, "the model"), model)
    plant: dict[str, Any] = plain_plant(vehicle.kind)
    plant |= dict.fromkeys(_EXACT[vehicle.kind].split(), 1.0) | {"delay": values["delay"]}
    if isinstance(vehicle, MarineVehicle):
        changes = {
            "plant": plant | {"lag": values["lag"], "buoyancy": 0.0},
            "water": {"current": 0, "turbulence": 0},
        }
    else:
        lag = max(values["attitude_lag"], _AERIAL_TIMING["attitude_lag"])
        changes = {"plant": plant | {"attitude_lag": lag}}
        own = {name: values[name] for name in ("lag", "linear_drag", "quadratic_drag")}
        vehicle = vehicle.model_copy(update=own)
    simulator = Simulator(changed(scenario, changes, "the model"), vehicle, 0)
    drawn: Any = simulator.draw.plant
    drawn.flow.steady[:2] = _named(values, "current_" if "current_east" in values else "wind_")
    if "thrust_gain" in values:
        drawn.rotors.gains[:] *= values["thrust_gain"]
    return simulator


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
