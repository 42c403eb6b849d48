"""compile."""

from typing import Annotated

import typer

from neural_ctrl_ros.cli.commands.options import Json, VehicleName


def compile_ahead(
    vehicle: VehicleName,
    controller: Annotated[
        str, typer.Option(metavar="A,B", help="Laws: names or .py files. Default: the default law.")
    ] = "",
    only: Annotated[
        str, typer.Option(help="Some of: loop, learner, simulation, rehearsal, replay.")
    ] = "",
    json: Json = False,
) -> None:
    """Compile ahead of a dive or a flight, so that nothing has to wait for it then.

    Run it on the computer that runs the nodes, as the same user, and again after an upgrade.

    \b
    Examples:
      neural-ctrl compile --vehicle bluerov2
      neural-ctrl compile --vehicle x500 --controller learned_predictive,pid --only loop,learner
    """
    from neural_ctrl_ros.cli.compile import run_compile

    run_compile(vehicle, controller, only, json)


COMMANDS = {"compile": compile_ahead}
