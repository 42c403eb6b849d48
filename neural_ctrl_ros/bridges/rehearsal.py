"""A simulated vehicle with its autopilot, for a bridge to talk to on loopback."""

import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Literal

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.support.defaults import SEED_RANGE, VEHICLE
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import Settings, parameter

AutopilotName = Literal["ardusub", "px4", "qball"]
STAND_IN = "stand-in"
NAVIGATION_PERIOD = 0.02  # s


class RehearsalSettings(Settings):
    autopilot: AutopilotName = parameter("ardusub", "what is simulated")
    vehicle: str = parameter("bluerov2", VEHICLE)
    sitl: str = parameter(STAND_IN, "the path of the firmware's SITL program, or 'stand-in'")
    port: int = parameter(14550, "the bridge's port, on loopback", "", (1, 65535))
    scenario: str = parameter("rov_helix", "gives the plant and its surroundings")
    changes: str = parameter("{}", "changes to the scenario, such as '{water.current: 0.1}'")
    seed: int = parameter(0, "draws the plant and the noise", "", SEED_RANGE)
    scripted: bool = parameter(True, "make the operator's requests too: engage, start the path")


def sitl_program(given: Path) -> str:
    program = given.expanduser().absolute()
    if not (program.is_file() and os.access(program, os.X_OK)):
        raise InputError(f"sitl is '{given}': that is not a program")
    return str(program)


class Rehearsal(ABC):
    """Each autopilot's package has `rehearsal.rehearse(settings)`, which returns one."""

    time: float = 0.0  # simulated
    truth: Array  # the 13 numbers
    # Services, each called until it succeeds. "finished" waits for the end of the path.
    script: tuple[str, ...] = ("engage", "trajectory/start", "finished", "disengage")

    @abstractmethod
    def advance(self) -> None:
        """A few milliseconds of the plant and of its autopilot."""

    @abstractmethod
    def close(self) -> None: ...

    def navigation(self) -> tuple[float, ...] | None:
        """What outside navigation sees now, if there is any: a pose (z up), or a whole state."""
        return None
