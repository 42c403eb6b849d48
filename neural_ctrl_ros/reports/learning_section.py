"""The part of a run's report that shows what was learned."""

import math
from collections import defaultdict
from itertools import cycle
from typing import Any

import numpy as np

from neural_ctrl_ros.reports.figures import BLUE, GREEN, GREY, PALETTE, Line, Panel
from neural_ctrl_ros.reports.page import Block, Section, Table, Text, cell_text
from neural_ctrl_ros.reports.timeline import MAX_ROWS, Timeline
from neural_ctrl_ros.signals.log import Log

MAX_LAW_VALUES = 48


def judged_rounds(log: Log) -> list[dict[str, Any]]:
    """The rounds in which both prediction errors were measured."""
    return [
        entry
        for entry in log.rounds
        if all(_is_number(entry.get(key)) for key in ("nominal_error", "model_error"))
    ]


def learning_section(log: Log, timeline: Timeline) -> Section:
    blocks = [*_model_blocks(log, timeline), *_law_blocks(log, timeline)]
    return Section("Learning", blocks or [Text("Nothing that learns reported during this run.")])


def _model_blocks(log: Log, timeline: Timeline) -> list[Block]:
    if not log.rounds:
        return []
    promoted = sum(bool(entry["promoted"]) for entry in log.rounds)
    blocks: list[Block] = [
        Text(
            f"The imaginary world promoted a model in {promoted} of {len(log.rounds)} rounds. "
            f"Its last status: {cell_text(log.rounds[-1]['status'])}"
        )
    ]
    if judged := judged_rounds(log):
        keys = ("time", "nominal_error", "model_error", "promoted")
        times, nominal, learned, better = np.array([[r[k] for k in keys] for r in judged], float).T
        times = times - timeline.start
        lines = [
            Line("nominal model", times, nominal, GREY, mode="lines+markers"),
            Line("learned model", times, learned, BLUE, mode="lines+markers"),
            Line("promoted", times[better > 0], learned[better > 0], GREEN, mode="markers"),
        ]
        horizon = judged[-1]["horizon_s"]
        title = f"error of the velocity predicted {horizon:g} s ahead, on held-out data (m/s)"
        blocks.append(timeline.plot([Panel(title, lines, from_zero=True)], panel_height=170))
    if findings := next((r["findings"] for r in reversed(log.rounds) if r["findings"]), None):
        blocks.append(Table(("what the model found",), [(finding,) for finding in findings]))
    rows = [
        (timeline.when(r["time"]), r.get("nominal_error"), r.get("model_error"), r["status"])
        for r in log.rounds[-MAX_ROWS:]
    ]
    headings = ("time (s)", "nominal (m/s)", "learned (m/s)", "status")
    return [*blocks, Table(headings, rows, folded=f"The last {len(rows)} rounds")]


def _law_blocks(log: Log, timeline: Timeline) -> list[Block]:
    keys = list(dict.fromkeys(key for _, values in log.learned for key in values))
    if not keys:
        return []
    times = np.array([time for time, _ in log.learned]) - timeline.start
    groups: dict[str, list[Line]] = defaultdict(list)
    colours: dict[str, str] = defaultdict(cycle(PALETTE).__next__)
    for key in keys[:MAX_LAW_VALUES]:
        group, _, axis = key.partition("/")
        values = [value if _is_number(value := at.get(key)) else math.nan for _, at in log.learned]
        groups[group].append(Line(axis, times, np.array(values, float), colours[axis]))
    caption = f"What {log.controller} itself adapted while it ran, in the law's own units."
    if len(keys) > MAX_LAW_VALUES:
        caption += f" These are the first {MAX_LAW_VALUES} of its {len(keys)} values."
    panels = [Panel(group, lines) for group, lines in groups.items()]
    return [Text(caption), timeline.plot(panels, columns=3, panel_height=170)]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number) and math.isfinite(value)
