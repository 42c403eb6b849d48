"""`neural-ctrl export`"""

from pathlib import Path

from neural_ctrl_ros.bridges.gazebo.export import gazebo_files
from neural_ctrl_ros.bridges.stonefish.export import export_stonefish
from neural_ctrl_ros.cli.output import print_json
from neural_ctrl_ros.logs.run_folder import create_run_folder
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import write_atomically
from neural_ctrl_ros.vehicles.catalogue import load_vehicle
from neural_ctrl_ros.vehicles.vehicle import Vehicle


def run_export(simulator: str, name: str, scenario: str, out: Path, as_json: bool) -> None:
    vehicle = load_vehicle(name)
    if simulator == "gazebo":
        files = _export_gazebo(vehicle, scenario, out)
    elif scenario:
        raise InputError("--scenario is for Gazebo alone: leave it out")
    else:
        files = export_stonefish(vehicle, create_run_folder(out))
    if as_json:
        print_json({"files": [str(file) for file in files]})
    else:
        print(*files, sep="\n")


def _export_gazebo(vehicle: Vehicle, scenario: str, out: Path) -> list[Path]:
    files = gazebo_files(vehicle, load_scenario(scenario, vehicle) if scenario else None)
    folder = create_run_folder(out)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, content)
    return [folder / name for name in files]
