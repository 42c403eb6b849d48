"""The control loop's status, and the events that say how it came about."""

from collections import deque
from collections.abc import Callable
from typing import Any

from neural_ctrl_ros.loop.parts import LoopMemory
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.safety.faults import DESCRIPTIONS, Fault, Mode
from neural_ctrl_ros.signals.log import Event

_MAX_EVENTS = 100_000


class LoopEvents:
    """The part of `ControlLoop` that reports."""

    def __init__(self) -> None:
        self.memory = LoopMemory(engaged=True)
        self.events: deque[Event] = deque(maxlen=_MAX_EVENTS)
        self.listener: Callable[[Event], None] | None = None
        self._latched_cause = self._stale_cause = ""

    @property
    def time(self) -> float:
        return float(self.memory.now.time)

    @property
    def pose(self) -> Array:
        return self.memory.estimate.pose

    @property
    def mode(self) -> Mode:
        stale = self.memory.trouble == Fault.STALE
        return Mode.STOP if stale else Mode(int(self.memory.supervisor.mode))

    @property
    def cause(self) -> str:
        """Why the mode is not normal."""
        if self.memory.trouble == Fault.STALE:
            return self._stale_cause
        return "" if self.mode == Mode.NORMAL else self._latched_cause

    def record(self, kind: str, message: str, time: float | None = None, **data: Any) -> None:
        """Add an event. Without a `time` of its own, the next step is the first that it affects."""
        steps = int(self.memory.steps)
        when, step = (self.time, steps) if time is None else (time, max(steps - 1, 0))
        self.events.append(Event(when, step, kind, message, data))
        if self.listener:
            self.listener(self.events[-1])

    def _record_fault(
        self, fault: Fault, time: float, value: float, pose: list[float], detail: str = ""
    ) -> None:
        template, response = DESCRIPTIONS[fault]
        cause, name = template.format(value) + (detail and f": {detail}"), fault.name.lower()
        if fault < Fault.STALE:
            self.record("odometry", f"{cause}; {response}", time, fault=name, pose=pose)
        elif fault == Fault.STALE:
            self._stale_cause = cause
            self.record("stop" if self.memory.engaged else "odometry", cause, time, fault=name)
        else:
            self._latched_cause = cause
            self.record(
                Mode(int(self.memory.supervisor.mode)).name.lower(), cause, time, fault=name
            )
