"""Runs with parts of the imaginary world taken away, or with the truth in their place."""

from dataclasses import replace
from typing import Any

from neural_ctrl_ros.learning.learner import LearnerSettings
from neural_ctrl_ros.models.forward import ForwardModel, nominal_model
from neural_ctrl_ros.simulation.marine_plant import MarinePlant
from neural_ctrl_ros.simulation.scenario import Draw, Scenario
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.studies.benchmark.rules import plain_plant
from neural_ctrl_ros.support.settings import changed
from neural_ctrl_ros.vehicles.vehicle import Vehicle

WORLDS = ("full", "physics", "off", "true")
_AXES = ("surge", "sway", "heave", "roll", "pitch", "yaw")
_CERTAIN = 0.02  # of how wrong the file may be


def in_world(
    world: str, scenario: Scenario, vehicle: Vehicle, seed: int
) -> tuple[Scenario, dict[str, Any]]:
    """The scenario to run, and the options of `simulate`.

    `true` is the floor: the plant has nothing that the physics lacks, and the law starts from its
    exact parameters. Sensor noise, turbulence and sudden changes are all that is left.
    """
    if world == "off":
        return scenario, {"imagine": False}
    options: dict[str, Any] = {"learner": LearnerSettings(residual=world == "full")}
    if world == "true":
        scenario = changed(scenario, {"plant": plain_plant(vehicle.kind)}, "scenario")
        options["model"] = true_model(vehicle, Simulator(scenario, vehicle, seed).draw)
    return scenario, options


def true_model(vehicle: Vehicle, draw: Draw) -> ForwardModel:
    nominal = nominal_model(vehicle)
    assert nominal is not None
    true = _marine(draw.plant) if isinstance(draw.plant, MarinePlant) else _aerial(draw, vehicle)
    return replace(
        nominal,
        values=nominal.values | {k: float(v) for k, v in true.items()} | {"delay": draw.delay},
        deviations={name: _CERTAIN * spread for name, spread in nominal.deviations.items()},
    )


def _marine(plant: MarinePlant) -> dict[str, float]:
    hull, propulsion = plant.body.hull, plant.propulsion
    values = {"lag": propulsion.lag, "net_buoyancy": hull.lift, "righting_up": hull.righting[2]}
    values["current_east"], values["current_north"] = plant.flow.steady[:2]
    for i, axis in enumerate(_AXES):
        values[f"inertia_{axis}"] = hull.mass[i, i]
        values[f"linear_drag_{axis}"] = hull.linear_damping[i, i]
        values[f"quadratic_drag_{axis}"] = hull.quadratic_damping[i]
    gains = propulsion.gains[: propulsion.allocation.count]
    return values | {f"thruster_{i}_gain": gain for i, gain in enumerate(gains, 1)}


def _aerial(draw: Draw, vehicle: Vehicle) -> dict[str, float]:
    plant: Any = draw.plant
    frame = plant.body.frame
    return {
        "attitude_lag": draw.facts["attitude_lag_s"],
        "thrust_gain": plant.rotors.gains[0] * vehicle.mass / frame.mass,
        "linear_drag": frame.linear_drag / frame.mass,
        "quadratic_drag": frame.quadratic_drag / frame.mass,
        "wind_east": plant.flow.steady[0],
        "wind_north": plant.flow.steady[1],
    }
