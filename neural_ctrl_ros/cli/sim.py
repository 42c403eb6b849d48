"""`neural-ctrl sim`"""

import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path

from neural_ctrl_ros.cli.output import chatter, print_metrics, progress_bar
from neural_ctrl_ros.controllers.registry import DEFAULT_CONTROLLER, controller_for
from neural_ctrl_ros.learning.learner import LearnerSettings
from neural_ctrl_ros.logs.run_folder import create_run_folder, describe_run
from neural_ctrl_ros.loop.settings import resolve_settings
from neural_ctrl_ros.models.file import load_model, save_model
from neural_ctrl_ros.signals.log import INTERVENTIONS
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.stacks.texts import split_assignments, under, values_from
from neural_ctrl_ros.support.settings import changed, flatten
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

_DEFAULT_VEHICLES = {"marine": "bluerov2", "multirotor": "x500"}


def run_sim(
    scenario_name: str,
    vehicle_name: str,
    controller_name: str,
    seed: int,
    assignments: list[str],
    gains: str,
    model_file: Path | None,
    out: Path | None,
    as_json: bool,
) -> None:
    changes = values_from(split_assignments(assignments, "="))
    vehicle = load_vehicle(vehicle_name or _DEFAULT_VEHICLES[load_scenario(scenario_name).kind])
    scenario = load_scenario(scenario_name, vehicle, under("scenario.", changes))
    learner = changed(LearnerSettings(), under("learner.", changes), "learner")
    model = load_model(model_file, vehicle) if model_file else None
    name = controller_name or DEFAULT_CONTROLLER

    with redirect_stdout(sys.stderr), progress_bar() as bar:  # a user's law may print
        settings = resolve_settings(vehicle, controller_for(name, vehicle), gains, changes)
        out = create_run_folder(out) if out else None
        task = bar.add_task("compiling, the first time", total=None)
        run = simulate(
            scenario,
            vehicle,
            name,
            seed,
            changes,
            gains_file=gains,
            imagine=True if out else None,
            model=model,
            learner=learner,
            on_progress=lambda time: bar.update(
                task, description="simulating", completed=time, total=scenario.duration
            ),
        )
    for event in run.log.events:
        if event.kind in INTERVENTIONS:
            chatter.print(f"at {event.time:.2f} s, {event.kind}: {event.message}", soft_wrap=True)

    metrics = run.metrics | {"plant": run.plant}
    if out:
        from neural_ctrl_ros.reports.results import write_results

        description = {
            "seed": seed,
            "vehicle": vehicle.model_dump(mode="json"),
            "scenario": scenario.model_dump(mode="json"),
            "law": name,
            "controller": flatten(settings),
            "learner": flatten(learner),
        }
        describe_run(out, description)
        if model_file:
            shutil.copyfile(model_file, out / "starting_model.npz")
        if run.model is not None:
            save_model(out / "model.npz", run.model)
        metrics = write_results(run.log, out, metrics)
    print_metrics(metrics, out, as_json)
