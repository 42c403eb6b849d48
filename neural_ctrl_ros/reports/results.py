"""What a run leaves for people and for scripts."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from neural_ctrl_ros.reports.learning_section import judged_rounds
from neural_ctrl_ros.reports.run_report import run_report
from neural_ctrl_ros.signals.log import Log
from neural_ctrl_ros.signals.metrics import metrics
from neural_ctrl_ros.support.files import write_atomically


def write_results(log: Log, folder: Path, extra: Mapping[str, Any] = {}) -> dict[str, Any]:
    """Write metrics.json and report.html. Returns what metrics.json holds: null for not finite."""
    figures = metrics(log)
    if rounds := judged_rounds(log):
        figures["prediction_error_nominal_m_s"] = rounds[-1]["nominal_error"]
        figures["prediction_error_learned_m_s"] = rounds[-1]["model_error"]
    text = to_json(
        {**figures, **extra}, indent=2, inf_nan_mode="null", fallback=lambda value: value.tolist()
    )
    write_atomically(folder / "metrics.json", text + b"\n")
    written = json.loads(text)
    write_atomically(folder / "report.html", run_report(log, written))
    return written
