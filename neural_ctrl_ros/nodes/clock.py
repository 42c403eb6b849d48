"""Simulated time, as the node that makes it publishes it."""

import threading
from typing import Any

from rosgraph_msgs.msg import Clock

from neural_ctrl_ros.nodes.wiring import steady_timer
from neural_ctrl_ros.stacks.stack import SHARED_CLOCK

_CLOCK = "/clock"


class ClockOutput:
    """A stack remaps /clock into its namespace. The real one, which RViz and the like follow, is
    then served too, while nothing else publishes it.
    """

    def __init__(self, node: Any) -> None:
        self._node = node
        self._own = node.create_publisher(Clock, _CLOCK, 1)
        self._shared: Any = None
        self._lock = threading.Lock()  # `publish` may be called from any thread
        if self._own.topic_name != _CLOCK == node.resolve_topic_name(SHARED_CLOCK):
            steady_timer(node, 2.0, self._look_for_others)  # long enough to discover them

    def publish(self, now: Any) -> None:
        message = Clock(clock=now)
        self._own.publish(message)
        with self._lock:
            if self._shared and self._shared.get_subscription_count():
                self._shared.publish(message)

    def _look_for_others(self) -> None:
        others = self._node.count_publishers(_CLOCK) - bool(self._shared)
        if self._shared and others > 0:
            with self._lock:
                self._node.destroy_publisher(self._shared)
                self._shared = None
        elif not self._shared and not others:
            self._shared = self._node.create_publisher(Clock, SHARED_CLOCK, 1)
