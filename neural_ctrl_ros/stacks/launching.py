"""A stack as a launch description, for `ros2 launch`."""

import sys
from typing import Any

from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from launch import LaunchDescription
from neural_ctrl_ros.stacks.catalogue import STACKS, plan_stack
from neural_ctrl_ros.stacks.outputs import close_run, open_run
from neural_ctrl_ros.stacks.processes import NODE_ENVIRONMENT
from neural_ctrl_ros.stacks.stack import NodePlan, StackPlan
from neural_ctrl_ros.support.errors import InputError, RunError
from neural_ctrl_ros.support.settings import declarations

# What launch and launch_ros keep among the arguments for themselves.
_THEIRS = ("launch-prefix", "launch-prefix-filter", "ros_namespace", "ros_remaps", "global_params")


def launch_description(stack: str) -> Any:
    arguments = [
        DeclareLaunchArgument(item.name, default_value=str(item.value), description=item.meaning)
        for item in declarations(STACKS[stack].arguments())
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_nodes, args=[stack])])


def _nodes(context: Any, stack: str) -> list[Any]:
    texts = {k: v for k, v in context.launch_configurations.items() if k not in _THEIRS}
    try:
        plan = plan_stack(stack, texts)
        open_run(plan)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    running = {node.executable for node in plan.nodes}
    return [_node(plan, node, running) for node in plan.nodes]


def _node(plan: StackPlan, node: NodePlan, running: set[str]) -> Any:
    def on_exit(event: Any, context: Any) -> list[Any]:
        running.discard(node.executable)
        if not running and plan.out:
            try:
                close_run(plan.out)
            except RunError as error:
                return [LogInfo(msg=str(error))]
            return [LogInfo(msg=f"report: {plan.out / 'report.html'}")]
        ends_all = node.essential or event.returncode == 2
        return [Shutdown(reason=f"{node.executable} ended")] if ends_all else []

    return Node(
        package="neural_ctrl_ros",
        executable=node.executable,
        namespace=plan.namespace or None,
        parameters=[node.parameters],
        additional_env=NODE_ENVIRONMENT,
        output="screen",
        on_exit=on_exit,
    )
