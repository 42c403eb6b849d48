"""A run's time axis, which starts at zero, and the events on it."""

from collections.abc import Sequence
from typing import Any

from neural_ctrl_ros.reports import figures
from neural_ctrl_ros.reports.figures import Mark, Panel, time_plot
from neural_ctrl_ros.reports.page import Block, Plots, Section, Table, Text, cell_text
from neural_ctrl_ros.signals.log import INTERVENTIONS, Event, Log

MAX_MARKS = 20
MAX_ROWS = 300
_MARKED = {
    "fallback": figures.ORANGE,
    "hold": figures.PURPLE,
    "stop": figures.RED,
    "cleared": figures.GREEN,
    "engaged": figures.SKY,
    "disengaged": figures.GREY,
    "parameters": figures.INK,
}


class Timeline:
    def __init__(self, log: Log) -> None:
        times = (log.truth or log.odometry).times
        self.start = 0.0 if 0 <= times[0] < 1 else float(times[0])  # simulated time stays as it is
        self.span = (0.0, float(times[-1]) - self.start)
        self.events = [event for event in log.events if event.kind != "recording"]
        marked = [e for e in self.events if e.kind in _MARKED and e.time >= self.start]
        self.marks = [
            Mark(e.kind, e.time - self.start, self.describe(e), _MARKED[e.kind])
            for e in _weightiest(marked, MAX_MARKS)
        ]

    def plot(self, panels: Sequence[Panel], **options: Any) -> Plots:
        return Plots([time_plot(panels, self.span, marks=self.marks, **options)])

    def when(self, time: float) -> str:
        return f"{time - self.start:.2f}" if time >= self.start else "before"

    def describe(self, event: Event) -> str:
        return cell_text(f"{event.kind} at {self.when(event.time)} s: {event.message}")

    def section(self) -> Section:
        shown = _weightiest(self.events, MAX_ROWS)
        count = sum(event.kind in INTERVENTIONS for event in self.events)
        summary = f"Interventions by the supervisor: {count or 'none'}."
        if len(shown) < len(self.events):
            summary += f" These are {len(shown)} of {len(self.events):,} events, faults first."
        if sum(event.kind in _MARKED for event in self.events) > MAX_MARKS:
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
