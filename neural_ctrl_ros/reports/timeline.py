"""A run's time axis, which starts at zero, and the events on it."""

from collections.abc import Sequence
from typing import Any

from neural_ctrl_ros.reports import figures
from neural_ctrl_ros.reports.figures import Mark, Panel, time_plot
from neural_ctrl_ros.reports.page import Block, Plots, Section, Table, Text, cell_text
from neural_ctrl_ros.signals.log import INTERVENTIONS, RECORDING, Event, Log

MAX_MARKS = 20
MAX_ROWS = 300
_MARKED = {
    "fallback": figures.ORANGE,
    "hold": figures.PURPLE,
    "stop": figures.RED,
    "blocked": figures.ORANGE,
    "freed": figures.GREEN,
    "cleared": figures.GREEN,
    "engaged": figures.SKY,
    "disengaged": figures.GREY,
    "parameters": figures.INK,
    "armed": figures.SKY,
    "disarmed": figures.GREY,
    "take-off": figures.ORANGE,
    "landed": figures.PURPLE,
    "mode": figures.INK,
}


class Timeline:
    def __init__(self, log: Log) -> None:
        self.start = log.time_zero
        first, last = (log.states.times[[0, -1]] - self.start).tolist()
        self.span = (0.0 if log.origin is None else first, last)
        self.events = [event for event in log.events if event.kind != RECORDING]
        self._interventions = len(log.interventions) if log.controller else None
        shown = (e for e in self.events if self.span[0] <= e.time - self.start <= last + 1)
        marked = [event for event in shown if event.kind in _MARKED]
        self._marked = len(marked)
        self.marks = [
            Mark(e.kind, e.time - self.start, self.describe(e), _MARKED[e.kind])
            for e in _weightiest(marked, MAX_MARKS)
        ]

    def plot(self, panels: Sequence[Panel], **options: Any) -> Plots:
        return Plots([time_plot(panels, self.span, marks=self.marks, **options)])

    def when(self, time: float) -> str:
        return f"{time - self.start:.2f}" if time >= self.start else "before"

    def describe(self, event: Event) -> str:
        return cell_text(f"{event.kind} at {self.when(event.time)} s: {event.message}".rstrip(": "))

    def section(self) -> Section:
        shown = _weightiest(self.events, MAX_ROWS)
        summary = f"Interventions by the supervisor: {self._interventions or 'none'}."
        if self._interventions is None:
            summary = "As the autopilot reported them." if shown else "The log has none."
        if len(shown) < len(self.events):
            summary += f" These are {len(shown)} of {len(self.events):,} events, faults first."
        if self._marked > MAX_MARKS:
            summary += f" The plots mark only {MAX_MARKS}."
        blocks: list[Block] = [Text(summary)]
        if shown:
            rows = [(self.when(event.time), event.kind, event.message) for event in shown]
            alarming = [row for row, event in enumerate(shown) if event.kind in INTERVENTIONS]
            blocks.append(Table(("time (s)", "event", "cause or detail"), rows, alarming))
        return Section("Events", blocks)


def _weightiest(events: Sequence[Event], limit: int) -> list[Event]:
    """In their own order. Interventions are the last to be left out, routine events the first."""

    def rank(index: int) -> tuple[bool, ...]:
        kind = events[index].kind
        return (kind not in INTERVENTIONS, kind not in _MARKED, kind in ("nudge", "goal", "model"))

    return [events[index] for index in sorted(sorted(range(len(events)), key=rank)[:limit])]
