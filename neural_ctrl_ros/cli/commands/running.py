"""list, sim and up."""

from pathlib import Path
from typing import Annotated

import typer

from neural_ctrl_ros.cli.commands.options import Json, Out, VehicleName, set_option


def list_installed(json: Json = False) -> None:
    """Show the controllers, vehicles, scenarios, paths and stacks.

    \b
    Example, to copy a scenario and change it:
      neural-ctrl list --json | grep rov_helix.yaml
    """
    from neural_ctrl_ros.cli.listing import show_installed

    show_installed(json)


def sim(
    scenario: Annotated[str, typer.Argument(help="A shipped scenario, or a scenario file.")],
    vehicle: VehicleName = "",
    controller: Annotated[str, typer.Option(help="A law's name, or its .py file.")] = "",
    seed: Annotated[int, typer.Option(help="Draws the plant and the noise.")] = 0,
    set_: Annotated[list[str] | None, set_option("'scenario.' or 'learner.'")] = None,
    gains: Annotated[str, typer.Option(help="A gains file.")] = "",
    model: Annotated[Path | None, typer.Option(help="A learned model to start from.")] = None,
    duration: Annotated[float | None, typer.Option(help="Seconds, over the scenario's.")] = None,
    out: Out = None,
    json: Json = False,
) -> None:
    """Run one closed loop without ROS.

    The imaginary world trains beside it if the law uses what it learns, or with --out.

    \b
    Examples:
      neural-ctrl sim rov_helix --vehicle bluerov2 --controller dncs
      neural-ctrl sim rov_payload --controller dncs --set learning=false --seed 3
      neural-ctrl sim rov_waves --set scenario.water.waves=0.1 --out runs/waves
    """
    from neural_ctrl_ros.cli.sim import run_sim

    assignments = [*(set_ or ()), *([] if duration is None else [f"scenario.duration={duration}"])]
    run_sim(scenario, vehicle, controller, seed, assignments, gains, model, out, json)


def up(
    stack: Annotated[str, typer.Argument(help="`neural-ctrl list` names them.")],
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[NAME:=VALUE]...")] = None,
    show_args: Annotated[bool, typer.Option("--show-args", help="List its arguments.")] = False,
    json: Json = False,
) -> None:
    """Run a stack of ROS 2 nodes, as `ros2 launch` does. Ctrl-C stops it.

    \b
    Examples:
      neural-ctrl up sim vehicle:=bluerov2 controller:=dncs scenario:=rov_helix out:=runs/helix
      neural-ctrl up sim realtime:=true path:=square
      neural-ctrl up control vehicle:=bluerov2_heavy authority:=limited axes:=z,yaw
    """
    from neural_ctrl_ros.cli.up import run_up, show_arguments

    if show_args:
        show_arguments(stack)
    else:
        run_up(stack, arguments or [], json)


COMMANDS = {"list": list_installed, "sim": sim, "up": up}
