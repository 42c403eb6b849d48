"""The nodes that every stack has: controller, imaginary world, trajectory node and recorder."""

from pathlib import Path
from typing import Any

from neural_ctrl_ros.controllers.registry import controller_for
from neural_ctrl_ros.learning.learner import LearnerSettings
from neural_ctrl_ros.loop.settings import resolve_settings
from neural_ctrl_ros.models.file import load_model
from neural_ctrl_ros.stacks.node_settings import ControllerNodeSettings
from neural_ctrl_ros.stacks.stack import NodePlan, StackArguments, StackPlan
from neural_ctrl_ros.stacks.texts import path_from_text, under
from neural_ctrl_ros.support.settings import changed, flatten
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

_NODE_FLAGS = ("require_engage", "goal_keeps_height")


def plan_around_controller(
    name: str, arguments: StackArguments, extra: dict[str, Any], own: dict[str, dict[str, Any]]
) -> StackPlan:
    """`own` holds this stack's parameters for each, by name."""
    vehicle, extra = load_vehicle(arguments.vehicle), dict(extra)
    learner_changes = under("learner.", extra)
    flags = {key: extra.pop(key) for key in _NODE_FLAGS if key in extra}
    changed(ControllerNodeSettings(), flags, "arguments")
    extra["authority"] = arguments.authority
    controller = controller_for(arguments.controller, vehicle)
    settings = resolve_settings(vehicle, controller, arguments.gains, extra)
    learner = changed(LearnerSettings(twist_frame=settings.twist_frame), learner_changes, "learner")
    if arguments.path:
        path_from_text(arguments.path)
    model = Path(arguments.model).expanduser() if arguments.model else None
    if model:
        load_model(model, vehicle)

    out = Path(arguments.out).expanduser().absolute() if arguments.out else None
    resolved = flatten(settings)
    nodes: dict[str, dict[str, Any]] = {
        "controller": {
            "controller": arguments.controller,
            "gains": arguments.gains,
            **flags,
            **{key: resolved[key] for key in resolved if _is_named(key, extra)},
        },
        "imaginary_world": {
            "start_model": arguments.model,
            "model_file": str(out / "model.npz") if out else "",
            **{f"learner.{key}": value for key, value in flatten(learner).items()},
        },
        "trajectory": {
            "path": arguments.path or "hold",
            **{key: value for key, value in resolved.items() if key.startswith("fence.")},
        },
    }
    for parameters in nodes.values():
        parameters["vehicle"] = arguments.vehicle
    if out:
        nodes["recorder"] = {"bag": str(out / "bag")}
    plans = [
        NodePlan(
            node,
            parameters | own.get(node, {}) | {"use_sim_time": arguments.use_sim_time},
            essential=node == "controller",
        )
        for node, parameters in nodes.items()
    ]
    description = {
        "stack": name,
        "arguments": arguments.model_dump(),
        "vehicle": vehicle.model_dump(mode="json"),
        "controller": resolved,
        "learner": flatten(learner),
    }
    return StackPlan(name, arguments.namespace, plans, out, model, description)


def _is_named(key: str, given: dict[str, Any]) -> bool:
    return any(key == name or key.startswith(f"{name}.") for name in given)
