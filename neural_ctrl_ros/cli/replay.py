"""`neural-ctrl replay`"""

from pathlib import Path
from typing import Any

from neural_ctrl_ros.cli.long_work import long_work, refuse_used
from neural_ctrl_ros.cli.output import chatter, print_json, print_table
from neural_ctrl_ros.learning.learner import LearnerSettings
from neural_ctrl_ros.logs.inputs.reading import read_script
from neural_ctrl_ros.logs.options import LogOptions
from neural_ctrl_ros.models.file import load_model
from neural_ctrl_ros.reports.comparison import figure_rows
from neural_ctrl_ros.stacks.texts import split_assignments, under, values_from
from neural_ctrl_ros.studies.replay.performance import Cast
from neural_ctrl_ros.studies.replay.report import ESTIMATE
from neural_ctrl_ros.studies.replay.results import summary_of, write_replay
from neural_ctrl_ros.studies.replay.run import replay_script
from neural_ctrl_ros.support.settings import changed


def run_replay(
    path: Path,
    options: LogOptions,
    controller: str,
    gains: str,
    assignments: list[str],
    relearn: bool,
    closed_loop: bool,
    model_file: Path | None,
    out: Path | None,
    as_json: bool,
) -> None:
    changes = values_from(split_assignments(assignments, "="))
    learner = changed(LearnerSettings(), under("learner.", changes), "learner")
    refuse_used(out)
    with long_work() as show:
        show(f"reading {path}", 0, 1)
        script = read_script(path, options)
        model = load_model(model_file, script.vehicle) if model_file else None
        cast = Cast(controller, gains, changes, model, relearn, learner)
        result = replay_script(script, cast, closed_loop, options, show)
    summary = write_replay(result, out) if out else summary_of(result)
    for warning in result.warnings:
        chatter.print(f"warning: {warning}", soft_wrap=True)
    print_json(summary) if as_json else _print(summary)


def _print(summary: dict[str, Any]) -> None:
    for event in summary["interventions"]:
        print(f"at {event['time_s']:.2f} s, {event['kind']}: {event['cause']}")
    line = f"{summary['controller']}: {summary['samples']:,} steps"
    largest, first = summary["max_command_difference"], summary["first_difference_s"]
    if "estimate" in summary:
        names = (
            "",
            f"recorded {summary['recorded_controller'] or ''}",
            f"estimated {summary['controller']}",
        )
        print_table("", names, figure_rows([summary["recorded"], summary["estimate"]]))
        print(ESTIMATE)
    elif largest is None:
        print(f"{line}; the log has no commands to compare")
    elif first is None:
        print(f"{line}, the same commands as recorded (to {largest:.1g})")
    else:
        print(f"{line}; the commands differ from {first:.2f} s on, by up to {largest:.3g}")
    if "report" in summary:
        print(f"report: {summary['report']}")
