"""One run in memory, wherever it came from."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.vehicles.vehicle import Vehicle

INTERVENTIONS = ("fallback", "hold", "stop")  # the kinds of event that count as a fall-back
RECORDING = "recording"  # the kind of event that is a reader's warning


@dataclass(frozen=True)
class Event:
    time: float
    step: int  # the first control step that it affected, counted from configuration
    kind: str
    message: str
    data: dict[str, Any] = field(default_factory=dict)

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)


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

    def between(self, start: float, end: float) -> "Series":
        first, last = np.searchsorted(self.times, (start - 1e-6, end + 1e-6))
        return Series(self.times[first:last], self.values[first:last])


def no_samples(width: int) -> Series:
    return Series(np.empty(0), np.empty((0, width)))


@dataclass(frozen=True)
class Extra:
    """Signals that are only shown and exported, such as pulse widths or the battery's voltage."""

    title: str
    unit: str
    names: tuple[str, ...]  # of the columns
    series: Series


@dataclass(frozen=True)
class Log:
    """Each series has rising stamps of its own, on one clock. One without samples is false."""

    vehicle: Vehicle | None
    controller: str  # empty unless one of ours was running
    odometry: Series  # states; NaN for what was not measured
    commands: Series  # command values, as sent
    reference: Series  # x, y, z and yaw, as asked for; NaN on an axis that was not
    truth: Series | None = None  # states, from a simulator
    shadow: Series | None = None  # what the law would have commanded
    events: list[Event] = field(default_factory=list)
    learned: list[tuple[float, dict[str, float]]] = field(default_factory=list)  # by the law
    rounds: list[dict[str, Any]] = field(default_factory=list)  # `Update.summary()` of each
    # The command values that acted, for a learner. Each holds until the next, and a row of NaN
    # says that none acts from then on: disarmed, on the ground, or driven by something else.
    applied: Series | None = None
    extras: list[Extra] = field(default_factory=list)
    name: str = ""  # of the file
    sources: dict[str, str] = field(default_factory=dict)  # where each signal was found
    origin: float | None = None  # of a window: the zero of the whole log's time axis
    arrivals: Array | None = None  # the stamp and receive time of each state message, uncleaned
    frames: frozenset[tuple[str, str]] = frozenset()  # of the odometry: frame and child frame

    @property
    def states(self) -> Series:
        """The best that is known."""
        return self.truth or self.odometry

    @property
    def time_zero(self) -> float:
        """Simulated time stays as it is; any other starts with the first state."""
        first = float(self.states.times[0])
        return self.origin if self.origin is not None else 0.0 if 0 <= first < 1 else first

    @property
    def parameters(self) -> dict[str, Any]:
        """The controller's, as configured."""
        configured = [event.data for event in self.events if event.kind == "configured"]
        return configured[-1].get("parameters", {}) if configured else {}

    @property
    def interventions(self) -> list[Event]:
        """The supervisor's; in a window, only those since its start."""
        start = -np.inf if self.origin is None else self.states.times[0]
        return [e for e in self.events if e.kind in INTERVENTIONS and not e.time < start]

    @property
    def warnings(self) -> list[str]:
        """What a reader left out, or had to assume."""
        return [event.message for event in self.events if event.kind == RECORDING]
