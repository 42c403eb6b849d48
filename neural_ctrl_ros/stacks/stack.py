"""A stack: its arguments, and the nodes that they give."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import field_validator

from neural_ctrl_ros.controllers.registry import DEFAULT_CONTROLLER
from neural_ctrl_ros.support.defaults import VEHICLE
from neural_ctrl_ros.support.settings import Settings, parameter

SUMMARY_FILE = "simulation.json"  # a node may leave it in the run's folder, to join the metrics
OWN_CLOCK = "clock"  # in its namespace, of a stack that makes its own time
SHARED_CLOCK = "shared_clock"  # a node's name for /clock, where that is remapped
_TIME_KEEPERS = ("simulator", "gazebo_bridge", "player")
Authority = Literal["shadow", "limited", "full"]


class StackArguments(Settings):
    """Any other name is a parameter of the controller, or of the learner if under `learner.`."""

    vehicle: str = parameter("bluerov2", VEHICLE)
    controller: str = parameter(DEFAULT_CONTROLLER, "the law: a name, or the path of a .py file")
    gains: str = parameter("", "a gains file to use over the vehicle's defaults")
    model: str = parameter("", "a learned model to start from; it is only read")
    path: str = parameter("", "a shipped path, a YAML or CSV file, or entries in braces")
    authority: Authority = parameter(
        "shadow",
        "who drives: the baseline (shadow), the law within a cap (limited), or the law (full)",
    )
    namespace: str = parameter("", "the namespace of every node and topic")
    use_sim_time: bool = parameter(False, "take the time from /clock")
    duration: float = parameter(0.0, "stop after this long; 0 runs until Ctrl-C", "s", (0, 1e7))
    out: str = parameter("", "a new folder for the bag, model, report and metrics")

    @field_validator("namespace")
    @classmethod
    def _is_ros_name(cls, namespace: str) -> str:
        if not re.fullmatch(r"([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", namespace.strip("/"), re.ASCII):
            raise ValueError("should be letters, digits and _, and not start with a digit")
        return namespace.strip("/")


@dataclass(frozen=True)
class NodePlan:
    executable: str
    parameters: dict[str, Any]
    essential: bool = False  # the stack ends when this node does


@dataclass(frozen=True)
class StackPlan:
    name: str
    namespace: str
    nodes: list[NodePlan]
    out: Path | None
    starting_model: Path | None = None
    resolved: dict[str, Any] = field(default_factory=dict)  # kept with the run

    @property
    def remappings(self) -> dict[str, str]:
        """For every node. A stack that makes its own time hears no other's /clock."""
        if any(node.executable in _TIME_KEEPERS for node in self.nodes):
            return {"/clock": OWN_CLOCK, SHARED_CLOCK: "/clock"}
        return {}


class Stack(NamedTuple):
    summary: str
    arguments: type[StackArguments]
    plan: Callable[[Any, dict[str, Any]], StackPlan]
    nodes: Mapping[str, type[Settings]] = {}  # those that it adds, for the reference page
