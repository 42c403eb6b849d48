"""Identification from simulated logs, against the simulated plant's own values."""

import json
import runpy
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from neural_ctrl_ros.logs.csv_writer import write_csv
from neural_ctrl_ros.models.file import load_model
from neural_ctrl_ros.signals.log import Series, no_samples
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.studies.identification.fit import identify
from neural_ctrl_ros.studies.identification.results import write_identification
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.catalogue import load_vehicle
from neural_ctrl_ros.vehicles.motion import state_at

EXAMPLES = Path(__file__).parents[2] / "examples"
joystick_dive = runpy.run_path(str(EXAMPLES / "joystick_dive.py"))["joystick_dive"]
ROV = load_vehicle("bluerov2")
# These change the thrust that a command gives, so that no one gain is the true one.
IDEAL_THRUST = {
    f"plant.{name}": 0 for name in ("dead_band_error", "inflow_loss", "battery_resistance")
}


@cache
def dive(controller="", seed=1000, duration=80, current=(0, 0.3)):
    """A log, and the plant that gave it."""
    changes = IDEAL_THRUST | {"duration": duration, "water.current": current}
    scenario = load_scenario("rov_figure_eight", ROV, changes)
    world = Simulator(scenario, ROV, seed)
    log = simulate(scenario, ROV, controller, seed).log if controller else joystick_dive(world, ROV)
    return log, world.draw


@cache
def found(controller=""):
    return identify(dive(controller)[0], residual=False)


def with_states(log, change):
    values = log.odometry.values.copy()
    change(values)
    return replace(log, odometry=Series(log.odometry.times, values))


def planted(draw, axes):
    """With the thrusters' mean gain as 1."""
    hull, gains = draw.plant.body.hull, np.array(draw.facts["thruster_gains"])
    values = {f"thruster_{i + 1}_gain": gain for i, gain in enumerate(gains)}
    for i, axis in enumerate(axes):
        speed = round(max(axis.speed, 0.1), 2)
        values[f"inertia_{axis.name}"] = hull.mass[i, i]
        values[f"drag_{axis.name}"] = speed * (
            hull.linear_damping[i, i] + speed * hull.quadratic_damping[i]
        )
    return {name: value / gains.mean() for name, value in values.items()}


@pytest.mark.parametrize("controller", ["", "pid_dob"], ids=["joystick", "closed loop"])
def test_planted_values_are_recovered(controller):
    result, (_, draw) = found(controller), dive(controller)
    estimates, true = {e.name: e for e in result.estimates}, planted(draw, result.axes)
    assert estimates["delay"].value == pytest.approx(draw.delay, abs=0.02)
    determined = [name for name in true if estimates[name].determined]
    assert {"inertia_surge", "inertia_sway", "drag_sway", "thruster_1_gain"} <= set(determined)
    for name in determined:
        assert estimates[name].value == pytest.approx(true[name], rel=0.1), name
    for name, value in true.items():
        assert abs(estimates[name].value - value) < 3 * estimates[name].deviation, name
    assert result.velocity_rmse["learned"] < result.velocity_rmse["nominal"] / 2
    assert not result.warnings


def test_a_steady_turn_is_not_taken_for_a_vehicle_that_is_held():
    heavy = load_vehicle("bluerov2_heavy")
    errors = identify(simulate("rov_helix", heavy, "pid", 1000).log, residual=False).velocity_rmse
    assert errors["learned"] < errors["nominal"] / 2


def test_a_multirotor():
    x500 = load_vehicle("x500")
    run = simulate(load_scenario("quad_wind", x500, {"duration": 40}), x500, "pid_dob", 1)
    result = identify(run.log)
    values, plant = result.model.values, run.plant
    assert values["delay"] == pytest.approx(plant["delay_s"], abs=0.01)
    assert values["attitude_lag"] == pytest.approx(plant["attitude_lag_s"], rel=0.1)
    gain = np.mean(plant["rotor_gains"]) * x500.mass / plant["mass_kg"]
    assert values["thrust_gain"] == pytest.approx(gain, rel=0.05)
    assert result.velocity_rmse["learned"] < result.velocity_rmse["nominal"] / 5


def test_what_is_checked_does_not_reach_the_fit():
    log, result = dive()[0], found()
    phase = (log.odometry.times - log.odometry.times[0]) % 20

    def spoil(values):
        values[(phase > 15.6) & (phase < 19.9), 7:10] += 0.02

    other = identify(with_states(log, spoil), residual=False)
    assert other.model.values == pytest.approx(result.model.values, rel=1e-6)
    assert other.velocity_rmse["learned"] != result.velocity_rmse["learned"]


def test_without_a_dvl_the_horizontal_axes_are_left_as_they_were(tmp_path):
    log, draw = dive()

    def blind(values):
        values[:, [0, 1, 7, 8]] = np.nan

    result = identify(with_states(log, blind), residual=False)
    summary = write_identification(result, tmp_path)
    assert {"surge", "sway"} <= set(summary["unexcited_axes"])
    new = load_vehicle(tmp_path / "vehicle.yaml")
    assert new.quadratic_damping[:2] == ROV.quadratic_damping[:2]
    assert new.delay == pytest.approx(draw.delay, abs=0.02)
    strength = np.mean(draw.facts["thruster_gains"][4:])
    true = draw.plant.body.hull.mass[2, 2] / strength
    assert new.mass + new.added_mass[2] == pytest.approx(true, rel=0.1)


def test_each_log_has_its_own_current():
    calm, flowing = (dive(duration=40, current=speed) for speed in (0, 0.3))
    result = identify([calm[0], flowing[0]], residual=False)
    current = [result.model.values[f"current_{way}"] for way in ("east", "north")]
    assert current == pytest.approx(flowing[1].facts["current_m_s"][:2], abs=0.05)
    assert result.velocity_rmse["learned"] < result.velocity_rmse["nominal"] / 2


@pytest.mark.parametrize("engaged", [True, False])
def test_the_links_delay_is_not_lost_when_a_driver_echoes_the_commands(engaged):
    log, draw = dive("pid_dob")
    echo = Series(log.commands.times + 0.06, log.commands.values)
    sent = Series(log.commands.times, log.commands.values * engaged)
    log = replace(log, commands=sent, applied=echo, sources={"applied": "/applied_wrench"})
    result = identify(log, residual=False)
    assert result.estimates[0].value == pytest.approx(draw.delay - 0.06, abs=0.02)
    whole = draw.delay if engaged else ROV.delay
    assert result.model.values["delay"] == pytest.approx(whole, abs=0.02 * engaged)
    assert "counts from the autopilot" in result.warnings[0]


def test_a_change_of_the_vehicle_is_pointed_out():
    scenario = load_scenario("rov_payload", ROV, {"duration": 50, "payload.time": 25})
    run = simulate(scenario, ROV, "pid_dob", 1)
    assert "seems to change at about 25 s" in str(identify(run.log, residual=False).warnings)


def still(values):
    values[:] = state_at(1, 1, -2)
    values[:, 7:] = np.random.default_rng(0).normal(0, 0.01, (len(values), 6))


def drifting(values):
    still(values)
    values[:, 0], values[:, 7] = 0.002 * np.arange(len(values)), values[:, 7] + 0.1


def every(series, count):
    return Series(series.times[::count], series.values[::count])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda log: with_states(log, still), "too little motion"),
        (lambda log: with_states(log, drifting), "no motion that follows its commands"),
        (lambda log: replace(log, commands=no_samples(11)), "has no commands"),
        (lambda log: replace(log, name="a.csv"), "never armed or engaged"),
        (lambda log: replace(log, odometry=every(log.odometry, 50)), "the state at 1 Hz"),
        (lambda log: replace(log, vehicle=None), "give --vehicle"),
        (
            lambda log: replace(log, commands=Series(log.commands.times, 0 * log.commands.values)),
            "commands never change",
        ),
    ],
)
def test_a_log_that_cannot_show_the_vehicle_is_refused(change, reason):
    with pytest.raises(InputError, match=reason):
        identify(change(dive(duration=40, current=0)[0]), residual=False)


def test_the_command_leaves_files_that_the_others_take(run, tmp_path):
    log, out = dive()[0], tmp_path / "out"
    path = tmp_path / "<b>dive\n.csv"
    write_csv(log, path, log.odometry.times)
    status, output, _ = run("identify", path, "--vehicle", "bluerov2", "--out", out, "--json")
    summary = json.loads(output)
    assert status == 0 and summary["horizon_s"] == 1 and "mean gain" in summary["anchor"]
    errors = summary["velocity_rmse"]
    assert errors["learned"] < min(errors["nominal"], errors["constant_velocity"]) / 2
    assert "<b>dive" not in (out / "report.html").read_text()

    new = load_vehicle(out / "vehicle.yaml")
    assert load_model(out / "model.npz", new).values == load_model(out / "model.npz", ROV).values
    again = identify(log, new, residual=False).velocity_rmse
    assert again["nominal"] < errors["nominal"], "the new file is a better one"
    files = ("--vehicle", out / "vehicle.yaml", "--model", out / "model.npz")
    assert run("sim", "rov_helix", *files, "--duration", 3)[0] == 0

    status, _, message = run("identify", path, "--vehicle", "bluerov2", "--out", out)
    assert status == 2 and "never overwritten" in message


@pytest.mark.slow
def test_the_tutorial_ends_with_a_better_dive(tmp_path, monkeypatch):
    for script, arguments in (
        ("joystick_dive.py", [tmp_path / "dive.csv"]),
        ("log_to_gains.py", [tmp_path / "dive.csv", tmp_path / "model"]),
    ):
        monkeypatch.setattr("sys.argv", [script, *map(str, arguments)])
        names = runpy.run_path(str(EXAMPLES / script), run_name="__main__")
    errors = names["errors"]
    assert errors["pid_dob, tuned"][1] < errors["pid_dob"][1]
    assert errors["learned_predictive, with the model"][0] < errors["learned_predictive"][0]
