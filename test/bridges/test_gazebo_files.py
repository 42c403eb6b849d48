"""What needs no Gazebo: the exported files, the refusals, and stand-ins for an installation."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from transforms3d.euler import euler2mat

from neural_ctrl_ros.bridges.gazebo import installation
from neural_ctrl_ros.support.files import CONFIG
from neural_ctrl_ros.support.processes import start_program

FORKING_GZ = """#!/bin/sh
[ "$2" = --versions ] && exec echo {version}
sleep 1000 &
echo $$ $! "$3"
wait
"""


def numbers(element, path):
    return np.array(element.findtext(path).split(), float)


def plugins(root, title):
    return root.findall(f".//plugin[@name='gz::sim::systems::{title}']")


def exported(run, out, vehicle, *more):
    status, output, errors = run(
        "export", "gazebo", "--vehicle", vehicle, "--out", out, "--json", *more
    )
    assert status == 0, errors
    return [ElementTree.parse(file).getroot() for file in json.loads(output)["files"]]


def own_file(folder, shipped, **changes):
    content = yaml.safe_load((CONFIG / f"vehicles/{shipped}.yaml").read_text()) | changes
    (folder / "own.yaml").write_text(yaml.safe_dump(content))
    return folder / "own.yaml"


def test_the_rov_has_the_numbers_of_its_file(run, tmp_path):
    _, model, _ = exported(run, tmp_path, "bluerov2")
    assert sum(float(mass.text) for mass in model.iter("mass")) == pytest.approx(11.5)
    assert numbers(model, ".//collision//size").prod() * 9810 == pytest.approx(114.8)
    assert numbers(model, ".//collision/pose")[:3] == pytest.approx([0, 0, 0.049])
    assert float(model.findtext(".//fluid_added_mass/yy")) == pytest.approx(12.7)
    (drag,) = plugins(model, "Hydrodynamics")
    assert (drag.findtext("zW"), drag.findtext("nRabsR")) == ("-5.18", "-1.55")
    assert len(plugins(model, "Thruster")) == 6
    assert numbers(model, ".//joint[@name='thruster2_joint']//xyz") == pytest.approx(
        np.array([-1, 1, 0]) / 2**0.5
    )
    assert not model.findall(".//uri")


def test_the_x500_has_the_rotors_of_px4s_model(run, tmp_path):
    _, model, _ = exported(run, tmp_path, "x500")
    rotors = plugins(model, "MulticopterMotorModel")
    assert [rotor.findtext("turningDirection") for rotor in rotors] == ["ccw", "ccw", "cw", "cw"]
    assert float(rotors[0].findtext("motorConstant")) == pytest.approx(8.54858e-6, rel=1e-4)
    assert float(rotors[0].findtext("maxRotVelocity")) == 1000
    assert plugins(model, "OdometryPublisher")[0].findtext("dimensions") == "3"


def test_the_world_shows_the_path_as_one_line(run, tmp_path):
    world, _, _ = exported(run, tmp_path, "bluerov2", "--scenario", "rov_helix")
    end, length = np.array([0, 0, -5]), 0
    for segment in world.findall(".//model[@name='neural_ctrl_path']//visual"):
        pose, size = numbers(segment, "pose"), numbers(segment, ".//length")[0]
        half = euler2mat(*pose[3:])[:, 2] * size / 2
        assert pose[:3] - half == pytest.approx(end, abs=1e-6)
        end, length = pose[:3] + half, length + size
    assert length == pytest.approx(3 * np.hypot(4 * np.pi, 1), rel=0.01)


def test_a_users_text_stays_text(run, tmp_path):
    file = own_file(tmp_path, "qball2", name="dröhne-1", description="a <b> & c")
    _, model, about = exported(run, tmp_path / "out", file)
    assert model.find("model").get("name") == "dr_hne-1"
    assert about.findtext("description") == "a <b> & c"


def test_export_refuses_and_writes_nothing(run, tmp_path):
    file = own_file(tmp_path, "bluerov2", inertia=[0.1, 0.1, 0.3])
    status, _, errors = run("export", "gazebo", "--vehicle", file, "--out", tmp_path / "out")
    assert status == 2 and "inertia" in errors and not (tmp_path / "out").exists()
    status, _, errors = run("export", "gazebo", "--vehicle", "x500", "--out", tmp_path)
    assert status == 2 and "never overwritten" in errors


@pytest.mark.parametrize(
    ("argument", "fix"),
    [
        ("window:=true", "realtime:=true"),
        ("join:=mine", "realtime:=true"),
        ("use_sim_time:=false", "use_sim_time:=true"),
        ("scenario:=rov_payload", "scenario.payload:=null"),
        ("scenario:=rov_tether", "scenario.tether.stiffness:=0"),
    ],
)
def test_the_stack_refuses_what_gazebo_cannot_do(run, argument, fix):
    status, _, errors = run("up", "gazebo", argument)
    assert status == 2 and fix in errors


@pytest.fixture
def bare(monkeypatch, tmp_path):
    """A computer with no Gazebo. Returns a function that installs a stand-in."""
    monkeypatch.setattr(installation, "OWN_PREFIX", tmp_path / "none")
    monkeypatch.setattr(installation, "_SYSTEM_PYTHON", sys.executable)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", f"{CONFIG.parents[1]}:{tmp_path / 'python'}")

    def install(version, *modules):
        monkeypatch.setenv("PATH", f"{tmp_path}:/usr/bin:/bin")
        (tmp_path / "gz").write_text(FORKING_GZ.format(version=version))
        (tmp_path / "gz").chmod(0o755)
        for module in ("", *modules):
            (tmp_path / "python/gz" / module).mkdir(parents=True)
            (tmp_path / "python/gz" / module / "__init__.py").touch()

    return install


def test_without_gazebo_one_message_says_how_to_get_it(bare, run, tmp_path):
    status, _, errors = run("up", "gazebo", f"out:={tmp_path}/run")
    assert status == 1 and errors.count("\n") == 1 and "micromamba create" in errors
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("installed", "problem"), [(("7.9.0",), "older than Harmonic"), (("8.9.0",), "bindings for")]
)
def test_a_gazebo_that_will_not_do(bare, run, installed, problem):
    bare(*installed)
    assert problem in run("up", "gazebo")[2]


@pytest.mark.parametrize(
    "installed",
    [
        ("8.9.0", "transport13", "msgs10"),
        ("9.5.0", "transport14", "msgs11"),
        ("10.1.0", "transport", "msgs"),
    ],
)
def test_each_release_is_found_by_its_own_module_names(bare, installed):
    bare(*installed)
    found = installation.find_gazebo()
    assert (found.version, found.python) == (installed[0], sys.executable)


def test_a_gz_that_forks_dies_with_whoever_started_it(bare, tmp_path):
    bare("10.1.0")
    script = (
        "import os, time; from neural_ctrl_ros.bridges.gazebo.server import *;"
        f"kept = Server(Installation('{tmp_path}/gz', '', '', dict(os.environ)), b'', False);"
        "time.sleep(1000)"
    )
    with start_program([sys.executable, "-c", script], subprocess.PIPE) as owner:
        *ids, world = owner.stdout.readline().split()
        owner.kill()
        assert owner.stdout.read() == ""  # it ends only when none of them holds the pipe
    assert len(ids) == 2 and not Path(world).parent.exists()
