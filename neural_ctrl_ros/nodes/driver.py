"""Stands where a vehicle's driver would, for a controller on simulated time that we move."""

from collections.abc import Sequence
from typing import Any

from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.nodes.conversions import set_state, stamp_message, time_message
from neural_ctrl_ros.nodes.peer import Peer
from neural_ctrl_ros.nodes.wiring import SENSOR, message_class

PERIOD_NS = 20_000_000


class ScriptedDriver:
    """The stamps run ahead of the clock, so that no load can make odometry late or overdue."""

    def __init__(self, peer: Peer, takes_attitude: bool = False, qos: Any = SENSOR) -> None:
        topic = topics.command_topic(takes_attitude)
        self.peer, self.time_ns = peer, 100 * 10**9
        self.commands = peer.listen(message_class(topic), topic.name)
        self._odometry = peer.node.create_publisher(Odometry, topics.ODOM.name, qos)
        self._clock = peer.node.create_publisher(Clock, "/clock", 10)

    def await_active(self) -> None:
        self.peer.until(self._odometry.get_subscription_count)

    def set_clock(self, seconds: float) -> Any:
        """Returns the controller's status, once it has that time."""
        clock = Clock(clock=stamp_message(seconds))
        return self.peer.status(
            "controller", stamp=clock.clock, meanwhile=lambda: self._clock.publish(clock)
        )

    def message(self, state: Sequence[float] | Array) -> Any:
        message = Odometry(child_frame_id="base_link")
        message.header.frame_id, message.header.stamp = "odom", time_message(self.time_ns)
        set_state(message, [float(value) for value in state])
        return message

    def send(self, state: Sequence[float] | Array) -> None:
        """The same stamp as last time, and no waiting for an answer."""
        self._odometry.publish(self.message(state))

    def ask(self, state: Sequence[float] | Array) -> Any:
        """The command that answers `state`, one period on."""
        self.time_ns += PERIOD_NS
        stamp, seen = time_message(self.time_ns), len(self.commands)
        return self.peer.until(
            lambda: [each for each in self.commands[seen:] if each.header.stamp == stamp],
            meanwhile=lambda: self.send(state),
        )[0]
