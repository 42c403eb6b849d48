"""A stack's output folder, before and after its nodes run."""

import json
import shutil
from pathlib import Path
from typing import Any

from neural_ctrl_ros.logs.bag_reader import read_bag
from neural_ctrl_ros.logs.run_folder import create_run_folder, describe_run
from neural_ctrl_ros.reports.results import write_results
from neural_ctrl_ros.stacks.stack import SUMMARY_FILE, StackPlan
from neural_ctrl_ros.support.errors import InputError, RunError


def open_run(plan: StackPlan) -> None:
    if plan.out:
        create_run_folder(plan.out)
        describe_run(plan.out, plan.resolved)
        if plan.starting_model:
            shutil.copyfile(plan.starting_model, plan.out / "starting_model.npz")


def close_run(out: Path) -> dict[str, Any]:
    """Write the report and the metrics from the bag, and return the metrics."""
    try:
        log = read_bag(out / "bag")
    except InputError as error:
        raise RunError(f"there is no report: {error}") from None
    summary = out / SUMMARY_FILE
    extra = json.loads(summary.read_bytes()) if summary.exists() else {}
    summary.unlink(missing_ok=True)
    return write_results(
        log, out, {"wall_s": float(log.odometry.times[-1] - log.odometry.times[0])} | extra
    )
