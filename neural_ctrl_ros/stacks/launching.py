"""A stack as a launch description, for `ros2 launch`.

`ros2` runs on the system's Python, which lacks the libraries of the environment that this package
was built in. So this module imports none of them, and asks `planner.py` in a process of its own.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from ament_index_python import get_package_prefix
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from launch import LaunchDescription
from neural_ctrl_ros.support.processes import IN_STACK, NODE_ENVIRONMENT, STOP_PATIENCE

_PACKAGE = "neural_ctrl_ros"
# What launch and launch_ros keep among the arguments for themselves.
_THEIRS = ("launch-prefix", "launch-prefix-filter", "ros_namespace", "ros_remaps", "global_params")
_NO_ANSWER = (
    "neural-ctrl-planner ended. If it lacks a library, activate the environment in which pip "
    "installed this package, and build again with `python -m colcon build`"
)


def launch_description(stack: str) -> Any:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, default, meaning in _ask("arguments", stack)
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_nodes, args=[stack])])


def _nodes(context: Any, stack: str) -> list[Any]:
    given = context.launch_configurations
    texts = {name: text for name, text in given.items() if name not in _THEIRS}
    plan = _ask("begin", stack, texts, given.get("ros_namespace", ""))
    running = {node["executable"] for node in plan["nodes"]}
    failures: list[int] = []
    return [_node(plan, node, running, failures) for node in plan["nodes"]]


def _node(
    plan: dict[str, Any], node: dict[str, Any], running: set[str], failures: list[int]
) -> Any:
    executable = node["executable"]

    def on_exit(event: Any, context: Any) -> list[Any]:
        running.discard(executable)
        ends_all = node["essential"] or event.returncode == 2
        if ends_all and event.returncode and not context.is_shutdown:
            failures.append(2 if event.returncode == 2 else 1)
        if not running:
            return _conclude(plan["out"], failures)
        return [Shutdown(reason=f"{executable} ended")] if ends_all else []

    return Node(
        package=_PACKAGE,
        executable=executable,
        namespace=plan["namespace"] or None,
        parameters=[node["parameters"]],
        remappings=list(plan["remappings"].items()),
        sigterm_timeout=str(STOP_PATIENCE),  # a bridge may have a landing to see through
        additional_env=NODE_ENVIRONMENT | {IN_STACK: "1"},
        output="screen",
        on_exit=on_exit,
    )


def _conclude(out: str, failures: list[int]) -> list[Any]:
    """Left to itself, launch ends with status 0 however its nodes did."""
    if failures:
        sys.exit(failures[0])
    if not out:
        return []
    _ask("report", out)
    return [LogInfo(msg=f"report: {Path(out, 'report.html')}")]


def _ask(*request: Any) -> Any:
    """The planner's answer. If it has none, the launch ends with its message and status."""
    planner = _planner()
    with suppress(BrokenPipeError):
        os.write(planner.stdin.fileno(), f"{json.dumps(request)}\n".encode())
    reply = planner.stdout.readline()
    status, answer = json.loads(reply) if reply else (1, _NO_ANSWER)
    if status:
        print(f"error: {answer}", file=sys.stderr)
        sys.exit(status)
    return answer


@cache
def _planner() -> Any:
    """In a session of its own, so that it outlasts Ctrl-C to write the report. It ends with us."""
    return subprocess.Popen(
        [Path(get_package_prefix(_PACKAGE), "lib", _PACKAGE, "neural-ctrl-planner")],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=NODE_ENVIRONMENT | dict(os.environ),
        start_new_session=True,
    )
