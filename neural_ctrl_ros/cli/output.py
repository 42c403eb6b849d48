"""What commands print. Results go to standard output, and progress to standard error."""

import json
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    SpinnerColumn,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)
from rich.table import Table

from neural_ctrl_ros.support.errors import RunError

results = Console(markup=False, highlight=False, emoji=False)
chatter = Console(markup=False, highlight=False, emoji=False, stderr=True)

_FIGURES = (  # key, label, factor, unit
    ("rms_position_m", "position error, RMS", 100, "cm"),
    ("max_position_m", "position error, worst", 100, "cm"),
    ("rms_heading_rad", "heading error, RMS", 57.29578, "°"),
    ("jitter", "command jitter", 100, "% of range"),
    ("fallbacks", "fall-backs", 1, ""),
    ("prediction_error_nominal_m_s", "1 s prediction error, nominal model", 100, "cm/s"),
    ("prediction_error_learned_m_s", "1 s prediction error, learned model", 100, "cm/s"),
    ("simulated_s", "length of the run", 1, "s"),
    ("wall_s", "wall time", 1, "s"),
)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_table(title: str, columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    table = Table(*columns, title=title or None, title_justify="left", box=None, pad_edge=False)
    table.show_header = any(columns)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*(number(cell) if isinstance(cell, float) else str(cell) for cell in row))
    results.print(table)


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def print_metrics(metrics: dict[str, Any], out: Path | None, as_json: bool) -> None:
    if as_json:
        print_json(metrics)
        return
    rows = [
        (label, metrics[key] * factor, unit)
        for key, label, factor, unit in _FIGURES
        if metrics.get(key) is not None
    ]
    print_table("", ("", "", ""), rows)
    if out:
        print(f"report: {out / 'report.html'}")


def progress_bar(lasting: bool = False) -> Progress:
    """Unless `lasting`, it leaves no trace, and shows only on a terminal."""
    return Progress(
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=chatter,
        transient=not lasting,
        disable=not (lasting or chatter.is_terminal),
        refresh_per_second=4,
    )


def has_ros() -> bool:
    return find_spec("rclpy") is not None


def require_ros() -> None:
    if not has_ros():
        raise RunError(
            "rclpy is missing: source ROS 2, or install this package's 'standalone' extra"
        )
