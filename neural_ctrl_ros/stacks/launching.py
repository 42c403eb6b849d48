"""A stack as a launch description, for `ros2 launch`."""

import sys
from typing import Any

from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from launch import LaunchDescription
from neural_ctrl_ros.stacks.catalogue import load_stack, plan_stack
from neural_ctrl_ros.stacks.outputs import close_run, open_run
from neural_ctrl_ros.stacks.processes import claim_namespace
from neural_ctrl_ros.stacks.stack import NodePlan, StackPlan
from neural_ctrl_ros.support.errors import InputError, RunError
from neural_ctrl_ros.support.processes import IN_STACK, NODE_ENVIRONMENT
from neural_ctrl_ros.support.settings import declarations

# What launch and launch_ros keep among the arguments for themselves.
_THEIRS = ("launch-prefix", "launch-prefix-filter", "ros_namespace", "ros_remaps", "global_params")


def launch_description(stack: str) -> Any:
    arguments = [
        DeclareLaunchArgument(item.name, default_value=str(item.value), description=item.meaning)
        for item in declarations(load_stack(stack).arguments())
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_nodes, args=[stack])])


def _nodes(context: Any, stack: str) -> list[Any]:
    texts = {k: v for k, v in context.launch_configurations.items() if k not in _THEIRS}
    try:
        plan = plan_stack(stack, texts)
        pushed = context.launch_configurations.get("ros_namespace", "")
        claim_namespace(f"{pushed}/{plan.namespace}".strip("/")).detach()
        open_run(plan)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    running = {node.executable for node in plan.nodes}
    failures: list[int] = []
    return [_node(plan, node, running, failures) for node in plan.nodes]


def _node(plan: StackPlan, node: NodePlan, running: set[str], failures: list[int]) -> Any:
    def on_exit(event: Any, context: Any) -> list[Any]:
        running.discard(node.executable)
        ends_all = node.essential or event.returncode == 2
        if ends_all and event.returncode and not context.is_shutdown:
            failures.append(2 if event.returncode == 2 else 1)
        if not running:
            return _conclude(plan, failures)
        return [Shutdown(reason=f"{node.executable} ended")] if ends_all else []

    return Node(
        package="neural_ctrl_ros",
        executable=node.executable,
        namespace=plan.namespace or None,
        parameters=[node.parameters],
        additional_env=NODE_ENVIRONMENT | {IN_STACK: "1"},
        output="screen",
        on_exit=on_exit,
    )


def _conclude(plan: StackPlan, failures: list[int]) -> list[Any]:
    """Left to itself, launch ends with status 0 however its nodes did."""
    if failures:
        sys.exit(failures[0])
    if not plan.out:
        return []
    try:
        close_run(plan.out)
    except RunError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
    return [LogInfo(msg=f"report: {plan.out / 'report.html'}")]
