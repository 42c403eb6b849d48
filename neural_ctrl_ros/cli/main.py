"""The commands and their options. Each imports its work late, so that `--help` is quick."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from neural_ctrl_ros import __version__
from neural_ctrl_ros.support.errors import InputError, RunError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
Out = Annotated[Path | None, typer.Option(help="A new folder for the report and the figures.")]


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def neural_ctrl(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Neural adaptive control of underwater vehicles and quadrotors.

    \b
    Examples:
      neural-ctrl list
      neural-ctrl sim rov_helix --vehicle bluerov2 --controller dncs --out runs/helix
      neural-ctrl up sim vehicle:=bluerov2 controller:=dncs out:=runs/graph

    Exit status: 0 on success, 2 on bad input, 1 on a failed run.
    """


@app.command("list")
def list_installed(json: Json = False) -> None:
    """Show the controllers, vehicles, scenarios, paths and stacks.

    \b
    Example, to copy a scenario and change it:
      neural-ctrl list --json | grep rov_helix.yaml
    """
    from neural_ctrl_ros.cli.listing import show_installed

    show_installed(json)


@app.command()
def sim(
    scenario: Annotated[str, typer.Argument(help="A shipped scenario, or a scenario file.")],
    vehicle: Annotated[str, typer.Option(help="A shipped vehicle, or a vehicle file.")] = "",
    controller: Annotated[str, typer.Option(help="A law's name, or its .py file.")] = "",
    seed: Annotated[int, typer.Option(help="Draws the plant and the noise.")] = 0,
    set_: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="A controller parameter, or one under 'scenario.' or 'learner.'. Repeatable.",
        ),
    ] = None,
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


@app.command()
def up(
    stack: Annotated[str, typer.Argument(help="sim or control.")],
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


@app.command()
def speed(
    only: Annotated[
        str, typer.Option(help="Some of: step, simulation, learner, node, lockstep, start.")
    ] = "",
    json: Json = False,
) -> None:
    """Time this computer: control step, node latency, simulation, start-up and memory.

    \b
    Examples:
      neural-ctrl speed
      neural-ctrl speed --only step,node --json
    """
    from neural_ctrl_ros.cli.speed import run_speed

    run_speed(only, json)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small; threads only spin
    try:
        app(prog_name="neural-ctrl")
    except (InputError, RunError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
