"""What users stored with a release opens whole in every later one.

Each folder here is named after the release that wrote its files. Never write them again.
"""

from pathlib import Path

import numpy as np
import pytest
import yaml

from neural_ctrl_ros.logs.inputs.reading import read_script
from neural_ctrl_ros.logs.reading import read_log
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.models.file import load_model
from neural_ctrl_ros.reports.results import write_results
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.studies.identification.fit import identify
from neural_ctrl_ros.studies.replay.run import replay
from neural_ctrl_ros.support.settings import flatten
from neural_ctrl_ros.trajectories.paths import load_path
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

FIRST = Path(__file__).with_name("0.1.0")
DIVE = FIRST / "dive"  # up sim scenario:=rov_figure_eight duration:=15, at 20 Hz


def holds(loaded, stored):
    """Whether every stored value is there. More may have been added."""
    if isinstance(stored, dict):
        return all(holds(loaded[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(loaded) == len(stored) and all(map(holds, loaded, stored))
    return loaded == stored


@pytest.mark.parametrize(
    ("name", "load"),
    [
        ("vehicle", load_vehicle),  # from `identify`
        ("multirotor", load_vehicle),
        ("marine_scenario", load_scenario),
        ("multirotor_scenario", load_scenario),
        ("path", load_path),
    ],
)
def test_a_yaml_file_keeps_every_value(name, load):
    file = FIRST / f"{name}.yaml"
    assert holds(load(file).model_dump(mode="json"), yaml.safe_load(file.read_text()))


def test_gains_keep_every_value():
    loop = ControlLoop(FIRST / "vehicle.yaml", "pid", {}, str(FIRST / "gains.yaml"))
    stored = yaml.safe_load((FIRST / "gains.yaml").read_text())["gains"]
    assert stored.items() <= flatten(loop.settings).items()


def test_the_files_still_fly():
    rov, x500 = load_vehicle(FIRST / "vehicle.yaml"), load_vehicle(FIRST / "multirotor.yaml")
    model = load_model(DIVE / "model.npz", rov)
    assert model.values["delay"] == 0.10845907373484513 and model.weights["rung"] == 8
    for vehicle, start in ((rov, model), (x500, None)):
        scenario = load_scenario(FIRST / f"{vehicle.kind}_scenario.yaml", vehicle, {"duration": 3})
        assert not simulate(scenario, vehicle, "learned_predictive", model=start).log.interventions


def test_a_bag_gives_its_report(tmp_path):
    log = read_log(DIVE)
    counts = [len(part) for part in (log.odometry, log.commands, log.reference, log.truth)]
    assert counts == [300, 301, 300, 300] and not log.warnings
    assert (len(log.events), len(log.rounds), len(log.learned)) == (7, 2, 15)
    figures = write_results(log, tmp_path)
    assert figures["rms_position_m"] == pytest.approx(0.004114760539027655)  # as the run said
    assert figures["prediction_error_learned_m_s"] == 0.05576156118211716


def test_exported_signals_are_those_of_the_bag():
    table, bag = read_log(FIRST / "signals.csv"), read_log(DIVE)
    for name in ("odometry", "commands", "reference"):
        assert np.allclose(getattr(table, name).values, getattr(bag, name).between(2, 3).values)


def test_a_bag_identifies_its_vehicle():
    errors = identify(read_log(DIVE), residual=False).velocity_rmse
    assert errors["learned"] < errors["nominal"] / 2


def test_a_bag_replays_with_its_trajectory_and_its_models():
    """Not exactly, since the law may have improved."""
    script, result = read_script(DIVE), replay(DIVE)
    assert script.is_ours and not result.holes and result.samples == 300
    kinds = [event.kind for event in result.replayed.events]
    assert (kinds.count("trajectory"), kinds.count("model"), kinds.count("refused")) == (1, 2, 0)
