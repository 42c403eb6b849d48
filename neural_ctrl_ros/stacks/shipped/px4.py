"""The `px4` stack: the control stack on a multirotor under PX4, or on a rehearsal of one."""

import json
from typing import Any

from neural_ctrl_ros.bridges.px4.bridge import require_multirotor
from neural_ctrl_ros.bridges.px4.firmware import find_binary
from neural_ctrl_ros.bridges.px4.parameters import Positioning, SetUp
from neural_ctrl_ros.bridges.px4.settings import Px4Settings
from neural_ctrl_ros.bridges.rehearsal import STAND_IN
from neural_ctrl_ros.stacks.stack import Stack, StackPlan
from neural_ctrl_ros.stacks.texts import under
from neural_ctrl_ros.stacks.vehicle import VehicleArguments, plan_vehicle
from neural_ctrl_ros.support.defaults import redeclared
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import parameter, validated
from neural_ctrl_ros.vehicles.catalogue import load_vehicle


class Px4Arguments(VehicleArguments):
    """Names under `bridge.` are the bridge's; under `scenario.` and `px4.`, a rehearsal's."""

    vehicle: str = redeclared(VehicleArguments, "vehicle", "x500")
    reach: float = redeclared(VehicleArguments, "reach", 3.0)
    reach_vertical: float = redeclared(VehicleArguments, "reach_vertical", 2.0)
    positioning: Positioning = parameter("motion_capture", "what a rehearsal's PX4 navigates by")


def plan_px4(arguments: Px4Arguments, extra: dict[str, Any]) -> StackPlan:
    require_multirotor(load_vehicle(arguments.vehicle))
    if arguments.sitl not in ("", STAND_IN):
        find_binary(arguments.sitl)
    extra = dict(extra)
    given = {"positioning": arguments.positioning, "px4": under("px4.", extra)}
    if not arguments.sitl and given["px4"]:
        raise InputError("names under px4. are for a rehearsal: a real PX4 is never changed")
    set_up = validated(SetUp, given, "px4").model_dump()
    rehearsed = {"external": "none" if arguments.positioning == "gps" else "pose"}
    stack = plan_vehicle("px4", arguments, extra, Px4Settings(), "quad_figure_eight", rehearsed)
    for node in stack.nodes:
        if node.executable == "rehearsal":
            node.parameters["changes"] = json.dumps(json.loads(node.parameters["changes"]) | set_up)
    return stack


STACK = Stack(
    "a multirotor under PX4, over MAVLink", Px4Arguments, plan_px4, {"px4_bridge": Px4Settings}
)
