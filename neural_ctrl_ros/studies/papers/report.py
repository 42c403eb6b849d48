"""One offline page with each paper's table, and its plots redrawn from our runs."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from neural_ctrl_ros.reports import figures
from neural_ctrl_ros.reports.page import Block, Plots, Section, Table, Text, render_page
from neural_ctrl_ros.studies.papers.results import Plot, Reproduction

_HEADINGS = ("scenario", "metric", "controller", "published", "measured", "note")


def papers_report(reproductions: Sequence[Reproduction]) -> bytes:
    subtitle = "Each law in its paper form, simulated on its paper's plant or a labelled stand-in."
    return render_page("The papers, reproduced", subtitle, [_section(r) for r in reproductions])


def _section(reproduction: Reproduction) -> Section:
    rows = [
        (
            row.scenario,
            row.metric,
            row.controller,
            _short(row.published),
            _short(row.measured),
            row.note,
        )
        for row in reproduction.figures
    ]
    blocks: list[Block] = [*map(Text, reproduction.findings), Table(_HEADINGS, rows)]
    blocks.append(Plots([_drawn(plot) for plot in reproduction.plots]))
    return Section(reproduction.title, blocks)


def _short(value: float | None) -> float | None:
    return None if value is None else float(f"{value:.3g}")


def _drawn(plot: Plot) -> figures.Figure:
    lines = [
        figures.Line(item.name, item.x, item.y, figures.INK, "dot")
        if item.name == "reference"
        else figures.Line(item.name, item.x, item.y, colour)
        for item, colour in zip(plot.traces, cycle(figures.PALETTE))
    ]
    x = np.concatenate([item.x for item in plot.traces])
    span = (float(np.nanmin(x)), float(np.nanmax(x)))
    figure = figures.time_plot([figures.Panel(plot.title, lines)], span, panel_height=220)
    layout = figure["layout"]
    del layout["meta"]  # these plots share no time axis
    if len(lines) > 3:  # the legend wraps
        room = 10 * len(lines)
        layout["margin"]["t"] += room
        layout["height"] += room
    layout["xaxis"]["title"]["text"] = figures.as_text(plot.x_label)
    layout["yaxis"]["title"] = {"text": figures.as_text(plot.y_label)}
    if plot.equal_axes:
        del layout["xaxis"]["range"]
        layout["yaxis"]["scaleanchor"], layout["hovermode"] = "x", "closest"
    return figure
