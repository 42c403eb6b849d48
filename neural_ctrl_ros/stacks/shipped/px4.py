"""The `px4` stack: the control stack on a multirotor under PX4, or on a rehearsal of one."""

from typing import Any

from neural_ctrl_ros.bridges.px4.bridge import require_multirotor
from neural_ctrl_ros.bridges.px4.firmware import find_binary
from neural_ctrl_ros.bridges.px4.settings import Px4Settings
from neural_ctrl_ros.bridges.rehearsal import STAND_IN
from neural_ctrl_ros.stacks.stack import Stack, StackPlan
from neural_ctrl_ros.stacks.vehicle import REACH, REACH_VERTICAL, VehicleArguments, plan_vehicle
from neural_ctrl_ros.support.settings import parameter
from neural_ctrl_ros.vehicles.catalogue import load_vehicle


class Px4Arguments(VehicleArguments):
    __doc__ = VehicleArguments.__doc__

    vehicle: str = parameter("x500", "a shipped vehicle, or the path of a vehicle file")
    reach: float = parameter(3.0, REACH, "m", (0.1, 1e7))
    reach_vertical: float = parameter(2.0, REACH_VERTICAL, "m", (0.1, 1e7))


def plan_px4(arguments: Px4Arguments, extra: dict[str, Any]) -> StackPlan:
    require_multirotor(load_vehicle(arguments.vehicle))
    if arguments.sitl not in ("", STAND_IN):
        find_binary(arguments.sitl)
    rehearsed = {"external": "pose"}
    return plan_vehicle("px4", arguments, extra, Px4Settings(), "quad_figure_eight", rehearsed)


STACK = Stack(
    "a multirotor under PX4, over MAVLink", Px4Arguments, plan_px4, {"px4_bridge": Px4Settings}
)
