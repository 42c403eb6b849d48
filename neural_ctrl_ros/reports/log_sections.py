"""The parts of a report that need no reference and no commands."""

from itertools import cycle

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.reports.figures import (
    AMBER,
    BLUE,
    GREEN,
    GREY,
    INK,
    PALETTE,
    POINTS_PER_FIGURE,
    Line,
    Mark,
    Panel,
    Track,
    path_plot,
)
from neural_ctrl_ros.reports.page import Plots, Section, Text
from neural_ctrl_ros.reports.timeline import Timeline
from neural_ctrl_ros.signals.attitudes import angles_of, unwrapped, wrapped
from neural_ctrl_ros.signals.log import Log, Series

_COLOURS = (*PALETTE, INK, GREY)  # enough for eight motors
_MAX_EXTRAS = 12


def has_path(series: Series) -> bool:
    return bool(np.isfinite(series.values[:, :2]).all(axis=1).any())


def track_of(name: str, series: Series, colour: str, dash: str = "solid") -> Track:
    """A path without a height is drawn at zero."""
    points = series.values[:, :3]
    flat = np.isnan(points[:, 2]).all()
    return Track(name, np.pad(points[:, :2], ((0, 0), (0, 1))) if flat else points, colour, dash)


def known(panels: list[Panel]) -> list[Panel]:
    """Without the lines, and then the panels, that have nothing to show."""
    lines = [[line for line in panel.lines if np.isfinite(line.y).any()] for panel in panels]
    return [
        Panel(p.title, own, p.limits, p.from_zero)
        for p, own in zip(panels, lines, strict=True)
        if own
    ]


def path_section(log: Log, timeline: Timeline) -> Section:
    states = log.states
    if not has_path(states):
        return Section("Path", [Text("The log has no horizontal position.")])
    tracks = [track_of("vehicle", states, BLUE)]
    if has_path(log.reference):
        tracks.append(track_of("reference", log.reference, AMBER, "dash"))
    places = Series(states.times, tracks[0].points)
    marks = [
        Mark(m.name, places.held_at(np.array([timeline.start + m.at]))[0], m.text, m.colour)
        for m in [Mark("start", timeline.span[0], "start", GREEN), *timeline.marks]
    ]
    marks = [mark for mark in marks if np.isfinite(mark.at).all()]
    return Section("Path", [Plots([path_plot(tracks, marks, in_3d=v) for v in (True, False)])])


def motion_section(log: Log, timeline: Timeline) -> Section:
    states, asked = log.states.values, log.reference.values
    times, asked_times = log.states.times - timeline.start, log.reference.times - timeline.start
    angles = angles_of(states[:, 3:7])
    yaw = unwrapped(angles[:, 2])
    near = np.interp(asked_times, times, yaw)  # the reference is drawn on the vehicle's turn

    def against(title: str, measured: Array, reference: Array) -> Panel:
        lines = [
            Line("vehicle", times, measured),
            Line("reference", asked_times, reference, AMBER, "dash"),
        ]
        return Panel(title, lines)

    def together(title: str, names: tuple[str, ...], values: Array) -> Panel:
        along = zip(names, values.T, _COLOURS, strict=False)
        return Panel(title, [Line(name, times, column, colour) for name, column, colour in along])

    frame = "world" if log.parameters.get("twist_frame") == "world" and not log.truth else "body"
    pose = [
        against("x, east (m)", states[:, 0], asked[:, 0]),
        against("y, north (m)", states[:, 1], asked[:, 1]),
        against("z, up (m)", states[:, 2], asked[:, 2]),
        against("yaw (°)", np.degrees(yaw), np.degrees(near + wrapped(asked[:, 3] - near))),
    ]
    by_axis = [
        together(f"velocity in the {frame} frame (m/s)", ("x", "y", "z"), states[:, 7:10]),
        together("roll about x, pitch about y (°)", ("x", "y"), np.degrees(angles[:, :2])),
        together(f"rates in the {frame} frame (°/s)", ("x", "y", "z"), np.degrees(states[:, 10:])),
    ]
    plots = [
        timeline.plot(panels, columns=columns, points=POINTS_PER_FIGURE * 2 // 3)
        for panels, columns in ((known(pose), 2), (known(by_axis), 1))
        if panels
    ]
    return Section("Motion", [*plots] or [Text("The state has no value that was measured.")])


def extras_section(log: Log, timeline: Timeline) -> list[Section]:
    extras, plots = log.extras[:_MAX_EXTRAS], []
    for extra in extras:
        times = extra.series.times - timeline.start
        columns = zip(extra.names, extra.series.values.T, cycle(_COLOURS))
        lines = [Line(name, times, values, colour) for name, values, colour in columns]
        if panels := known([Panel(f"{extra.title} ({extra.unit})", lines)]):
            plots.append(timeline.plot(panels, points=POINTS_PER_FIGURE // len(extras)))
    return [Section("Other signals", plots)] if plots else []
