"""faults."""

from typing import Annotated

import typer

from neural_ctrl_ros.cli.commands.options import Jobs, Json, Scheduler


def faults(
    seeds: Annotated[str, typer.Option(metavar="FIRST:END", help="One run for each.")] = "0:400",
    vehicles: Annotated[
        str, typer.Option(metavar="A,B", help="Names or files. Default: all shipped.")
    ] = "",
    controllers: Annotated[
        str, typer.Option(metavar="A,B", help="Names or .py files. Default: all.")
    ] = "",
    healthy: Annotated[
        bool, typer.Option("--healthy", help="No faults: the supervisor must never act.")
    ] = False,
    jobs: Jobs = 0,
    scheduler: Scheduler = "",
    json: Json = False,
) -> None:
    """Throw random mixes of faults at controllers in simulation, and check the safety rules.

    The seeds take turns over the vehicles and controllers. Exits 1 if a rule is broken.

    \b
    Examples:
      neural-ctrl faults --seeds 0:10000
      neural-ctrl faults --vehicles my_rov.yaml --controllers my_law.py --healthy
    """
    from neural_ctrl_ros.cli.faults import run_faults

    run_faults(seeds, vehicles, controllers, healthy, jobs, scheduler, json)


COMMANDS = {"faults": faults}
