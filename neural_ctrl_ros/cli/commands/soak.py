"""endurance and restarts."""

from pathlib import Path
from typing import Annotated

import typer

from neural_ctrl_ros.cli.commands.options import Json, VehicleName

Seed = Annotated[int, typer.Option(min=0, help="The same seed draws the same plants and faults.")]
Kept = Annotated[Path | None, typer.Option(help="A new folder to keep the recordings in.")]


def endurance(
    hours: Annotated[float, typer.Option(min=0.05, max=24, help="Of simulated time.")] = 10.0,
    rate: Annotated[float, typer.Option(min=10, max=200, help="Of the loop, in Hz.")] = 50.0,
    vehicle: VehicleName = "bluerov2",
    seed: Seed = 0,
    out: Kept = None,
    json: Json = False,
) -> None:
    """Fly for hours through the ROS graph, and fail if memory grows or anything drifts.

    It runs a simulator in lock-step, on loopback, in a ROS domain of its own.

    \b
    Example:
      neural-ctrl endurance --hours 1 --out runs/endurance
    """
    from neural_ctrl_ros.cli.soak import run_endurance

    run_endurance(vehicle, hours, rate, seed, out, json)


def restarts(
    runs: Annotated[int, typer.Option(min=1, help="How many.")] = 100,
    first: Annotated[int, typer.Option(min=0, help="The first run's number.")] = 0,
    seed: Seed = 0,
    out: Kept = None,
    json: Json = False,
) -> None:
    """Kill and restart nodes among bad messages, and fail if a command is ever unsafe.

    The vehicles are simulated, on loopback, in a ROS domain of their own.

    \b
    Examples:
      neural-ctrl restarts --runs 10
      neural-ctrl restarts --first 7 --runs 1 --out runs/seventh
    """
    from neural_ctrl_ros.cli.soak import run_restarts

    run_restarts(runs, first, seed, out, json)


COMMANDS = {"endurance": endurance, "restarts": restarts}
