"""A vehicle's model and world, as files for Gazebo."""

import numpy as np

from neural_ctrl_ros.bridges.gazebo.names import model_name
from neural_ctrl_ros.bridges.gazebo.sdf import document, element, leaf, text_of
from neural_ctrl_ros.bridges.gazebo.world import Scene, model_of, outline, world_file
from neural_ctrl_ros.simulation.catalogue import KINDS
from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.vehicles.vehicle import Vehicle


def gazebo_files(vehicle: Vehicle, scenario: Scenario | None = None) -> dict[str, bytes]:
    """By relative path. The world holds a copy of the model, so that it needs no search path."""
    name = model_name(vehicle)
    start = scenario.start if scenario else KINDS[vehicle.kind].model_fields["start"].default
    shown = outline(scenario.path, start, vehicle) if scenario else np.array([start[:3]], float)
    about = element(
        "model",
        leaf("name", name),
        leaf("sdf", "model.sdf", version="1.10"),
        leaf("description", vehicle.description),
    )
    return {
        "world.sdf": world_file(Scene(vehicle, start, shown)),
        f"models/{name}/model.sdf": document(model_of(vehicle)),
        f"models/{name}/model.config": text_of(about),
    }
