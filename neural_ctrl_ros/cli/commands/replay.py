"""replay."""

from pathlib import Path
from typing import Annotated

import typer

from neural_ctrl_ros.cli.commands.log_options import LOG_HELP, with_log_options
from neural_ctrl_ros.cli.commands.options import Json, Out, set_option
from neural_ctrl_ros.logs.options import LogOptions


@with_log_options
def replay(
    log: Annotated[Path, typer.Argument(help=LOG_HELP)],
    options: LogOptions,
    controller: Annotated[
        str, typer.Option(help="A law's name, or its .py file. Default: the log's.")
    ] = "",
    gains: Annotated[str, typer.Option(help="A gains file, instead of the recorded gains.")] = "",
    set_: Annotated[list[str] | None, set_option("'learner.'")] = None,
    relearn: Annotated[
        bool, typer.Option("--relearn", help="Train again, instead of using the recorded models.")
    ] = False,
    closed_loop: Annotated[
        bool, typer.Option("--closed-loop", help="Estimate how the vehicle would have moved.")
    ] = False,
    model: Annotated[
        Path | None,
        typer.Option(help="A model to learn on from, and for --closed-loop to fly."),
    ] = None,
    out: Out = None,
    json: Json = False,
) -> None:
    """Run a controller on a log's inputs, beside the recorded commands.

    With nothing changed, a bag of our own gives its commands again.

    \b
    Examples:
      neural-ctrl replay runs/dive1
      neural-ctrl replay runs/dive1 --controller pid_dob --out runs/pid_dob
      neural-ctrl replay runs/dive1 --controller dncs --gains dncs.yaml --closed-loop
      neural-ctrl replay flight.ulg --vehicle x500 --controller indi
    """
    from neural_ctrl_ros.cli.replay import run_replay

    run_replay(log, options, controller, gains, set_ or [], relearn, closed_loop, model, out, json)


COMMANDS = {"replay": replay}
