"""report."""

from pathlib import Path
from typing import Annotated

import typer

from neural_ctrl_ros.cli.commands.log_options import LOG_HELP, with_log_options
from neural_ctrl_ros.cli.commands.options import Json, Out
from neural_ctrl_ros.logs.options import LogOptions


@with_log_options
def report(
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help=LOG_HELP)],
    options: LogOptions,
    out: Out = None,
    csv: Annotated[bool, typer.Option("--csv", help="Also write the aligned signals.")] = False,
    rate: Annotated[
        float | None, typer.Option(metavar="HZ", help="Of that CSV file. Default: the state's.")
    ] = None,
    svg: Annotated[bool, typer.Option("--svg", help="Also write each plot as a file.")] = False,
    json: Json = False,
) -> None:
    """Show the figures and plots of any log, or of several side by side.

    Without --out it prints the figures only.

    \b
    Examples:
      neural-ctrl report dive.tlog --vehicle bluerov2_heavy --out reports/dive
      neural-ctrl report flight.ulg --vehicle x500 --start 10 --end 35 --csv --svg --out flight
      neural-ctrl report runs/pid runs/dncs --out reports/both
      neural-ctrl report tank.csv --mapping tank.yaml --json
    """
    from neural_ctrl_ros.cli.report import run_report

    run_report(logs, options, out, csv, rate, svg, json)


COMMANDS = {"report": report}
