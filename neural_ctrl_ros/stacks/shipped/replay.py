"""The `replay` stack: the live nodes on a log, with no bridge and in a namespace of their own."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from neural_ctrl_ros.controllers.registry import controller_for
from neural_ctrl_ros.logs.inputs.reading import read_script
from neural_ctrl_ros.logs.inputs.script import NAMESPACE, check_apart, inherited, recorded_law
from neural_ctrl_ros.logs.inputs.settings import RATE, PlayerSettings
from neural_ctrl_ros.logs.options import LogOptions
from neural_ctrl_ros.loop.settings import resolve_settings
from neural_ctrl_ros.stacks.common import plan_around_controller
from neural_ctrl_ros.stacks.stack import (
    Authority,
    NodePlan,
    Stack,
    StackArguments,
    StackPlan,
)
from neural_ctrl_ros.support.defaults import redeclared
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import shipped
from neural_ctrl_ros.support.settings import flatten, parameter
from neural_ctrl_ros.vehicles.catalogue import load_vehicle


class ReplayArguments(StackArguments):
    """The controller's parameters start as they were recorded."""

    bag: str = parameter("", "the log to play; empty waits for `ros2 bag play --clock`")
    rate: float = parameter(1.0, RATE, "", (0, 1000))
    vehicle: str = parameter("", "a shipped vehicle, or a vehicle file; by default the log's")
    controller: str = parameter("", "the law: a name, or a .py file; by default the log's")
    authority: Authority = redeclared(StackArguments, "authority", "full")
    namespace: str = parameter(NAMESPACE, f"must begin with '{NAMESPACE}', unlike any vehicle's")
    use_sim_time: bool = parameter(True, "take the time from /clock; a replay needs it")


def plan_replay(arguments: ReplayArguments, extra: dict[str, Any]) -> StackPlan:
    check_apart(arguments.namespace)
    if not arguments.use_sim_time:
        raise InputError("a replay runs on the log's time: leave out use_sim_time:=")
    if arguments.path:
        raise InputError("a replay follows the log's references: leave out path:=")
    if not arguments.bag:
        given = {name: getattr(arguments, name) for name in ("vehicle", "controller")}
        defaults = {name: text or getattr(StackArguments(), name) for name, text in given.items()}
        own = {"controller": {"duration": arguments.duration}}
        stack = plan_around_controller("replay", arguments.model_copy(update=defaults), extra, own)
        return replace(stack, nodes=_listening(stack))

    arguments, recorded = _as_recorded(arguments)
    lockstep: dict[str, Any] = {"lockstep": True}
    stepped = {"controller": lockstep | {"require_engage": True}, "recorder": lockstep}
    stack = plan_around_controller("replay", arguments, recorded | extra, stepped)
    player = PlayerSettings(
        bag=str(Path(arguments.bag).expanduser().absolute()),
        vehicle=arguments.vehicle,
        rate=arguments.rate,
        duration=arguments.duration,
        wait_for=",".join(node.executable for node in _listening(stack)),
    )
    playing = NodePlan("player", flatten(player) | {"use_sim_time": True}, essential=True)
    return replace(stack, nodes=[playing, *_listening(stack)])


def _as_recorded(arguments: ReplayArguments) -> tuple[ReplayArguments, dict[str, Any]]:
    """With the log's vehicle and law filled in; and its parameters, where they are not default."""
    script = read_script(arguments.bag, LogOptions(vehicle=arguments.vehicle))
    vehicle, configuration = script.vehicle, script.cues[0].value
    if not arguments.vehicle and not (
        vehicle.name in shipped("vehicles") and load_vehicle(vehicle.name) == vehicle
    ):
        raise InputError(
            f"{arguments.bag}: is not of a shipped vehicle: give its file as vehicle:="
        )
    name = arguments.controller or recorded_law(configuration)
    law = controller_for(name, vehicle)
    same_gains = law.name == configuration.get("controller") and not arguments.gains
    recorded = inherited(configuration["parameters"], same_gains)
    usual = flatten(resolve_settings(vehicle, law))
    wanted = flatten(resolve_settings(vehicle, law, "", recorded))
    filled = {"vehicle": arguments.vehicle or vehicle.name, "controller": name}
    return arguments.model_copy(update=filled), {k: v for k, v in wanted.items() if v != usual[k]}


def _listening(stack: StackPlan) -> list[NodePlan]:
    return [node for node in stack.nodes if node.executable != "trajectory"]


STACK = Stack(
    "the controller and the imaginary world on a log; it can never move a vehicle",
    ReplayArguments,
    plan_replay,
    {"player": PlayerSettings},
)
