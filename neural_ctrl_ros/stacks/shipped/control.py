"""The `control` stack: controller, imaginary world and trajectory node, for your own driver."""

from typing import Any

from neural_ctrl_ros.stacks import node_settings
from neural_ctrl_ros.stacks.common import plan_around_controller
from neural_ctrl_ros.stacks.stack import Stack, StackArguments, StackPlan


def plan_control(arguments: StackArguments, extra: dict[str, Any]) -> StackPlan:
    return plan_around_controller(
        "control", arguments, extra, {"controller": {"duration": arguments.duration}}
    )


STACK = Stack(
    "controller, imaginary world and trajectory node, for your own driver or simulator",
    StackArguments,
    plan_control,
    {
        "controller": node_settings.ControllerNodeSettings,
        "imaginary_world": node_settings.ImaginaryWorldSettings,
        "trajectory": node_settings.TrajectoryNodeSettings,
        "recorder": node_settings.RecorderSettings,
    },
)
