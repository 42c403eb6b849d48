"""`colcon build`, then the real `ros2 launch` from the install that it made."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT

from neural_ctrl_ros.stacks.catalogue import STACK_NAMES

for module in ("launch_ros", "ros2launch", "colcon_ros"):
    pytest.importorskip(module, reason=f"{module} comes with ROS 2, and is not installed")

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("ros_domain")]


@pytest.fixture(scope="module")
def ros2(tmp_path_factory):
    workspace = tmp_path_factory.mktemp("workspace")
    ignored = shutil.ignore_patterns(".*", "runs", "__pycache__", "*.egg-info", "build", "install")
    shutil.copytree(ROOT, workspace / "src/neural_ctrl_ros", ignore=ignored)
    paths = [path for path in os.environ["PYTHONPATH"].split(os.pathsep) if path != str(ROOT)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "ROS_HOME": str(workspace)}
    subprocess.run(
        [sys.executable, "-m", "colcon", "build"], cwd=workspace, env=environment, check=True
    )
    prefixes = [str(workspace / "install/neural_ctrl_ros"), os.getenv("AMENT_PREFIX_PATH")]
    environment["AMENT_PREFIX_PATH"] = os.pathsep.join(filter(None, prefixes))

    def ros2(*arguments):
        command = ["bash", "-c", '. install/setup.bash && exec ros2 "$@"', "ros2", *arguments]
        return subprocess.run(
            command, cwd=workspace, env=environment, capture_output=True, text=True
        )

    return ros2


def test_the_sim_stack_runs_and_reports(ros2, tmp_path):
    arguments = ["vehicle:=bluerov2", "controller:=dncs", "duration:=20", f"out:={tmp_path}"]
    result = ros2("launch", "neural_ctrl_ros", "sim.launch.py", *arguments, "position.k1:=5")
    assert result.returncode == 0 and "Traceback" not in result.stdout + result.stderr
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert metrics["rms_position_m"] < 0.05 and metrics["simulated_s"] == 20


def test_the_control_stack_starts_and_ends(ros2):
    result = ros2("launch", "neural_ctrl_ros", "control.launch.py", "duration:=1")
    assert result.returncode == 0 and "deactivated" in result.stdout + result.stderr


def test_a_node_that_fails_gives_its_status(ros2, tmp_path):
    law = (ROOT / "examples/python_law.py").read_text().replace("np.zeros(4)", "1 / 0")
    (tmp_path / "law.py").write_text(law)
    result = ros2(
        "launch", "neural_ctrl_ros", "control.launch.py", f"controller:={tmp_path}/law.py"
    )
    assert result.returncode == 2 and "cannot be built" in result.stdout + result.stderr


def test_an_unknown_argument_is_refused(ros2):
    result = ros2("launch", "neural_ctrl_ros", "sim.launch.py", "vehicel:=bluerov2")
    assert result.returncode == 2 and "did you mean 'vehicle'" in result.stderr
    assert "Traceback" not in result.stdout + result.stderr


def test_every_stack_has_a_launch_file_that_loads(ros2):
    for name in STACK_NAMES:
        result = ros2("launch", "neural_ctrl_ros", f"{name}.launch.py", "--show-args")
        assert result.returncode == 0 and "'authority'" in result.stdout


@pytest.mark.parametrize("name", ["ardusub", "px4", "qball"])
def test_a_vehicles_stack_starts_and_records(ros2, tmp_path, name):
    arguments = ["sitl:=stand-in", "scripted:=false", "controller:=pid", "duration:=20"]
    result = ros2("launch", "neural_ctrl_ros", f"{name}.launch.py", *arguments, f"out:={tmp_path}")
    assert result.returncode == 0, result.stdout + result.stderr
    assert (tmp_path / "report.html").exists()
