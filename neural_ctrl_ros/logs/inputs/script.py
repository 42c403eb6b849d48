"""The steps of a log, and what happened between them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neural_ctrl_ros.controllers.registry import DEFAULT_CONTROLLER, controller_names
from neural_ctrl_ros.loop.settings import LoopSettings
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.signals.log import Log
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.vehicle import Vehicle

NAMESPACE = "replay"


class Cue(NamedTuple):
    """Something done to the loop before the step `row`.

    | kind | value |
    | configure | the controller, vehicle and parameters; only the last if the log is not ours |
    | engage | true or false |
    | parameters | the changes |
    | follow | a trajectory and its start |
    | nudge | the velocity on the world's axes |
    | model | the messages that were handed over together |
    | reset, clear, brake, lose_position | none |
    """

    row: int
    kind: str
    value: Any = None


class Hole(NamedTuple):
    """Something that the controller had, and the log lacks."""

    start: float
    end: float
    what: str


@dataclass(frozen=True)
class Script:
    log: Log
    vehicle: Vehicle
    times: Array  # of each step
    measured: NDArray[np.bool_]  # false where a step was taken without odometry
    states: Array
    commands: Array  # what was sent at each step; NaN where that is not known
    shadows: Array  # likewise, what the law would have sent
    cues: list[Cue]
    holes: list[Hole] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what had to be assumed
    is_ours: bool = False  # the steps are those that our controller took

    def described(self, hole: Hole) -> str:
        start, end = (f"{time - self.log.time_zero:.2f}" for time in hole[:2])
        return f"{hole.what} " + (f"at {start} s" if start == end else f"from {start} to {end} s")


def check_apart(namespace: str) -> None:
    """Replayed odometry and commands must never reach a vehicle that shares the network."""
    if not any(part.startswith(NAMESPACE) for part in namespace.split("/")):
        raise InputError(
            f"namespace '/{namespace.strip('/')}' could be a vehicle's: "
            f"give one that begins with '{NAMESPACE}'"
        )


def recorded_law(configuration: Mapping[str, Any]) -> str:
    """Only an installed law: a path in a log is never run unasked."""
    name = configuration.get("controller", DEFAULT_CONTROLLER)
    if name not in controller_names():
        raise InputError(f"the log's controller, {name!r:.60}, is not installed: name its .py file")
    return name


def inherited(parameters: Mapping[str, Any], same_gains: bool) -> dict[str, Any]:
    """Another law, or other gains, get only the wrapper's parameters, and full authority."""
    if same_gains:
        return dict(parameters)
    wrapper = LoopSettings.model_fields.keys() - {"authority"}
    return {name: value for name, value in parameters.items() if name.split(".")[0] in wrapper}
