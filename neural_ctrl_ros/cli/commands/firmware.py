"""firmware."""

from pathlib import Path
from typing import Annotated

import typer

from neural_ctrl_ros.cli.commands.options import Json, VehicleName


def firmware(
    autopilot: Annotated[str, typer.Argument(help="ardusub or px4.")],
    sitl: Annotated[Path, typer.Option(help="That firmware's SITL program.")],
    vehicle: VehicleName = "",
    scenario: Annotated[str, typer.Option(help="A shipped scenario, or a scenario file.")] = "",
    seeds: Annotated[str, typer.Option(metavar="FIRST:END", help="END is left out.")] = "1000:1003",
    json: Json = False,
) -> None:
    """Compare our controller, through the bridge, with the autopilot's own, on its real firmware.

    \b
    Examples:
      neural-ctrl firmware ardusub --sitl ardupilot/build/sitl/bin/ardusub
      neural-ctrl firmware px4 --sitl PX4-Autopilot/build/px4_sitl_default/bin/px4 --seeds 0:1
    """
    from neural_ctrl_ros.cli.firmware import run_firmware

    run_firmware(autopilot, sitl, vehicle, scenario, seeds, json)


COMMANDS = {"firmware": firmware}
