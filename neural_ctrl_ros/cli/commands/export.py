"""export."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from neural_ctrl_ros.cli.commands.options import Json, VehicleName


class Target(str, Enum):
    gazebo = "gazebo"
    stonefish = "stonefish"


def export(
    simulator: Annotated[Target, typer.Argument(metavar="gazebo|stonefish")],
    vehicle: VehicleName,
    out: Annotated[Path, typer.Option(help="A new folder for the files.")],
    scenario: Annotated[
        str, typer.Option(help="For Gazebo: the scenario whose start and path the world shows.")
    ] = "",
    json: Json = False,
) -> None:
    """Write a vehicle's model and world for another simulator, in plain shapes.

    \b
    Examples:
      neural-ctrl export gazebo --vehicle x500 --out x500_gazebo
      neural-ctrl export stonefish --vehicle my_rov.yaml --out my_rov_stonefish
    """
    from neural_ctrl_ros.cli.export import run_export

    run_export(simulator.value, vehicle, scenario, out, json)


COMMANDS = {"export": export}
