"""One run in memory, wherever it came from."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.vehicles.vehicle import Vehicle

INTERVENTIONS = ("fallback", "hold", "stop")  # the kinds of event that count as a fall-back


@dataclass(frozen=True)
class Event:
    time: float
    step: int  # the first control step that it affected, counted from configuration
    kind: str
    message: str
    data: dict[str, Any] = field(default_factory=dict)

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> "Event":
        return cls(**json.loads(text))


@dataclass(frozen=True)
class Series:
    times: Array
    values: Array  # one row a sample

    def __len__(self) -> int:
        return len(self.times)

    def at(self, times: Array) -> Array:
        """Linearly interpolated."""
        return np.column_stack([np.interp(times, self.times, column) for column in self.values.T])

    def held_at(self, times: Array) -> Array:
        """The last sample at or before each time."""
        index = np.searchsorted(self.times, times + 1e-6) - 1
        return self.values[np.maximum(index, 0)]


@dataclass(frozen=True)
class Log:
    vehicle: Vehicle
    controller: str
    odometry: Series  # states
    commands: Series  # command values
    reference: Series  # x, y, z and yaw, as asked for
    truth: Series | None = None  # states, from a simulator
    shadow: Series | None = None  # what the law would have commanded
    events: list[Event] = field(default_factory=list)
    learned: list[tuple[float, dict[str, float]]] = field(default_factory=list)  # by the law
    rounds: list[dict[str, Any]] = field(default_factory=list)  # `Update.summary()` of each
