"""What an identification leaves for scripts and for people."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from neural_ctrl_ros.logs.run_folder import create_run_folder
from neural_ctrl_ros.models.file import save_model
from neural_ctrl_ros.models.update import HORIZON
from neural_ctrl_ros.reports.results import plain_json, write_json
from neural_ctrl_ros.studies.identification.fit import Identification
from neural_ctrl_ros.studies.identification.report import identification_report
from neural_ctrl_ros.studies.identification.vehicle_file import vehicle_text
from neural_ctrl_ros.support.files import write_atomically

FILES = {"model": "model.npz", "vehicle_file": "vehicle.yaml", "report": "report.html"}


def summary_of(result: Identification) -> dict[str, Any]:
    """As `--json` prints it."""
    summary = {
        "vehicle": result.model.vehicle.name,
        "logs": [each.log.name for each in result.excerpts],
        "horizon_s": HORIZON,
        "velocity_rmse": result.velocity_rmse,
        "rate_rmse": result.rate_rmse,
        "fitted_s": sum(_seconds(each.fitted.times) for each in result.excerpts),
        "held_out_s": sum(_seconds(each.checked.times) for each in result.excerpts),
        "anchor": result.anchor,
        "parameters": {
            estimate.name: {k: v for k, v in asdict(estimate).items() if k != "name"}
            for estimate in result.estimates
        },
        "unexcited_axes": [axis.name for axis in result.axes if not axis.excited],
        "residual": bool(result.model.output.any()),
        "findings": result.findings,
        "warnings": result.warnings,
    }
    return plain_json(summary)


def write_identification(result: Identification, out: Path | str) -> dict[str, Any]:
    """Fill a new folder with `FILES` and identification.json, and return what that holds."""
    folder, summary = create_run_folder(out), summary_of(result)
    save_model(folder / FILES["model"], result.model)
    write_atomically(folder / FILES["vehicle_file"], vehicle_text(result).encode())
    write_atomically(folder / FILES["report"], identification_report(result, summary))
    summary |= {key: str(folder / name) for key, name in FILES.items()}
    write_json(folder / "identification.json", summary)
    return summary


def _seconds(starts: Any) -> float:
    """Covered by windows, which overlap."""
    return round(float(np.minimum(np.diff(starts, append=np.inf), HORIZON).sum()), 1)
