"""The `ardusub` stack: the control stack on a BlueROV2, or on its rehearsal."""

from typing import Any

from neural_ctrl_ros.bridges.ardusub.outputs import Thrusters
from neural_ctrl_ros.bridges.ardusub.settings import ArduSubSettings
from neural_ctrl_ros.bridges.rehearsal import RehearsalSettings
from neural_ctrl_ros.stacks.stack import Stack, StackPlan
from neural_ctrl_ros.stacks.vehicle import VehicleArguments, plan_vehicle
from neural_ctrl_ros.vehicles.catalogue import load_vehicle


def plan_ardusub(arguments: VehicleArguments, extra: dict[str, Any]) -> StackPlan:
    Thrusters(load_vehicle(arguments.vehicle))  # refuses a vehicle that ArduSub's frames do not fit
    rehearsed = {"external": "odometry"}
    return plan_vehicle("ardusub", arguments, extra, ArduSubSettings(), "rov_helix", rehearsed)


STACK = Stack(
    "the control stack on an ArduSub vehicle, such as a BlueROV2",
    VehicleArguments,
    plan_ardusub,
    {"ardusub_bridge": ArduSubSettings, "rehearsal": RehearsalSettings},
)
