"""What a replay leaves for scripts and for people."""

import csv
import io
from pathlib import Path
from typing import Any

import numpy as np

from neural_ctrl_ros.logs.run_folder import create_run_folder
from neural_ctrl_ros.reports.results import plain_json, write_json, write_page
from neural_ctrl_ros.studies.replay.report import commands_of, replay_page, what_if_figures
from neural_ctrl_ros.studies.replay.run import Replay
from neural_ctrl_ros.support.files import write_atomically


def summary_of(result: Replay) -> dict[str, Any]:
    """As `--json` prints it."""
    zero, differences = result.recorded.time_zero, result.differences
    summary: dict[str, Any] = {
        "controller": result.replayed.controller,
        "recorded_controller": result.recorded.controller or None,
        "samples": result.samples,
        "max_command_difference": result.max_command_difference,
        "rms_command_difference": float(np.sqrt(np.mean(differences**2)))
        if len(differences)
        else None,
        "first_difference_s": result.first_difference,
        "exact": result.exact,
        "holes": result.holes,
        "interventions": [
            {"time_s": event.time - zero, "kind": event.kind, "cause": event.message}
            for event in result.replayed.interventions
        ],
        "warnings": result.warnings,
    }
    if result.closed_loop:
        summary |= dict(zip(("recorded", "estimate"), what_if_figures(result), strict=True))
    return plain_json(summary)


def write_replay(result: Replay, out: Path | str) -> dict[str, Any]:
    """Fill a new folder with report.html, commands.csv and replay.json; return what that holds."""
    folder, summary = create_run_folder(out), summary_of(result)
    write_page(replay_page(result), folder)
    write_atomically(folder / "commands.csv", _table(result).encode())
    summary["report"] = str(folder / "report.html")
    write_json(folder / "replay.json", summary)
    return summary


def _table(result: Replay) -> str:
    times, recorded, replayed = commands_of(result)
    names = [f"{name} [{unit}]" for name, unit in zip(replayed.names, replayed.units, strict=True)]
    text = io.StringIO()
    headings = (f"{side} {name}" for side in ("recorded", "replayed") for name in names)
    csv.writer(text, lineterminator="\n").writerow(["time [s]", *headings])
    np.savetxt(text, np.column_stack([times, recorded.values, replayed.values]), "%.10g", ",")
    return text.getvalue()
