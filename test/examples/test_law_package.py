"""The example of a law in a package of its own, on the example of a vehicle file."""

import json
import os
import shutil
import subprocess
import sys

import pytest
import yaml
from conftest import ROOT
from ros_graph import neural_ctrl

from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

ROV = ROOT / "examples/vehicles/inspection_rov.yaml"


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """The package's folder, with the metadata that installing it would write."""
    folder = shutil.copytree(ROOT / "examples/law_package", tmp_path_factory.mktemp("law") / "src")
    command = [sys.executable, "-c", "import setuptools; setuptools.setup()", "-q", "egg_info"]
    subprocess.run(command, cwd=folder, check=True)
    return folder


@pytest.fixture(autouse=True)
def installed(package, monkeypatch):
    monkeypatch.syspath_prepend(package)
    monkeypatch.setenv("PYTHONPATH", str(package), prepend=os.pathsep)


def figures(law, changes={}):
    rov = load_vehicle(ROV)
    scenario = load_scenario("rov_figure_eight", rov, {"duration": 60, "plant.damping": 1.5})
    return simulate(scenario, rov, law, 1000, changes).metrics


def test_the_law_learns_a_drag_that_the_vehicle_file_lacks():
    learning, frozen = figures("adaptive_drag"), figures("adaptive_drag", {"learning": False})
    assert learning["fallbacks"] == 0 and learning["rms_position_m"] < 0.1
    assert learning["rms_position_m"] < 0.8 * frozen["rms_position_m"]


def test_the_fall_back_flies_the_vehicle_with_borrowed_gains():
    metrics = figures("pid")
    assert metrics["fallbacks"] == 0 and metrics["rms_position_m"] < 0.08


@pytest.mark.slow
def test_the_law_runs_in_the_node_as_in_sim(ros_domain, run, tmp_path):
    given = [f"vehicle:={ROV}", "controller:=adaptive_drag", "kp:=3", "duration:=6"]
    result = neural_ctrl("up", "sim", *given, f"out:={tmp_path}", "--json")
    assert result.returncode == 0, result.stderr
    options = ["--vehicle", ROV, "--controller", "adaptive_drag", "--set", "kp=3", "--duration", 6]
    alone = json.loads(run("sim", "rov_helix", *options, "--json")[1])
    assert json.loads(result.stdout)["rms_position_m"] == pytest.approx(alone["rms_position_m"])


@pytest.mark.slow
def test_the_law_is_tuned_and_benchmarked(run, tmp_path):
    gains = tmp_path / "gains.yaml"
    where = ["--vehicle", ROV, "--scenarios", "rov_helix", "--jobs", 1]
    status, _, errors = run(
        "tune", *where, "--controller", "adaptive_drag", "--budget", 2, "--out", gains
    )
    assert status == 0, errors
    assert "drag_rate" in yaml.safe_load(gains.read_text())["gains"]
    laws = f"pid,adaptive_drag:gains={gains}"
    status, output, errors = run("bench", *where, "--controllers", laws, "--seeds", "1000:1001")
    assert status == 0 and "adaptive_drag" in output, errors
