"""A wrong vehicle, scenario, gains, path or model file works, or gives one message."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
import yaml
from fuzzing import NUMBERS, absurd, damaged, fuzz, unless_refused

from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.models.archive import unpack
from neural_ctrl_ros.models.file import load_model
from neural_ctrl_ros.models.forward import nominal_model
from neural_ctrl_ros.models.update import Update
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.simulation.simulator import DivergenceError
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import read_yaml, shipped
from neural_ctrl_ros.support.settings import changed
from neural_ctrl_ros.trajectories.fence import Fence
from neural_ctrl_ros.trajectories.paths import load_path, plan
from neural_ctrl_ros.vehicles.catalogue import load_vehicle
from neural_ctrl_ros.vehicles.motion import state_at

STORED = Path(__file__).parents[1] / "stored" / "0.1.0"
MODEL = STORED / "dive" / "model.npz"
ROV, X500 = load_vehicle("bluerov2"), load_vehicle("x500")
BRIEF = {"duration": 1, "path": {"shape": "hold"}}
TAGS = b"!!int |!!float |!!bool |!!set |!!binary |!!map |!!timestamp "
MARKS = (TAGS + b"|&a |*a|? |- |<<: |{|]|'|\t|\n|1:30|2020-13-45|\xff").split(b"|")
WAYPOINTS = b"name,x (m),y,depth,yaw (deg),t\npier,0,0,1.5,0,0\nwreck,4,3,2,90,40\nup,4,1,1,,80\n"


def wrong_copy(content, folder, random):
    """With a wrong value, or damaged as text."""
    if random.random() < 0.3:
        text = damaged(yaml.dump(content).encode(), random, MARKS)
    else:
        text = yaml.dump(absurd(content, random), Dumper=yaml.CDumper).encode()
    (folder / "file.yaml").write_bytes(text)
    return folder / "file.yaml"


def assert_runs(scenario, vehicle, controller="pid", **options):
    try:
        run = unless_refused(lambda: simulate(scenario, vehicle, controller, **options))
    except DivergenceError as error:
        assert np.isfinite(error.log.commands.values).all()
    else:
        for series in (run.log.commands, run.log.truth) if run else ():
            assert np.isfinite(series.values).all()


def scenario_for(vehicle):
    content = read_yaml(STORED / f"{vehicle.kind}_scenario.yaml") | BRIEF
    return content | {"payload": content["payload"] | {"time": 0.5}}


def brief(vehicle, folder):
    (folder / "brief.yaml").write_text(yaml.dump(scenario_for(vehicle)))
    return folder / "brief.yaml"


@fuzz(15)
def test_a_vehicle_file(tmp_path, random):
    content = random.choice((ROV, X500)).model_dump(mode="json")
    file = wrong_copy(content, tmp_path, random)
    if vehicle := unless_refused(load_vehicle, file, naming=file):
        assert np.isfinite(nominal_model(vehicle).vector).all()
        assert_runs(brief(vehicle, tmp_path), vehicle)


@fuzz(15)
def test_a_scenario_file(tmp_path, random):
    vehicle = random.choice((ROV, X500))
    content = load_scenario(brief(vehicle, tmp_path)).model_dump(mode="json")
    file = wrong_copy(content, tmp_path, random)
    if scenario := unless_refused(load_scenario, file, vehicle, naming=file.name):
        assert_runs(changed(scenario, {"duration": 1}, ""), vehicle)


@fuzz(20)
def test_a_gains_file(tmp_path, random):
    file = wrong_copy(read_yaml(STORED / "gains.yaml"), tmp_path, random)
    if loop := unless_refused(ControlLoop, ROV, "pid", {}, str(file), naming=file):
        for step in range(5):
            assert loop.step(step / 50, state_at(step / 100, 0, -1))
            assert np.isfinite(loop.command).all()


@fuzz(60)
def test_a_path_or_a_table_of_waypoints(tmp_path, random):
    if random.random() < 0.4:
        file = tmp_path / "points.csv"
        file.write_bytes(damaged(WAYPOINTS, random, b', ; " \n e9 e300 e-300 nan -'.split(b" ")))
    else:
        name = random.choice([*shipped("paths"), "random"])
        content = {"shape": name, "seed": 1, "speed": 0.3, "length": 1, "waypoints": 4}
        content = content if name == "random" else load_path(name).model_dump(mode="json")
        file = wrong_copy(content, tmp_path, random)
    shape = unless_refused(load_path, file, naming=file)
    if shape and (path := unless_refused(plan, shape, np.zeros(4), ROV.limits, Fence())):
        assert np.isfinite(path.knots).all() and (np.diff(path.times) > 0).all()


def wrong_archive(data, random):
    """Damaged as a file, or well-formed with a wrong value or array."""
    if random.random() < 0.2:
        return damaged(data, random)
    header, arrays = unpack(data, "")
    name, chance = random.choice(sorted(arrays)), random.random()
    if chance < 0.3:
        header = absurd(header, random)
    elif chance < 0.6:  # the parameters would take nearly every turn
        key = "model" if "model" in header else "parameters"
        header = absurd({k: v for k, v in header.items() if k != key}, random) | {key: header[key]}
    elif chance < 0.8:
        arrays[name] = np.full_like(arrays[name], random.choice(NUMBERS))
    elif chance < 0.95:
        arrays[name] = random.choice([np.ones(0), np.ones((3, 3)), np.array("x"), np.array(1j)])
    else:
        del arrays[name]
    file = io.BytesIO()
    np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
    return file.getvalue()


@fuzz(20)
def test_a_model_file(tmp_path, random):
    file = tmp_path / "model.npz"
    file.write_bytes(wrong_archive(MODEL.read_bytes(), random))
    if model := unless_refused(load_model, file, ROV, naming=file):
        assert_runs(brief(ROV, tmp_path), ROV, "learned_predictive", model=model)


@pytest.fixture(scope="module")
def loop():
    return ControlLoop(ROV, "learned_predictive")


@fuzz(60)
def test_a_model_message(loop, random):
    model = load_model(MODEL, ROV)
    whole = Update(0.0, 0.0, 5.0, model, model.weights, "promoted", 0.2, 0.1, ("delay",))
    if update := unless_refused(Update.from_bytes, wrong_archive(whole.to_bytes(), random), ROV):
        assert Update.summary_from_bytes(update.to_bytes()) == update.summary()
        assert "; ".join([update.status, *update.findings])
        loop.reset()
        loop.offer(update)
        for step in range(5):
            assert loop.step(step / 50, state_at(step / 100, 0, -1))
            assert np.isfinite(loop.command).all()


def test_a_misspelt_shape_is_named(tmp_path):
    (tmp_path / "path.yaml").write_text("shape: Circel")
    with pytest.raises(InputError, match="'shape' is 'Circel': did you mean 'circle'"):
        load_path(tmp_path / "path.yaml")


def test_a_vehicle_that_cannot_be_simulated_is_said_to_diverge(tmp_path, run):
    file, stiff = tmp_path / "stiff.yaml", {"linear_damping": [4, 6, 5, 900, 1, 1]}
    file.write_text(yaml.dump(ROV.model_dump(mode="json") | stiff))
    status, output, message = run("sim", brief(ROV, tmp_path), "--vehicle", file)
    assert (status, output) == (1, "") and "diverged at 0." in message
