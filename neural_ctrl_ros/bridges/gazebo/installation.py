"""Finding Gazebo, and a Python that has its bindings. Run as a module, it installs them."""

import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from neural_ctrl_ros.bridges.gazebo import relay
from neural_ctrl_ros.support.errors import RunError

OWN_PREFIX = Path(sys.prefix, "gazebo")
_PACKAGES = ("python=3.11", "gz-sim=10", "gz-transport-python", "gz-msgs-python")
_OLDEST = 8  # Harmonic
_SYSTEM_PYTHON = "/usr/bin/python3"


@dataclass(frozen=True)
class Installation:
    program: str
    python: str
    version: str
    environment: dict[str, str]

    def relay_command(self, *arguments: str) -> list[str]:
        return [self.python, relay.__file__, *arguments]


def find_gazebo() -> Installation:
    """The one in `gazebo/` of this Python's environment, or else the one on the PATH."""
    environment = dict(os.environ)
    if (OWN_PREFIX / "bin/gz").exists():
        environment = _environment_of_own(environment)
    program = shutil.which("gz", path=environment.get("PATH"))
    versions = _output([program, "sim", "--versions"], environment).split() if program else []
    if not (program and versions and versions[0].split(".")[0].isdigit()):
        raise _missing("Gazebo is not installed")
    if int(versions[0].split(".")[0]) < _OLDEST:
        raise _missing(f"{program} is Gazebo {versions[0]}, which is older than Harmonic")
    for python in (str(Path(program).with_name("python3")), sys.executable, _SYSTEM_PYTHON):
        found = Installation(program, python, versions[0], environment)
        if _output(found.relay_command("probe"), environment):
            return found
    raise _missing(f"no Python has the bindings for {program}, gz.transport and gz.msgs")


def _environment_of_own(environment: dict[str, str]) -> dict[str, str]:
    """As if it were activated, and without the paths of a ROS that has its own Gazebo libraries."""
    theirs = ("LD_LIBRARY_PATH", "PYTHONPATH", "GZ_CONFIG_PATH", "GZ_SIM_SYSTEM_PLUGIN_PATH")
    return {name: value for name, value in environment.items() if name not in theirs} | {
        "PATH": f"{OWN_PREFIX / 'bin'}{os.pathsep}{environment.get('PATH', os.defpath)}",
        "OGRE_RESOURCE_PATH": str(OWN_PREFIX / "lib/OGRE"),
        "OGRE2_RESOURCE_PATH": str(OWN_PREFIX / "lib/OGRE-Next"),
    }


def _output(command: list[str], environment: dict[str, str]) -> str:
    """Nothing, if it fails."""
    try:
        return subprocess.check_output(
            command, env=environment, text=True, stderr=subprocess.DEVNULL
        )
    except (OSError, subprocess.CalledProcessError):
        return ""


def _missing(problem: str) -> RunError:
    return RunError(
        f"{problem}: install Harmonic, Ionic or Jetty with its Python bindings, for example by "
        f"`{shlex.join(_install_command())}`"
    )


def _install_command() -> list[str]:
    return ["micromamba", "create", "-y", "-p", str(OWN_PREFIX), "-c", "conda-forge", *_PACKAGES]


def main() -> None:
    try:
        find_gazebo()
    except RunError as error:
        if not shutil.which("micromamba"):
            sys.exit(f"error: {error}. With micromamba on the PATH, `make gazebo` does that.")
        print(f"installing Gazebo from conda-forge in {OWN_PREFIX}", flush=True)
        sys.exit(subprocess.call([*_install_command(), "--quiet"]))


if __name__ == "__main__":
    main()
