"""`neural-ctrl firmware`"""

from importlib import import_module
from pathlib import Path
from statistics import geometric_mean

from neural_ctrl_ros.bridges.rehearsal import sitl_program
from neural_ctrl_ros.cli.long_work import long_work
from neural_ctrl_ros.cli.output import print_json, print_table
from neural_ctrl_ros.studies.benchmark.suite import parse_seeds
from neural_ctrl_ros.support.errors import unknown

_AUTOPILOTS = ("ardusub", "px4")


def run_firmware(
    autopilot: str, sitl: Path, vehicle: str, scenario: str, seeds: str, as_json: bool
) -> None:
    if autopilot not in _AUTOPILOTS:
        raise unknown("autopilot", autopilot, _AUTOPILOTS)
    program, numbers = sitl_program(sitl), parse_seeds(seeds)
    study = import_module(f"neural_ctrl_ros.bridges.{autopilot}.comparison")
    vehicle, scenario = vehicle or study.VEHICLE, scenario or study.SCENARIO
    errors: dict[str, list[float]] = {}
    with long_work() as show:
        for done, seed in enumerate(numbers):
            show("seeds", done, len(numbers))
            for label, error in study.compare(program, vehicle, scenario, seed):
                errors.setdefault(label, []).append(error)
    means = {label: geometric_mean(values) for label, values in errors.items()}
    if as_json:
        print_json(
            [
                {"controller": label, "rms_position_m": mean, "each_seed_m": errors[label]}
                for label, mean in means.items()
            ]
        )
        return
    rows = ((label, 1e3 * mean, 1e3 * max(errors[label])) for label, mean in means.items())
    print_table(f"{vehicle}, {scenario}", ("controller", "RMS error, mm", "worst seed"), rows)
