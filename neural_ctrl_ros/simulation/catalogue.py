"""Loading a scenario file of any kind."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from neural_ctrl_ros.simulation.marine_scenario import MarineScenario
from neural_ctrl_ros.simulation.multirotor_scenario import MultirotorScenario
from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import locate, read_yaml
from neural_ctrl_ros.support.settings import changed, validated
from neural_ctrl_ros.trajectories.paths import with_points
from neural_ctrl_ros.vehicles.vehicle import Vehicle

KINDS: dict[str, type[Scenario]] = {"marine": MarineScenario, "multirotor": MultirotorScenario}


def load_scenario(
    name: str | Path, vehicle: Vehicle | None = None, changes: Mapping[str, Any] = {}
) -> Scenario:
    """A shipped scenario by name, or a file by path, as it is for `vehicle`."""
    path = locate(name, "scenario", "scenarios")
    content = read_yaml(path)
    kind = str(content.get("kind"))
    if kind not in KINDS:
        raise InputError(f"{path}: a scenario file needs 'kind', one of {', '.join(KINDS)}")
    if "path" in content:
        content["path"] = with_points(content["path"], path.parent)
    scenario = validated(KINDS[kind], content, str(path))
    if vehicle is not None:
        if vehicle.kind != kind:
            raise InputError(
                f"scenario '{name}' is for a {kind} vehicle; {vehicle.name} is {vehicle.kind}"
            )
        if own := scenario.vehicles.get(vehicle.name):
            scenario = changed(scenario, own, f"{path}: vehicles.{vehicle.name}")
    return changed(scenario, changes, "scenario") if changes else scenario
