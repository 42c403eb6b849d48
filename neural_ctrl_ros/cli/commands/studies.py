"""papers, tune, bench and speed."""

from pathlib import Path
from typing import Annotated

import typer

from neural_ctrl_ros.cli.commands.options import Jobs, Json, Out, Scenarios, Scheduler, VehicleName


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


def speed(
    only: Annotated[
        str, typer.Option(help="Some of: step, simulation, learner, node, lockstep, start, bench.")
    ] = "",
    rate: Annotated[
        float | None,
        typer.Option(metavar="HZ", help="Only say whether the nodes hold this loop rate."),
    ] = None,
    vehicle: Annotated[str, typer.Option(help="With --rate: a name, or a vehicle file.")] = "",
    controller: Annotated[str, typer.Option(help="With --rate: a name, or a .py file.")] = "",
    busy: Annotated[bool, typer.Option("--busy", help="Keep the other cores busy.")] = False,
    json: Json = False,
) -> None:
    """Time this computer: control step, node latency, simulation, start-up and memory.

    With --rate, the exit status is 1 if it cannot hold that rate.

    \b
    Examples:
      neural-ctrl speed --rate 100 --vehicle x500 --controller learned_predictive --busy
      neural-ctrl speed --only step,node --json
    """
    from neural_ctrl_ros.cli.speed import run_speed

    run_speed(only, rate, vehicle, controller, busy, json)


COMMANDS = {"papers": papers, "tune": tune, "bench": bench, "speed": speed}
