"""Plotly figures in the reports' style, as plain dictionaries. All text given here stays text."""

import html
import math
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.reports.thinning import peak_rows, thinned

Figure = dict[str, Any]

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
BLUE, AMBER, GREEN, PURPLE, SKY, ORANGE = PALETTE
INK, GREY, RED = "#1c2733", "#7b8794", "#c62828"
POINTS_PER_FIGURE = 48_000  # about 1 MB
POINTS_PER_LINE = 8_000

_AXIS = {"gridcolor": "#e8ecf0", "zerolinecolor": "#c5ced8", "linecolor": "#c5ced8"}
_TOP, _BOTTOM, _GAP = 58, 44, 36  # pixels


@dataclass(frozen=True)
class Line:
    name: str  # lines of one name share a legend entry; an empty name has none
    x: Array
    y: Array
    colour: str = BLUE
    dash: str = "solid"
    mode: str = "lines"  # or "markers", or "lines+markers"


@dataclass(frozen=True)
class Panel:
    title: str
    lines: Sequence[Line]
    limits: tuple[float, float] | None = None
    from_zero: bool = False


@dataclass(frozen=True)
class Mark:
    """Something that happened: at a time across all panels, or at a place on a path."""

    name: str
    at: Any
    text: str
    colour: str


@dataclass(frozen=True)
class Track:
    name: str
    points: Array  # rows of x, y and z
    colour: str = BLUE
    dash: str = "solid"


def as_text(text: str) -> str:
    """Plotly reads tags in labels; this makes it show them."""
    return html.escape(text, quote=False)


def time_plot(
    panels: Sequence[Panel],
    span: tuple[float, float],
    *,
    columns: int = 1,
    panel_height: int = 110,
    marks: Sequence[Mark] = (),
    shaded: tuple[str, float, float] | None = None,
    points: int = POINTS_PER_FIGURE,
) -> Figure:
    """Panels on one time axis, filled row by row. `shaded` is a label, a start and an end."""
    columns = min(columns, len(panels))
    rows = math.ceil(len(panels) / columns)
    height = rows * (panel_height + _GAP) - _GAP
    limit = min(POINTS_PER_LINE, points // sum(len(p.lines) for p in panels))
    layout: dict[str, Any] = _layout(height) | {"hovermode": "x", "meta": "time"}
    traces = []
    for index, panel in enumerate(panels):
        row, column = divmod(index, columns)
        x, y = (f"{axis}{index + 1 if index else ''}" for axis in "xy")
        left, top = column * 1.06 / columns, 1 - row * (panel_height + _GAP) / height
        is_lowest = index + columns >= len(panels)
        layout[f"xaxis{x[1:]}"] = _AXIS | {
            "domain": [left, min(left + 1.06 / columns - 0.06, 1)],
            "anchor": y,
            "matches": "x" if index else None,
            "range": span,
            "zeroline": False,
            "showticklabels": is_lowest,
            "title": {"text": "time (s)" if is_lowest else "", "standoff": 6},
        }
        layout[f"yaxis{y[1:]}"] = _AXIS | {
            "domain": [max(top - panel_height / height, 0), top],
            "anchor": x,
            "rangemode": "tozero" if panel.from_zero else "normal",
            "exponentformat": "e",
            "nticks": 6,
        }
        layout["annotations"].append(_label(panel.title, f"{x} domain", 0, y, xanchor="left"))
        traces += [_line(line, limit) | {"xaxis": x, "yaxis": y} for line in panel.lines]
        for level in panel.limits or ():
            layout["shapes"].append(_rule(f"{x} domain", (0, 1), y, (level, level), RED))
        for mark in marks:
            layout["shapes"].append(_rule(x, (mark.at,) * 2, f"{y} domain", (0, 1), mark.colour))
            if row == 0:
                hint = {"hovertext": as_text(mark.text), "font": {"color": mark.colour}}
                layout["annotations"].append(_label("▼", x, mark.at, y, yanchor="middle", **hint))
        if shaded:
            band = _rule(x, shaded[1:], f"{y} domain", (0, 1), GREEN) | {"line": {"width": 0}}
            layout["shapes"].append(
                band | {"type": "rect", "fillcolor": GREEN, "opacity": 0.07, "layer": "below"}
            )
    traces += [_key(mark.name, mark.colour, "triangle-down") for mark in marks]
    traces += [_key(shaded[0], "#cdeae2", "square")] if shaded else []
    if any(panel.limits for panel in panels):
        traces.append(_key("limit", RED, "line-ew-open"))
        layout["updatemenus"] = [_range_buttons(panels, layout)]
    return {"data": _with_legend(traces), "layout": layout}


def path_plot(tracks: Sequence[Track], marks: Sequence[Mark] = (), *, in_3d: bool) -> Figure:
    """Paths to scale, in 3-D or from above."""
    axes = "xyz" if in_3d else "xy"
    kind: dict[str, Any] = {"type": "scatter3d" if in_3d else "scatter"}
    traces: list[dict[str, Any]] = []
    for track in tracks:
        points = track.points[peak_rows(track.points, POINTS_PER_FIGURE // (3 * len(tracks)))]
        style = {"color": track.colour, "dash": track.dash, "width": 4 if in_3d else 1.6}
        traces.append(
            kind
            | {"name": as_text(track.name), "mode": "lines", "line": style}
            | {axis: _packed(points[:, i]) for i, axis in enumerate(axes)}
        )
    for mark in marks:
        traces.append(
            kind
            | {"name": as_text(mark.name), "mode": "markers", "hovertext": as_text(mark.text)}
            | {"marker": {"color": mark.colour, "size": 5 if in_3d else 9}}
            | {axis: [float(mark.at[i])] for i, axis in enumerate(axes)}
        )
    titles = {f"{axis}axis": _AXIS | {"title": {"text": f"{axis} (m)"}} for axis in axes}
    layout = _layout(330)
    layout["margin"]["t"] = 30
    if in_3d:
        layout["margin"] |= {"l": 0, "r": 0, "b": 0}
        layout["scene"] = _scene(tracks, titles)
    else:
        layout |= titles | {"yaxis": titles["yaxis"] | {"scaleanchor": "x"}}
    return {"data": _with_legend(traces), "layout": layout}


def _scene(tracks: Sequence[Track], axes: dict[str, Any]) -> dict[str, Any]:
    """A box with one scale on all axes, which a level or straight path does not flatten."""
    low = np.nanmin([np.fmin.reduce(track.points) for track in tracks], axis=0)
    high = np.nanmax([np.fmax.reduce(track.points) for track in tracks], axis=0)
    size = 1.1 * np.maximum(high - low, max(0.4 * (high - low).max(), 0.01))
    ranges = np.column_stack([low + high - size, low + high + size]) / 2
    style = {"gridcolor": "#d5dce3", "tickfont": {"size": 11}, "nticks": 6}
    return {
        **{name: axes[name] | style | {"range": ranges[i].tolist()} for i, name in enumerate(axes)},
        "aspectmode": "manual",
        "aspectratio": dict(zip("xyz", (1.42 * size / np.linalg.norm(size)).tolist(), strict=True)),
        "camera": {"eye": {"x": 1.0, "y": -1.35, "z": 0.75}, "center": {"z": -0.17}},
    }


def _layout(height: int) -> dict[str, Any]:
    legend = {"orientation": "h", "x": 0, "y": 1, "yref": "container", "yanchor": "top"}
    return {
        "height": height + _TOP + _BOTTOM,
        "margin": {"l": 56, "r": 16, "t": _TOP, "b": _BOTTOM},
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": INK},
        "showlegend": True,
        "legend": legend | {"tracegroupgap": 0},
        "shapes": [],
        "annotations": [],
    }


def _line(line: Line, limit: int) -> dict[str, Any]:
    x, y = thinned(line.x, line.y, limit)
    return {
        "name": as_text(line.name),
        "x": _packed(x),
        "y": _packed(y),
        "mode": line.mode,
        "line": {"color": line.colour, "dash": line.dash, "width": 1.3},
        "marker": {"color": line.colour, "size": 8 if line.mode == "markers" else 4},
        "yhoverformat": ".4~g",
    }


def _packed(values: Array) -> dict[str, str]:
    return {"dtype": "f8", "bdata": b64encode(values.astype("<f8").tobytes()).decode()}


def _key(name: str, colour: str, symbol: str) -> dict[str, Any]:
    """A legend entry for what is not a trace."""
    marker = {"color": colour, "symbol": symbol, "size": 10}
    return {"name": as_text(name), "x": [None], "y": [None], "mode": "markers", "marker": marker}


def _with_legend(traces: list[dict[str, Any]]) -> list[dict[str, Any]]:
    listed = {""}
    for trace in traces:
        trace |= {"legendgroup": trace["name"], "showlegend": trace["name"] not in listed}
        listed.add(trace["name"])
    return traces


def _label(text: str, xref: str, x: float, y_axis: str, **style: Any) -> dict[str, Any]:
    place = {"xref": xref, "x": x, "yref": f"{y_axis} domain", "y": 1, "yanchor": "bottom"}
    return place | {"text": as_text(text), "showarrow": False} | style


def _rule(
    xref: str, x: Sequence[float], yref: str, y: Sequence[float], colour: str
) -> dict[str, Any]:
    ends = {"xref": xref, "x0": x[0], "x1": x[1], "yref": yref, "y0": y[0], "y1": y[1]}
    return ends | {"type": "line", "line": {"color": colour, "width": 1, "dash": "dot"}}


def _range_buttons(panels: Sequence[Panel], layout: dict[str, Any]) -> dict[str, Any]:
    """Switch between the whole range, as the plot opens, and the part of it that was used."""
    whole, used = {}, {}
    for index, panel in enumerate(panels):
        axis = f"yaxis{index + 1 if index else ''}"
        ends = [float(end(line.y)) for line in panel.lines for end in (np.nanmin, np.nanmax)]
        layout[axis]["range"] = whole[f"{axis}.range"] = _around([*ends, *(panel.limits or ())])
        used[f"{axis}.range"] = _around(ends)
    buttons = [
        {"label": label, "method": "relayout", "args": [ranges]}
        for label, ranges in (("whole range", whole), ("range used", used))
    ]
    place = {"x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom", "pad": {"b": 4}}
    return place | {"type": "buttons", "direction": "left", "buttons": buttons}


def _around(values: Sequence[float]) -> list[float]:
    margin = 0.08 * (max(values) - min(values)) or 1.0
    return [min(values) - margin, max(values) + margin]
