"""The report of one run."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from neural_ctrl_ros.reports.figures import AMBER, BLUE, GREEN, INK, Line, Panel
from neural_ctrl_ros.reports.learning_section import learning_section
from neural_ctrl_ros.reports.log_sections import extras_section, known, motion_section, path_section
from neural_ctrl_ros.reports.page import Block, Card, Cards, Page, Section, Table, Text
from neural_ctrl_ros.reports.timeline import Timeline
from neural_ctrl_ros.signals.log import Log, Series
from neural_ctrl_ros.signals.metrics import distances_of, scored_from, tracking_error

_MAX_WARNINGS = 30
_WRENCH = (("force (N)", 0), ("torque (N m)", 3))


def run_report(log: Log, figures: Mapping[str, Any]) -> Page:
    """The page for a log and the content of its metrics.json. It shows what the log has."""
    timeline, error = Timeline(log), tracking_error(log)
    sections = [
        Section("", [*_alarms(log, timeline), _headline(log, figures)]),
        path_section(log, timeline),
        *_errors(log, error, timeline),
        motion_section(log, timeline),
        *([_commands(log, timeline)] if log.commands else []),
        *extras_section(log, timeline),
        *([learning_section(log, timeline)] if log.controller else []),
        timeline.section(),
        _parameters(log, figures),
    ]
    title = (
        f"{log.controller} on {log.vehicle.name}" if log.controller and log.vehicle else log.name
    )
    return Page(title, _subtitle(log, error, timeline), sections)


def _subtitle(log: Log, error: Series, timeline: Timeline) -> str:
    first, last = timeline.span
    extent = f"{last:,.0f} s" if log.origin is None else f"From {first:,.1f} to {last:,.1f} s"
    axes = [
        a for a, column in zip("xyz", error.values.T, strict=False) if np.isfinite(column).any()
    ]
    if not axes:
        return f"{extent}. The log has no reference position, so there is no position error."
    if log.origin is None:
        extent += f", scored from {scored_from(log) - timeline.start:.0f} s on"
    source = "the simulator's true pose" if log.truth else "the odometry, as no truth is known"
    along = f", along {' and '.join(axes)} only" if len(axes) < 3 else ""
    return f"{extent}. Errors are those of {source}{along}."


def _alarms(log: Log, timeline: Timeline) -> list[Text]:
    first = log.interventions[:1]
    texts = [f"The supervisor stepped in. First, {timeline.describe(event)}." for event in first]
    texts += [f"The recording: {warning}." for warning in log.warnings[:_MAX_WARNINGS]]
    return [Text(text, alarming=True) for text in texts]


def _headline(log: Log, figures: Mapping[str, Any]) -> Cards:
    def card(label: str, key: str, scale: float, unit: str, meaning: str) -> list[Card]:
        value = figures.get(key)
        return [] if value is None else [Card(label, _three_digits(value * scale), unit, meaning)]

    cards = [
        *card("Position error", "rms_position_m", 100, "cm", "RMS distance from the reference"),
        *card("Largest error", "max_position_m", 100, "cm", "at any scored moment"),
        *card("Heading error", "rms_heading_rad", math.degrees(1), "°", "RMS"),
    ]
    if (count := figures["fallbacks"]) is not None:
        cards.append(
            Card("Fall-backs", str(count), "", "times the supervisor stepped in", count > 0)
        )
    else:
        samples = f"{figures['samples']:,} states; longest gap {figures['longest_gap_s']:.3g} s"
        cards += card("Rate", "rate_hz", 1, "Hz", samples)
        cards += card("Distance", "distance_m", 1, "m", "travelled, along the axes measured")
        cards += card("Top speed", "max_speed_m_s", 1, "m/s", "along the axes measured")
        cards += card("Commanded", "commanded_s", 1, "s", "in which commands acted")
    if log.controller:
        cards += card("Effort", "effort", 100, "%", "RMS command, of the busiest actuator's range")
        cards += card("Jitter", "jitter", 100, "%", "RMS second difference per 20 ms, of the range")
    if (nominal := figures.get("prediction_error_nominal_m_s")) is not None:
        meaning = f"of the learned model; nominal: {_three_digits(100 * nominal)} cm/s"
        cards += card("Prediction error", "prediction_error_learned_m_s", 100, "cm/s", meaning)
    return Cards(cards)


def _three_digits(value: float) -> str:
    return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}"


def _errors(log: Log, error: Series, timeline: Timeline) -> list[Section]:
    times, offsets = error.times - timeline.start, 100 * error.values[:, :3]
    along = zip("xyz", offsets.T, (BLUE, AMBER, GREEN), strict=True)
    distance = Line("", times, 100 * distances_of(error), INK)
    panels = [
        Panel("distance from the reference (cm)", [distance], from_zero=True),
        Panel("reference − position (cm)", [Line(n, times, v, colour) for n, v, colour in along]),
        Panel("reference − heading (°)", [Line("", times, np.degrees(error.values[:, 3]), INK)]),
    ]
    scored = ("scored", scored_from(log) - timeline.start, timeline.span[1])
    panels = known(panels)
    return [Section("Errors", [timeline.plot(panels, shaded=scored)])] if panels else []


def _wrenches(commands: Series, timeline: Timeline) -> Section:
    times, panels = commands.times - timeline.start, []
    for title, first in _WRENCH:
        along = zip("xyz", commands.values.T[first:], (BLUE, AMBER, GREEN), strict=False)
        panels.append(Panel(title, [Line(name, times, v, colour) for name, v, colour in along]))
    caption = "In the body frame. With --vehicle, each actuator is shown against its limits."
    return Section("Commands", [Text(caption), timeline.plot(panels)])


def _commands(log: Log, timeline: Timeline) -> Section:
    if not log.vehicle:
        return _wrenches(log.commands, timeline)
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
    tables = {
        "The controller as configured; later changes are among the events": log.parameters,
        "The vehicle file": log.vehicle.model_dump(mode="json") if log.vehicle else {},
        "All of metrics.json": figures,
    }
    blocks: list[Block] = [
        Table(("name", "value"), _rows(content), folded=title)
        for title, content in tables.items()
        if content
    ]
    if log.sources:
        blocks.insert(0, Table(("signal", f"found in {log.name}"), list(log.sources.items())))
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
