"""The shipped gains and thresholds, on the benchmark's underwater scenarios."""

from functools import cache
from itertools import product

import numpy as np
import pytest
from marine_rig import VEHICLES

from neural_ctrl_ros.controllers.registry import SHIPPED, load_controller
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.support.files import shipped
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

SCENARIOS = [name for name in shipped("scenarios") if name.startswith("rov_")]
MARINE_VEHICLES = [name for name in shipped("vehicles") if load_vehicle(name).kind == "marine"]
MARINE_LAWS = [name for name in SHIPPED if "marine" in load_controller(name).kinds]
JITTER_CAP = 0.015


@cache
def setting(scenario, vehicle, other_drag):
    vehicle, changes = load_vehicle(vehicle), {}
    if other_drag:
        changes["plant.drag_from"] = next(name for name in VEHICLES if name != vehicle.name)
        if vehicle.name == "bluerov2" and scenario in ("rov_figure_eight", "rov_thruster_fault"):
            changes["path.speed"] = 0.3  # at 0.4 the high drag leaves no thrust to spare
    return load_scenario(scenario, vehicle, changes), vehicle


def figures(scenario, vehicle, controller, seed, other_drag=False, **parameters):
    return simulate(*setting(scenario, vehicle, other_drag), controller, seed, parameters).metrics


def failures(vehicle, controller, seeds):
    """Any fall-back, and any scenario whose mean jitter is past the cap."""
    found = []
    for case in product(SCENARIOS, (False, True)):
        runs = {seed: figures(case[0], vehicle, controller, seed, case[1]) for seed in seeds}
        found += [(*case, "fall-back", seed) for seed, run in runs.items() if run["fallbacks"]]
        if (jitter := np.mean([run["jitter"] for run in runs.values()])) > JITTER_CAP:
            found.append((*case, "jitter", jitter))
    return found


@pytest.mark.parametrize("vehicle", VEHICLES)
@pytest.mark.parametrize("controller", ["pid", "pid_dob", "dncs"])
def test_no_scenario_trips_the_supervisor_on_a_seed_with_a_long_delay(vehicle, controller):
    assert failures(vehicle, controller, [1]) == []


@pytest.mark.slow
@pytest.mark.parametrize("vehicle", MARINE_VEHICLES)
@pytest.mark.parametrize("controller", MARINE_LAWS)
def test_no_scenario_trips_the_supervisor_on_either_drag(vehicle, controller):
    """`neural-ctrl bench` runs more seeds. A law that trains costs twenty times as much."""
    seeds = range(1 if load_controller(controller).trainer else 5)
    assert failures(vehicle, controller, seeds) == []


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_dncs_tracks_the_helix_within_5_cm(vehicle):
    runs = [figures("rov_helix", vehicle, "dncs", seed) for seed in range(5)]
    assert max(run["rms_position_m"] for run in runs) < 0.05


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_learning_helps_dncs_with_the_payload(vehicle):
    learning, frozen = (
        [figures("rov_payload", vehicle, "dncs", seed, learning=on) for seed in range(8)]
        for on in (True, False)
    )
    ratios = [
        a["rms_position_m"] / b["rms_position_m"] for a, b in zip(learning, frozen, strict=True)
    ]
    assert np.exp(np.mean(np.log(ratios))) < 0.9
