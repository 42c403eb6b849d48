"""`colcon build`, then the real `ros2 launch` from the install that it made."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from conftest import ROOT

from neural_ctrl_ros.stacks.catalogue import STACK_NAMES

for module in ("launch_ros", "ros2launch", "colcon_ros"):
    pytest.importorskip(module, reason=f"{module} comes with ROS 2, and is not installed")

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("ros_domain")]


def built(workspace, symlinks=False):
    """`ros2`, over a new build of this checkout. With `start`, it gives the running process."""
    ignored = shutil.ignore_patterns(".*", "runs", "__pycache__", "*.egg-info", "build", "install")
    shutil.copytree(ROOT, workspace / "src/neural_ctrl_ros", ignore=ignored)
    paths = [path for path in os.environ["PYTHONPATH"].split(os.pathsep) if path != str(ROOT)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "ROS_HOME": str(workspace)}
    build = [sys.executable, "-m", "colcon", "build", *["--symlink-install"] * symlinks]
    subprocess.run(build, cwd=workspace, env=environment, check=True)
    # The checkout's compiled code spares minutes. With symlinks, the package runs from src.
    maths = next(workspace.glob(f"{'src' if symlinks else 'install'}/**/neural_ctrl_ros/maths"))
    cache = ROOT / "neural_ctrl_ros/maths/__pycache__"
    shutil.copytree(cache, maths / cache.name, dirs_exist_ok=True)
    prefixes = [str(workspace / "install/neural_ctrl_ros"), os.getenv("AMENT_PREFIX_PATH")]
    environment["AMENT_PREFIX_PATH"] = os.pathsep.join(filter(None, prefixes))

    def ros2(*arguments, start=subprocess.run):
        command = ["bash", "-c", '. install/setup.bash && exec ros2 "$@"', "ros2", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True}
        return start(command, cwd=workspace, env=environment, text=True, **pipes)

    return ros2


@pytest.fixture(scope="module")
def ros2(tmp_path_factory):
    return built(tmp_path_factory.mktemp("workspace"))


def test_a_symlinked_install_launches(tmp_path):
    ros2 = built(tmp_path, symlinks=True)
    result = ros2("launch", "neural_ctrl_ros", "sim.launch.py", "duration:=4", "out:=run")
    assert result.returncode == 0 and (tmp_path / "run/report.html").exists()


def test_ctrl_c_leaves_a_report(ros2, tmp_path):
    arguments = ["sim.launch.py", "realtime:=true", "controller:=pid", f"out:={tmp_path}"]
    with ros2("launch", "neural_ctrl_ros", *arguments, start=subprocess.Popen) as process:
        assert any("trajectory: " in line for line in process.stdout)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        output = "".join(process.communicate())
    assert (tmp_path / "report.html").exists() and "Traceback" not in output, output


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
