"""A benchmark's tables, as text, Markdown and a page."""

import json
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from neural_ctrl_ros.reports.figures import BLUE, GREY, INK, RED, Figure, as_text
from neural_ctrl_ros.reports.page import Block, Plots, Section, Table, Text, render_page
from neural_ctrl_ros.studies.benchmark.rules import BASELINES, JITTER_CAP
from neural_ctrl_ros.studies.benchmark.statistics import Row, summarise
from neural_ctrl_ros.support.files import write_atomically

LEGEND = (
    "Simulated. Error is the 3-D RMS of the true position error once settled, as a geometric mean "
    "over seeds. 'Times lower' is the best baseline's error on each scenario over this one's, "
    "paired by seed. Brackets hold 95 % intervals. Jitter is the worst run's; the cap is "
    f"{100 * JITTER_CAP:g} %. Failed runs stay in the figures."
)
_MAX_LISTED = 200  # failed runs on the page


def ranking(rows: Sequence[Row], detailed: bool = False) -> Table:
    """One scenario's rows, or the overall ones, best first."""
    rows = _best_first(rows)
    columns = {
        "controller": [row["controller"] for row in rows],
        "error, mm": [_with_interval(row, "rms_position_m", 1000) for row in rows],
        "times lower": [_with_interval(row, "times_lower", 1) for row in rows],
        "jitter, %": [_number(100 * row["jitter"]) for row in rows],
        "failures": [f"{row['failures']} of {row['runs']}" for row in rows],
    }
    if detailed:
        columns |= {
            "start, mm": [_number(1000 * row["rms_position_start_m"]) for row in rows],
            "heading, °": [_number(math.degrees(row["rms_heading_rad"])) for row in rows],
            "effort, %": [_number(100 * row["effort"]) for row in rows],
            "worst, mm (seed)": [
                f"{_number(1000 * row['worst_rms_position_m'])} ({row['worst_seed']})"
                for row in rows
            ],
        }
        if any(row["recovery_s"] is not None or row["unrecovered"] for row in rows):
            columns["recovery, s"] = [
                "never" if row["recovery_s"] is None else f"{row['recovery_s']:.1f}" for row in rows
            ]
    alarming = [i for i, row in enumerate(rows) if _breaks_a_rule(row)]
    return Table(list(columns), list(zip(*columns.values(), strict=True)), alarming)


def by_scenario(rows: Sequence[Row]) -> dict[str, list[Row]]:
    names = dict.fromkeys(row["scenario"] for row in rows)
    return {name: [row for row in rows if row["scenario"] == name] for name in names}


def write_report(folder: Path, runs: Sequence[Row], command: str) -> None:
    rows, overall = summarise(runs)
    for name, content in (("runs", runs), ("rows", rows), ("overall", overall)):
        write_atomically(folder / f"{name}.json", json.dumps(content, indent=1).encode())
    tables = [_markdown(ranking(overall)), "Error in mm:", _markdown(_matrix(rows, overall))]
    markdown = "\n\n".join([f"    {command}", LEGEND, *tables]) + "\n"
    write_atomically(folder / "table.md", markdown.encode(errors="replace"))

    sections = [Section("All scenarios", [Text(LEGEND), _plot(overall), ranking(overall)])]
    for name, own in by_scenario(rows).items():
        best = f"Best baseline: {own[0]['best_baseline']}. " if own[0]["best_baseline"] else ""
        note = Text(f"{best}Plants drawn again for lack of thrust: {own[0]['redraws']}.")
        blocks: list[Block] = [note, _plot(own), ranking(own, detailed=True)]
        sections.append(Section(name, blocks))
    keys = ("scenario", "controller", "seed", "failure")
    if failed := [[run[key] for key in keys] for run in runs if run["failure"]]:
        count = Text(f"{len(failed)} of {len(runs)} runs failed; runs.json has them all.", True)
        sections.append(Section("Failures", [count, Table(keys, failed[:_MAX_LISTED])]))
    page = render_page(f"Benchmark of {rows[0]['vehicle']}", command, sections)
    write_atomically(folder / "report.html", page)


def _matrix(rows: Sequence[Row], overall: Sequence[Row]) -> Table:
    cells = {
        (row["controller"], row["scenario"]): _number(1000 * row["rms_position_m"])
        + (f" ({row['failures']} failed)" if row["failures"] else "")
        for row in rows
    }
    scenarios, controllers = (
        list(by_scenario(rows)),
        [r["controller"] for r in _best_first(overall)],
    )
    return Table(
        ["controller", *scenarios], [[c, *(cells[c, s] for s in scenarios)] for c in controllers]
    )


def _plot(rows: Sequence[Row]) -> Plots:
    """Each controller's error and its interval, on a logarithmic axis."""
    groups: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        usual = ("baseline", GREY) if row["controller"] in BASELINES else ("other", BLUE)
        kind = ("failed, or over the jitter cap", RED) if _breaks_a_rule(row) else usual
        groups.setdefault(kind, []).append(row)
    order = [as_text(row["controller"]) for row in reversed(_best_first(rows))]
    figure: Figure = {
        "data": [_dots(name, colour, own) for (name, colour), own in groups.items()],
        "layout": {
            "height": 110 + 22 * len(rows),
            "margin": {"l": 16, "r": 16, "t": 30, "b": 44},
            "font": {"family": "system-ui, sans-serif", "size": 12, "color": INK},
            "showlegend": True,
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
            "xaxis": {"type": "log", "tickformat": "~g", "title": {"text": "position error (mm)"}},
            "yaxis": {"type": "category", "categoryarray": order, "automargin": True},
        },
    }
    return Plots([figure])


def _dots(name: str, colour: str, rows: Sequence[Row]) -> dict[str, Any]:
    means = [row["rms_position_m"] for row in rows]
    ends = [row["rms_position_m_interval"] or [row["rms_position_m"]] * 2 for row in rows]
    return {
        "name": name,
        "mode": "markers",
        "marker": {"color": colour, "size": 9},
        "x": [1000 * mean for mean in means],
        "y": [as_text(row["controller"]) for row in rows],
        "error_x": {
            "array": [1000 * (end[1] - mean) for mean, end in zip(means, ends, strict=True)],
            "arrayminus": [1000 * (mean - end[0]) for mean, end in zip(means, ends, strict=True)],
            "color": colour,
        },
    }


def _markdown(table: Table) -> str:
    lines = [table.headings, ["---"] * len(table.headings), *table.rows]
    return "\n".join(
        "| " + " | ".join(re.sub(r"([\\|<*`\[])", r"\\\1", cell) for cell in line) + " |"
        for line in lines
    )


def _best_first(rows: Sequence[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: row["rms_position_m"])


def _breaks_a_rule(row: Row) -> bool:
    return bool(row["failures"] or row["jitter"] > JITTER_CAP)


def _with_interval(row: Row, key: str, factor: float) -> str:
    if row[key] is None:
        return "–"
    text, (low, high) = _number(factor * row[key]), row[f"{key}_interval"] or (0, 0)
    return text if low == high else f"{text} ({_number(factor * low)}–{_number(factor * high)})"


def _number(value: float) -> str:
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"
