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
VehicleName = Annotated[str, typer.Option(help="A shipped vehicle, or a vehicle file.")]
Scenarios = Annotated[
    str, typer.Option(metavar="A,B", help="Names or files. Default: all for this kind of vehicle.")
]
Jobs = Annotated[int, typer.Option(min=0, help="Local workers; 0 is one for each core.")]
Scheduler = Annotated[str, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]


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
    vehicle: VehicleName = "",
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
def papers(
    paper: Annotated[str, typer.Option(metavar="A,B", help="Only these. Default: all.")] = "",
    out: Out = None,
    json: Json = False,
) -> None:
    """Run the papers' own scenarios, and show our figures beside the published ones.

    \b
    Examples:
      neural-ctrl papers --out runs/papers
      neural-ctrl papers --paper dncs --json
    """
    from neural_ctrl_ros.cli.papers import run_papers

    run_papers(paper, out, json)


@app.command()
def tune(
    vehicle: VehicleName,
    controller: Annotated[str, typer.Option(help="A law's name, or its .py file.")],
    out: Annotated[Path, typer.Option(help="The gains file to write.")],
    model: Annotated[
        Path | None, typer.Option(help="Draw the plants narrowly round this learned model.")
    ] = None,
    scenarios: Scenarios = "",
    budget: Annotated[
        int, typer.Option(min=1, max=10_000, help="Candidates to try for each parameter.")
    ] = 50,
    seed: Annotated[int, typer.Option(min=0, help="Of the search.")] = 0,
    jobs: Jobs = 0,
    scheduler: Scheduler = "",
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file.")] = False,
    json: Json = False,
) -> None:
    """Find a law's gains in simulation, under the jitter and delay-margin rules.

    After an interruption, the same command goes on from where it was.

    \b
    Examples:
      neural-ctrl tune --vehicle my_rov.yaml --controller pid --out pid.yaml
      neural-ctrl tune --vehicle bluerov2 --controller dncs --model model.npz --out dncs.yaml
    """
    from neural_ctrl_ros.cli.tune import run_tune

    run_tune(
        vehicle, controller, out, model, scenarios, budget, seed, jobs, scheduler, overwrite, json
    )


@app.command()
def bench(
    vehicle: VehicleName,
    controllers: Annotated[
        str,
        typer.Option(
            metavar="A,B",
            help="Names or .py files, each with any :KEY=VALUE or :gains=FILE. Default: all.",
        ),
    ] = "",
    scenarios: Scenarios = "",
    seeds: Annotated[str, typer.Option(metavar="FIRST:END", help="END is left out.")] = "1000:1020",
    frozen: Annotated[
        bool, typer.Option(help="Also run each learning controller with learning=false.")
    ] = True,
    other_drag: Annotated[
        bool, typer.Option("--other-drag", help="Give the plant the other BlueROV2's drag.")
    ] = False,
    jobs: Jobs = 0,
    scheduler: Scheduler = "",
    out: Out = None,
    json: Json = False,
) -> None:
    """Compare controllers over scenarios and seeds, each against the best baseline.

    \b
    Examples:
      neural-ctrl bench --vehicle bluerov2 --out runs/bench
      neural-ctrl bench --vehicle x500 --controllers pid,pid:gains=mine.yaml,my_law.py
    """
    from neural_ctrl_ros.cli.bench import run_bench

    run_bench(
        vehicle, controllers, scenarios, seeds, frozen, other_drag, jobs, scheduler, out, json
    )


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
