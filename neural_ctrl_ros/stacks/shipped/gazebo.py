"""The `gazebo` stack: the `sim` stack, with Gazebo's physics in place of ours."""

from dataclasses import replace
from typing import Any

from neural_ctrl_ros.bridges.gazebo.installation import find_gazebo
from neural_ctrl_ros.bridges.gazebo.simulator import check_scenario
from neural_ctrl_ros.bridges.gazebo.world import model_of
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.stacks.node_settings import SimulatorSettings
from neural_ctrl_ros.stacks.shipped.sim import SimArguments, plan_sim
from neural_ctrl_ros.stacks.stack import Stack, StackPlan
from neural_ctrl_ros.stacks.texts import mapping_from_text
from neural_ctrl_ros.support.defaults import redeclared
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.catalogue import load_vehicle


class GazeboOptions(Settings):
    window: bool = parameter(False, "open Gazebo's window; needs realtime")
    join: str = parameter("", "the GZ_PARTITION of a Gazebo that you run yourself; needs realtime")


class GazeboBridgeSettings(GazeboOptions, SimulatorSettings):
    path: str = parameter("", "the path that the window shows, if it is not the scenario's")


class GazeboArguments(GazeboOptions, SimArguments):
    """Names under `scenario.` change the scenario."""

    namespace: str = redeclared(SimArguments, "namespace", "gazebo")
    use_sim_time: bool = parameter(True, "take the time from /clock; Gazebo needs it")


def check_options(options: GazeboOptions, realtime: bool, use_sim_time: bool) -> None:
    if not use_sim_time:
        raise InputError("Gazebo keeps a time of its own: set use_sim_time:=true")
    if (options.window or options.join) and not realtime:
        given = "window" if options.window else "join"
        raise InputError(f"{given} needs a Gazebo that runs freely: add realtime:=true")
    if options.window and options.join:
        raise InputError("a Gazebo that you run has a window of its own: leave out window")
    if not set(options.join).isdisjoint(" @~") or not options.join.isascii():
        raise InputError(f"join is '{options.join}': a partition is ASCII, without spaces, @ or ~")


def plan_gazebo(arguments: GazeboArguments, extra: dict[str, Any]) -> StackPlan:
    check_options(arguments, arguments.realtime, arguments.use_sim_time)
    stack = plan_sim(arguments, extra)
    simulator, *others = stack.nodes
    given, vehicle = simulator.parameters, load_vehicle(arguments.vehicle)
    changes = mapping_from_text(given["changes"], "changes")
    check_scenario(load_scenario(given["scenario"], vehicle, changes))
    model_of(vehicle)  # refuse before anything starts
    own = {"window": arguments.window, "join": arguments.join, "path": arguments.path}
    bridge = replace(simulator, executable="gazebo_bridge", parameters=given | own)
    resolved = stack.resolved | {"stack": "gazebo", "gazebo": find_gazebo().version}
    return replace(stack, name="gazebo", nodes=[bridge, *others], resolved=resolved)


STACK = Stack(
    "the control stack on Gazebo, flying a scenario",
    GazeboArguments,
    plan_gazebo,
    {"gazebo_bridge": GazeboBridgeSettings},
)
