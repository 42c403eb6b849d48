"""What is learned in closed loop, against the simulated plant's own values."""

import math
import re

import numpy as np
import pytest

from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

ROVS = ["bluerov2", "bluerov2_heavy"]


def learn(scenario, vehicle, seed=1, changes={}):
    vehicle = load_vehicle(vehicle) if isinstance(vehicle, str) else vehicle
    controller = "dncs" if vehicle.kind == "marine" else "pid_dob"
    scenario = load_scenario(scenario, vehicle, changes)
    return simulate(scenario, vehicle, controller, seed, imagine=True)


def error_ratio(run):
    """Learned over nominal, in the last minute."""
    rounds = [r for r in run.log.rounds if r["model_error"]][-12:]
    learned, nominal = ([r[key] for r in rounds] for key in ("model_error", "nominal_error"))
    return math.hypot(*learned) / math.hypot(*nominal)


def named_thrusters(run):
    """The first stamp at which each was named."""
    return {
        int(found[1]): each["time"]
        for each in reversed(run.log.rounds)
        for found in re.finditer(r"thruster (\d+) gives", str(each["findings"]))
    }


def assert_covered(run):
    east, north, _ = run.plant["current_m_s"]
    truth = {"delay": run.plant["delay_s"], "lag": run.plant["lag_s"]}
    for name, value in (truth | {"current_east": east, "current_north": north}).items():
        assert abs(run.model.values[name] - value) < 3 * run.model.deviations[name], name


@pytest.fixture(scope="module")
def planted_run():
    absent = ("dead_band_error", "inflow_loss", "cross_damping", "battery_resistance")
    planted = {"delay": 0.06, "lag": 0.2, "buoyancy": -6, "damping": 1.4}
    exact = dict.fromkeys(("mass", "added_mass", "thruster_gain", "voltage"), 1)
    plant = dict.fromkeys(absent, 0) | planted | exact
    changes = {f"plant.{name}": value for name, value in plant.items()} | {"water.current": 0.2}
    return learn("rov_figure_eight", "bluerov2_heavy", changes=changes)


def test_the_planted_delay_is_recovered_closely_under_water(planted_run):
    assert planted_run.model.values["delay"] == pytest.approx(0.06, abs=0.015)


@pytest.mark.xfail(reason="a long lag reads short: it looks like this hull's own time constant")
def test_the_planted_lag_is_recovered_closely_under_water(planted_run):
    assert planted_run.model.values["lag"] == pytest.approx(0.2, rel=0.15)


def test_planted_parameters_are_recovered_under_water(planted_run):
    run = planted_run
    assert_covered(run)
    values, nominal = run.model.values, run.model.vehicle
    assert values["net_buoyancy"] == pytest.approx(run.plant["net_buoyancy_n"], abs=1)
    current = values["current_east"], values["current_north"]
    assert current == pytest.approx(run.plant["current_m_s"][:2], abs=0.04)
    drag = values["linear_drag_surge"] + 0.3 * values["quadratic_drag_surge"]
    true = 1.4 * (nominal.linear_damping[0] + 0.3 * nominal.quadratic_damping[0])
    assert drag == pytest.approx(true, rel=0.15)


@pytest.mark.parametrize("vehicle", ROVS)
@pytest.mark.parametrize("scenario", ["rov_helix", "rov_poor_navigation"])
def test_the_error_is_halved_and_no_thruster_is_blamed(scenario, vehicle):
    run = learn(scenario, vehicle)
    assert next(r["time"] for r in run.log.rounds if r["promoted"]) < 10.1
    assert error_ratio(run) < 0.5
    assert not named_thrusters(run)
    assert_covered(run)


@pytest.mark.parametrize("vehicle", ROVS)
def test_waves_are_not_blamed_on_the_vehicle(vehicle):
    run = learn("rov_waves", vehicle)
    assert "thrust" not in str([r["findings"] for r in run.log.rounds])
    assert_covered(run)


@pytest.mark.parametrize(
    ("vehicle", "seed"), [("bluerov2", 1), ("bluerov2", 2), ("bluerov2_heavy", 2)]
)
def test_a_failing_thruster_is_named(vehicle, seed):
    run = learn("rov_thruster_fault", vehicle, seed, {"thruster_fault.time": 60})
    ((thruster, time),) = named_thrusters(run).items()
    assert thruster == run.plant["faulty_thruster"] and 60 < time < 80.1


@pytest.mark.parametrize("vehicle", ["x500", "qball2"])
@pytest.mark.parametrize("scenario", ["quad_hover", "quad_figure_eight", "quad_wind"])
def test_a_multirotors_timing_is_known_after_two_rounds(scenario, vehicle, request):
    if (scenario, vehicle) == ("quad_wind", "x500"):
        request.applymarker(pytest.mark.xfail(reason="the delay reads 6 ms long"))
    planted = {"duration": 11, "plant.delay": 0.025, "plant.attitude_lag": 0.2}
    values = learn(scenario, vehicle, changes=planted).model.values
    assert values["delay"] == pytest.approx(0.025, abs=0.005)
    assert values["attitude_lag"] == pytest.approx(0.2, rel=0.05)


@pytest.mark.parametrize("command", ["attitude", "wrench"])
def test_wind_and_thrust_are_found(command):
    vehicle = load_vehicle("x500").model_copy(update={"command": command})
    run = learn("quad_wind", vehicle)
    values, plant = run.model.values, run.plant
    wind = values["wind_east"], values["wind_north"]
    assert wind == pytest.approx(plant["wind_m_s"][:2], abs=1.5)
    gain = np.mean(plant["rotor_gains"]) * vehicle.mass / plant["mass_kg"]
    assert values["thrust_gain"] == pytest.approx(gain, rel=0.03)
    assert values["delay"] == pytest.approx(plant["delay_s"], abs=0.005)
    assert error_ratio(run) < 0.25
