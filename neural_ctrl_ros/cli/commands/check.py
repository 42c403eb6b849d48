"""check."""

from pathlib import Path
from typing import Annotated

import typer

from neural_ctrl_ros.cli.commands.log_options import LOG_HELP, with_log_options
from neural_ctrl_ros.cli.commands.options import Json
from neural_ctrl_ros.logs.options import LogOptions


@with_log_options
def check(
    options: LogOptions,
    log: Annotated[Path | None, typer.Argument(help=f"{LOG_HELP} Default: the live graph.")] = None,
    duration: Annotated[float, typer.Option(help="Seconds to listen to a live graph.")] = 5.0,
    wait: Annotated[
        float, typer.Option(help="Seconds to wait for odometry, and for a bridge's answer.")
    ] = 10.0,
    json: Json = False,
) -> None:
    """Run the pre-flight checks on a live graph, or on a log. It changes nothing.

    A live graph takes --namespace, --vehicle and --twist-frame; the last two default to what its
    controller runs with. The exit status is 1 if any check fails.

    \b
    Examples:
      neural-ctrl check
      neural-ctrl check --namespace rov --duration 15
      neural-ctrl check runs/pool --json
    """
    from neural_ctrl_ros.cli.check import run_check

    run_check(log, options, duration, wait, json)


COMMANDS = {"check": check}
