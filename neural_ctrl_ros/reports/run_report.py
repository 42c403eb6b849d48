"""The report of one run."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from neural_ctrl_ros.reports.figures import (
    AMBER,
    BLUE,
    GREEN,
    INK,
    Line,
    Mark,
    Panel,
    Track,
    path_plot,
)
from neural_ctrl_ros.reports.learning_section import learning_section
from neural_ctrl_ros.reports.page import (
    Block,
    Card,
    Cards,
    Plots,
    Section,
    Table,
    Text,
    render_page,
)
from neural_ctrl_ros.reports.timeline import Timeline
from neural_ctrl_ros.signals.log import INTERVENTIONS, Log
from neural_ctrl_ros.signals.metrics import scored_from, tracking_error


def run_report(log: Log, figures: Mapping[str, Any]) -> bytes:
    """The page for a log and the content of its metrics.json."""
    timeline = Timeline(log)
    source = "the simulator's true pose" if log.truth else "the odometry, as no truth is known"
    subtitle = (
        f"{timeline.span[1]:,.0f} s, scored from {scored_from(log) - timeline.start:.0f} s on. "
        f"Errors are those of {source}."
    )
    sections = [
        Section("", [*_alarms(log, timeline), _headline(figures)]),
        _path(log, timeline),
        _errors(log, timeline),
        _commands(log, timeline),
        learning_section(log, timeline),
        timeline.section(),
        _parameters(log, figures),
    ]
    return render_page(f"{log.controller} on {log.vehicle.name}", subtitle, sections)


def _alarms(log: Log, timeline: Timeline) -> list[Text]:
    faults = [event for event in log.events if event.kind in INTERVENTIONS]
    texts = [f"The supervisor stepped in. First, {timeline.describe(e)}." for e in faults[:1]]
    texts += [f"The recording: {e.message}." for e in log.events if e.kind == "recording"]
    return [Text(text, alarming=True) for text in texts]


def _headline(figures: Mapping[str, Any]) -> Cards:
    def card(label: str, key: str, scale: float, unit: str, meaning: str) -> Card:
        value = figures[key]
        shown = "–" if value is None else _three_digits(value * scale)
        return Card(label, shown, unit, meaning)

    count = figures["fallbacks"]
    cards = [
        card("Position error", "rms_position_m", 100, "cm", "RMS distance from the reference"),
        card("Largest error", "max_position_m", 100, "cm", "at any scored moment"),
        card("Heading error", "rms_heading_rad", math.degrees(1), "°", "RMS"),
        Card("Fall-backs", str(count), "", "times the supervisor stepped in", count > 0),
        card("Effort", "effort", 100, "%", "RMS command, of the busiest actuator's range"),
        card("Jitter", "jitter", 100, "%", "RMS second difference per 20 ms, of the range"),
    ]
    if (nominal := figures.get("prediction_error_nominal_m_s")) is not None:
        meaning = f"of the learned model; nominal: {_three_digits(100 * nominal)} cm/s"
        cards.append(card("Prediction error", "prediction_error_learned_m_s", 100, "cm/s", meaning))
    return Cards(cards)


def _three_digits(value: float) -> str:
    return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}"


def _path(log: Log, timeline: Timeline) -> Section:
    states = log.truth or log.odometry
    tracks = [
        Track("vehicle", states.values[:, :3], BLUE),
        Track("reference", log.reference.values[:, :3], AMBER, "dash"),
    ]
    marks = [
        Mark(m.name, states.held_at(np.array([timeline.start + m.at]))[0], m.text, m.colour)
        for m in [Mark("start", 0.0, "start", GREEN), *timeline.marks]
    ]
    return Section("Path", [Plots([path_plot(tracks, marks, in_3d=v) for v in (True, False)])])


def _errors(log: Log, timeline: Timeline) -> Section:
    error = tracking_error(log)
    times, offsets = error.times - timeline.start, 100 * error.values[:, :3]
    along = zip("xyz", offsets.T, (BLUE, AMBER, GREEN), strict=True)
    distance = Line("", times, np.linalg.norm(offsets, axis=1), INK)
    panels = [
        Panel("distance from the reference (cm)", [distance], from_zero=True),
        Panel("reference − position (cm)", [Line(n, times, v, colour) for n, v, colour in along]),
        Panel("reference − heading (°)", [Line("", times, np.degrees(error.values[:, 3]), INK)]),
    ]
    scored = ("scored", scored_from(log) - timeline.start, timeline.span[1])
    return Section("Errors", [timeline.plot(panels, shaded=scored)])


def _commands(log: Log, timeline: Timeline) -> Section:
    sent, times = log.vehicle.channels(log.commands.values), log.commands.times - timeline.start
    lines = [[Line("command", times, column)] for column in sent.values.T]
    caption = "What each actuator was asked for."
    if log.shadow:
        times = log.shadow.times - timeline.start
        for own, column in zip(
            lines, log.vehicle.channels(log.shadow.values).values.T, strict=True
        ):
            own.insert(0, Line("shadow", times, column, AMBER))
        caption += f" The shadow is what {log.controller} would have asked with full authority."
    panels = []
    for index, values in enumerate(sent.values.T):
        low, high = float(sent.lowest[index]), float(sent.highest[index])
        title = f"{sent.names[index]} ({sent.units[index]})"
        if share := np.mean(np.minimum(values - low, high - values) < 0.005 * (high - low)):
            title += f", at a limit {_three_digits(100 * share)} % of the time"
        panels.append(Panel(title, lines[index], (low, high)))
    return Section("Commands", [Text(caption), timeline.plot(panels, columns=2, panel_height=100)])


def _parameters(log: Log, figures: Mapping[str, Any]) -> Section:
    configured = [event.data for event in log.events if event.kind == "configured"]
    tables = {
        "The controller as configured; later changes are among the events": (
            configured[-1].get("parameters", {}) if configured else {}
        ),
        "The vehicle file": log.vehicle.model_dump(mode="json"),
        "All of metrics.json": figures,
    }
    blocks: list[Block] = [
        Table(("name", "value"), _rows(content), folded=title)
        for title, content in tables.items()
        if content
    ]
    return Section("Parameters", blocks)


def _rows(content: Mapping[Any, Any], prefix: str = "") -> list[tuple[str, Any]]:
    """Nested entries, by dotted name."""
    rows = []
    for key, value in content.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            rows += [(f"{prefix}{key} {number}", item) for number, item in enumerate(value, 1)]
        elif isinstance(value, dict):
            rows += _rows(value, f"{prefix}{key}.")
        else:
            rows.append((f"{prefix}{key}", value))
    return rows
