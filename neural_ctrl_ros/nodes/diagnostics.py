"""A node's line on /diagnostics (REP 107)."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from neural_ctrl_ros.logs.topics import DIAGNOSTICS
from neural_ctrl_ros.nodes.wiring import RELIABLE, publisher, steady_timer

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


class Health(NamedTuple):
    level: bytes
    message: str
    values: Mapping[str, Any]


def values_of(status: Any) -> dict[str, str]:
    return {item.key: item.value for item in status.values}


class Diagnostics:
    def __init__(self, node: Any, hardware: str, health: Callable[[], Health]) -> None:
        self._node, self._hardware, self._health = node, hardware, health
        self._publisher = publisher(node, DIAGNOSTICS, RELIABLE)
        steady_timer(node, 1.0, self.publish)

    def publish(self) -> None:
        level, message, values = self._health()
        status = DiagnosticStatus(
            level=level,
            name=self._node.get_fully_qualified_name(),
            message=message,
            hardware_id=self._hardware,
            values=[
                KeyValue(key=key, value=f"{value:.6g}" if isinstance(value, float) else str(value))
                for key, value in values.items()
            ],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(array)
