"""How far a simulator has come, read from its diagnostics."""

from typing import Any

from rclpy import try_shutdown
from rclpy.node import Node

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.nodes.diagnostics import values_of
from neural_ctrl_ros.nodes.runner import start_ros
from neural_ctrl_ros.nodes.wiring import SENSOR_BACKLOG, Inbox


class ProgressWatch:
    def __init__(self, namespace: str, name: str) -> None:
        start_ros([])
        self._node = Node("progress", namespace=namespace, start_parameter_services=False)
        self._simulator = self._node.resolve_topic_name(name)
        self._diagnostics = Inbox(self._node, topics.DIAGNOSTICS, SENSOR_BACKLOG)

    def news(self) -> tuple[str, float, float] | None:
        return progress_in(self._diagnostics.messages(), self._simulator)

    def close(self) -> None:
        self._node.destroy_node()
        try_shutdown()


def progress_in(diagnostics: list[Any], simulator: str) -> tuple[str, float, float] | None:
    """What the simulator is doing, its time and its duration, if it has said so."""
    for status in reversed([status for array in diagnostics for status in array.status]):
        values = values_of(status)
        if status.name == simulator and "duration_s" in values:
            return status.message, float(values["time_s"]), float(values["duration_s"])
    return None
