"""Several logs side by side."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from neural_ctrl_ros.reports.figures import PALETTE, Line, Panel, path_plot, time_plot
from neural_ctrl_ros.reports.log_sections import has_path, known, track_of
from neural_ctrl_ros.reports.page import Block, Page, Plots, Section, Table, Text
from neural_ctrl_ros.signals.alignment import columns_of
from neural_ctrl_ros.signals.attitudes import angles_of
from neural_ctrl_ros.signals.log import Log, Series
from neural_ctrl_ros.signals.metrics import distances_of, tracking_error
from neural_ctrl_ros.signals.summary import speeds_of

MAX_LOGS = 2 * len(PALETTE)  # the second half is dashed
FIGURES = (  # key, label, factor
    ("duration_s", "duration (s)", 1),
    ("samples", "samples", 1),
    ("distance_m", "distance travelled (m)", 1),
    ("max_speed_m_s", "top speed (m/s)", 1),
    ("commanded_s", "commands acted for (s)", 1),
    ("rms_position_m", "position error, RMS (cm)", 100),
    ("max_position_m", "position error, worst (cm)", 100),
    ("rms_heading_rad", "heading error, RMS (°)", math.degrees(1)),
    ("effort", "effort (% of range)", 100),
    ("jitter", "jitter (% of range)", 100),
    ("fallbacks", "fall-backs", 1),
)
Figures = Mapping[str, Any]


def figure_rows(figures: Sequence[Figures]) -> list[tuple[str, ...]]:
    """A label, and a cell for each log. Without the figures that no log has."""
    return [
        (label, *(_shown(one[key], factor) for one in figures))
        for key, label, factor in FIGURES
        if any(one[key] is not None for one in figures)
    ]


def comparison_page(names: Sequence[str], logs: Sequence[Log], figures: Sequence[Figures]) -> Page:
    dashes = ["solid"] * len(PALETTE) + ["dash"] * len(PALETTE)
    styles = list(zip(names, logs, cycle(PALETTE), dashes))

    def panel(title: str, signal: Callable[[Log], Series], from_zero: bool = False) -> Panel:
        lines = []
        for name, log, colour, dash in styles:
            series = signal(log)
            lines.append(
                Line(name, series.times - log.time_zero, series.values[:, 0], colour, dash)
            )
        return Panel(title, lines, from_zero=from_zero)

    panels = [
        panel("distance from the reference (cm)", _distance, from_zero=True),
        panel("reference − heading (°)", _heading_error),
        panel("z, up (m)", lambda log: columns_of(log.states, 2, 3)),
        panel("speed (m/s)", lambda log: speeds_of(log.states), from_zero=True),
        panel("tilt (°)", _tilt, from_zero=True),
    ]
    ends = np.array([log.states.times[[0, -1]] - log.time_zero for log in logs])
    tracks = [track_of(n, log.states, c, d) for n, log, c, d in styles if has_path(log.states)]
    rows = [
        ("controller", *(log.controller or None for log in logs)),
        ("vehicle", *(log.vehicle and log.vehicle.name for log in logs)),
        *figure_rows(figures),
    ]
    warnings: list[Block] = [
        Text(f"{name}: {warning}.", alarming=True)
        for name, log, _, _ in styles
        for warning in log.warnings
    ]
    sections = [Section("Figures", [*warnings, Table(("", *names), rows)])]
    if tracks:
        sections.append(
            Section("Paths", [Plots([path_plot(tracks, in_3d=v) for v in (True, False)])])
        )
    if panels := known(panels):
        span = (float(ends.min()), float(ends.max()))
        sections.append(Section("Over time", [Plots([time_plot(panels, span, panel_height=130)])]))
    subtitle = "Each is on its own time axis, and has its own report in the folder of its name."
    return Page(f"{len(logs)} logs side by side", subtitle, sections)


def _shown(value: float | None, factor: float) -> str:
    if value is None:
        return "–"
    return f"{value * factor:,.0f}" if abs(value * factor) >= 1000 else f"{value * factor:.3g}"


def _distance(log: Log) -> Series:
    error = tracking_error(log)
    return Series(error.times, 100 * distances_of(error)[:, None])


def _heading_error(log: Log) -> Series:
    error = tracking_error(log)
    return Series(error.times, np.degrees(error.values[:, 3:]))


def _tilt(log: Log) -> Series:
    upright = np.cos(angles_of(log.states.values[:, 3:7])[:, :2]).prod(axis=1, keepdims=True)
    return Series(log.states.times, np.degrees(np.arccos(upright)))
