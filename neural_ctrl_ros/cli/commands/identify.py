"""identify."""

from pathlib import Path
from typing import Annotated

import typer

from neural_ctrl_ros.cli.commands.log_options import LOG_HELP, with_log_options
from neural_ctrl_ros.cli.commands.options import Json
from neural_ctrl_ros.logs.options import LogOptions


@with_log_options
def identify(
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help=LOG_HELP)],
    options: LogOptions,
    out: Annotated[
        Path | None, typer.Option(help="A new folder for the model, vehicle file and report.")
    ] = None,
    residual: Annotated[
        bool, typer.Option(help="Also fit the small network that adds what the physics lacks.")
    ] = True,
    json: Json = False,
) -> None:
    """Fit a model of the vehicle to one or more logs, and check it on data kept out of the fit.

    \b
    Examples:
      neural-ctrl identify runs/dive1 --out runs/model
      neural-ctrl identify flight.ulg --vehicle x500 --out runs/x500
      neural-ctrl identify monday.BIN tuesday.BIN --vehicle my_rov.yaml --json
    """
    from neural_ctrl_ros.cli.identify import run_identify

    run_identify(logs, options, out, residual, json)


COMMANDS = {"identify": identify}
