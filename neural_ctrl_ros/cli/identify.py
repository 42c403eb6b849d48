"""`neural-ctrl identify`"""

import math
from pathlib import Path

from neural_ctrl_ros.cli.long_work import long_work, refuse_used
from neural_ctrl_ros.cli.output import chatter, print_json, print_table
from neural_ctrl_ros.logs.reading import LogOptions, read_log
from neural_ctrl_ros.models.update import HORIZON
from neural_ctrl_ros.studies.identification.fit import Identification, identify
from neural_ctrl_ros.studies.identification.report import HEADINGS, LABELS, row_of, verdict_on
from neural_ctrl_ros.studies.identification.results import FILES, summary_of, write_identification


def run_identify(
    paths: list[Path], options: LogOptions, out: Path | None, residual: bool, as_json: bool
) -> None:
    refuse_used(out)
    with long_work() as show:
        logs = []
        for done, path in enumerate(paths):
            show(f"reading {path}", done, len(paths))
            logs.append(read_log(path, options))
        result = identify(logs, residual=residual, on_progress=show)
    summary = write_identification(result, out) if out else summary_of(result)
    said = [warning for log in logs for warning in log.warnings]
    for warning in result.warnings:
        if not warning.endswith(tuple(said)):
            chatter.print(f"warning: {warning}", soft_wrap=True)
    if as_json:
        print_json(summary)
        return
    _print(result)
    for key in FILES if out else ():
        print(f"{key.replace('_', ' ')}: {summary[key]}")


def _print(result: Identification) -> None:
    known = [row_of(estimate) for estimate in result.estimates if estimate.determined]
    print_table("What the data determined; ± is two standard deviations", HEADINGS, known)
    print(f"scale: {result.anchor}")
    if quiet := [f"{a.name} ({verdict_on(a)})" for a in result.axes if not a.excited]:
        print(f"little is learned of: {', '.join(quiet)}")
    for finding in result.findings:
        print(f"found: {finding}")
    rows = [
        (label, 100 * result.velocity_rmse[key], math.degrees(result.rate_rmse[key]))
        for key, label in LABELS.items()
    ]
    print(f"\nRMS errors of {HORIZON:g} s free runs, on data kept out of the fit")
    print_table("", ("", "velocity, cm/s", "rates, °/s"), rows)
