"""The names that we share with stonefish_ros2, and the command line of its simulators."""

import os
import shutil
from pathlib import Path

from neural_ctrl_ros.support.errors import InputError

# Relative, so that each lies in the namespace of the simulator's node.
ODOMETRY, THRUSTERS, CURRENT = "odometry", "thrusters", "current"
ENABLE_CURRENTS = "enable_currents"
ODOMETRY_RATE = 50  # Hz
_STEP_RATE = 500  # Hz; a step is cut to whole microseconds, so this must divide a million
_WINDOW = ("1200", "800", "medium")  # width, height and quality


def find_simulator(window: bool) -> str:
    """Where `ros2 run` would find it."""
    name = "stonefish_simulator" if window else "stonefish_simulator_nogpu"
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    folders = os.pathsep.join(str(Path(prefix, "lib", "stonefish_ros2")) for prefix in prefixes)
    if program := shutil.which(name, path=folders):
        return program
    raise InputError(
        f"Stonefish's {name} is not installed: build Stonefish 1.6 and "
        "https://github.com/patrykcieslak/stonefish_ros2 and source that workspace, "
        "or give join:=NAMESPACE to use a simulator that is already running"
    )


def simulator_command(scenario: Path, namespace: str, window: bool) -> list[str]:
    """The simulator reads its own arguments by position, so those of ROS come last."""
    own = [str(scenario.parent), str(scenario), str(_STEP_RATE), *(_WINDOW if window else ())]
    return [find_simulator(window), *own, "--ros-args", "-r", f"__ns:={namespace}"]
