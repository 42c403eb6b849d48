"""`neural-ctrl tune`"""

import shlex
from dataclasses import asdict
from pathlib import Path

from neural_ctrl_ros.cli.long_work import listed, long_work
from neural_ctrl_ros.cli.output import print_json, print_table
from neural_ctrl_ros.models.file import load_model
from neural_ctrl_ros.studies.benchmark.rules import scenarios_for
from neural_ctrl_ros.studies.benchmark.workers import start_workers
from neural_ctrl_ros.studies.tuning.learned_plants import round_model
from neural_ctrl_ros.studies.tuning.tuner import Tuner, describe
from neural_ctrl_ros.support.errors import InputError, RunError
from neural_ctrl_ros.support.files import write_atomically
from neural_ctrl_ros.vehicles.catalogue import load_vehicle


def run_tune(
    vehicle_name: str,
    controller: str,
    out: Path,
    model_file: Path | None,
    scenario_names: str,
    budget: int,
    seed: int,
    jobs: int,
    scheduler: str,
    overwrite: bool,
    as_json: bool,
) -> None:
    out = out.expanduser()
    _check_free(out, overwrite)
    vehicle = load_vehicle(vehicle_name)
    scenarios = scenarios_for(vehicle, listed(scenario_names))
    command = ["neural-ctrl", "tune", "--vehicle", vehicle_name, "--controller", controller]
    command += ["--scenarios", scenario_names] if scenario_names else []
    if model_file:
        model = load_model(model_file, vehicle)
        scenarios = {name: round_model(scenario, model) for name, scenario in scenarios.items()}
        command += ["--model", str(model_file)]
    command += ["--budget", str(budget), "--seed", str(seed), "--out", out.name]
    progress_file = out.with_name(f"{out.name}.progress")

    with long_work() as show:
        tuner = Tuner(vehicle, controller, scenarios)
        with start_workers(jobs, scheduler) as workers:
            try:
                out.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(f"{out.parent}: cannot be made: {error.strerror}") from None
            try:
                result = tuner.tune(budget, seed, workers, progress_file, show)
            except RunError:  # the search is over, and the next will have other options
                progress_file.unlink(missing_ok=True)
                raise
    _check_free(out, overwrite)
    write_atomically(out, tuner.gains_text(result, shlex.join(command)).encode(errors="replace"))
    progress_file.unlink()

    if as_json:
        figures = {"start": asdict(result.start), "tuned": asdict(result.tuned)}
        print_json(
            {"file": str(out), "improved": result.improved, "gains": result.values} | figures
        )
        return
    rows = [
        (name, tuner.space.start[name], value, "{:g} to {:g}".format(*tuner.space.ranges[name]))
        for name, value in result.values.items()
    ]
    print_table("", ("parameter", "start", "tuned", "range"), rows)
    print(f"start: {describe(result.start)}")
    print(f"tuned: {describe(result.tuned)}" if result.improved else "none did better: it is kept")
    print(f"gains: {out}")


def _check_free(out: Path, overwrite: bool) -> None:
    if out.is_dir():
        raise InputError(f"{out}: is a folder: name a file, such as {out / 'gains.yaml'}")
    if out.exists() and not overwrite:
        raise InputError(f"{out}: exists: name another file, or add --overwrite")
