"""What a run leaves for people and for scripts."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from neural_ctrl_ros.reports.learning_section import judged_rounds
from neural_ctrl_ros.reports.page import Page, Plots, render_page
from neural_ctrl_ros.reports.run_report import run_report
from neural_ctrl_ros.reports.svg import is_flat, svg_of
from neural_ctrl_ros.signals.log import Log
from neural_ctrl_ros.signals.metrics import metrics
from neural_ctrl_ros.signals.summary import summary
from neural_ctrl_ros.support.files import write_atomically


def figures_of(log: Log, extra: Mapping[str, Any] = {}) -> dict[str, Any]:
    figures = metrics(log) | summary(log)
    if not log.controller:
        figures["fallbacks"] = None
    if rounds := judged_rounds(log):
        figures["prediction_error_nominal_m_s"] = rounds[-1]["nominal_error"]
        figures["prediction_error_learned_m_s"] = rounds[-1]["model_error"]
    return plain_json({**figures, **extra})


def plain_json(content: Mapping[str, Any]) -> dict[str, Any]:
    """With only JSON's own types, and None for what is not finite."""
    return json.loads(to_json(content, inf_nan_mode="null", fallback=lambda value: value.tolist()))


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    write_atomically(path, to_json(content, indent=2) + b"\n")


def write_results(
    log: Log, folder: Path, extra: Mapping[str, Any] = {}, svg: bool = False
) -> dict[str, Any]:
    """Write metrics.json and report.html. Returns what metrics.json holds."""
    figures = figures_of(log, extra)
    write_json(folder / "metrics.json", figures)
    write_page(run_report(log, figures), folder, svg)
    return figures


def write_page(page: Page, folder: Path, svg: bool = False) -> None:
    """Write report.html, and with `svg` each flat plot, named after its section."""
    write_atomically(folder / "report.html", render_page(*page))
    for section in page.sections if svg else ():
        plots = (block for block in section.blocks if isinstance(block, Plots))
        flat = [figure for block in plots for figure in block.figures if is_flat(figure)]
        for number, figure in enumerate(flat, 1):
            name = section.title.lower().replace(" ", "_") + (f"_{number}" if number > 1 else "")
            write_atomically(folder / f"{name}.svg", svg_of(figure))
