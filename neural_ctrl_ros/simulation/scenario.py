"""What every scenario file has, whatever kind of vehicle it is for."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np
from pydantic import model_validator

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.simulation.sensors import SensorSettings
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.trajectories.paths import AnyShape
from neural_ctrl_ros.trajectories.trajectory import Trajectory
from neural_ctrl_ros.vehicles.vehicle import Vehicle

MAX_DURATION = 100_000.0
MAX_STEPS = 5_000_000


class Plant(Protocol):
    def move(
        self, state: Array, command: Array, rng: np.random.Generator, time: float, h: float
    ) -> None:
        """Advance `state` by `h` under the command values that have reached the actuators."""


@dataclass(frozen=True)
class Draw:
    """One seed's plant."""

    plant: Plant
    delay: float
    changes: list[tuple[float, Callable[[], None]]]  # what happens to it, and when
    facts: dict[str, Any]  # for people and tests; never shown to a controller or learner
    usage: float  # the share of an actuator's limit that following the path takes
    failsafe: Callable[[Array, Array], None] | None = None  # given the state, amends `let_go`'s


class Scenario(Settings):
    format: Literal[1] = parameter(1, "version of the file's format")
    kind: str = parameter(..., "the kind of vehicle that it is for")
    description: str = parameter("", "one line for `neural-ctrl list`")
    duration: float = parameter(120.0, "length of the run", "s", (0.5, MAX_DURATION))
    rate: float = parameter(50.0, "steps a second", "Hz", (5, 1000))
    start: tuple[float, float, float, float] = parameter((0, 0, -5, 0), "x, y, z and yaw", "m, rad")
    path: AnyShape
    sensors: SensorSettings = SensorSettings()
    vehicles: dict[str, dict[str, Any]] = parameter({}, "entries that differ, by vehicle name")

    @model_validator(mode="after")
    def _fits_in_memory(self) -> "Scenario":
        if self.duration * self.rate > MAX_STEPS:
            raise ValueError(f"duration times rate is past the limit of {MAX_STEPS:,} steps")
        return self

    @abstractmethod
    def draw(self, vehicle: Vehicle, path: Trajectory, rng: np.random.Generator) -> Draw: ...
