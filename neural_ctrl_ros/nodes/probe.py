"""Times two nodes' answers to the same odometry, turn and turn about."""

import time
from collections.abc import Callable

from nav_msgs.msg import Odometry
from rclpy import try_shutdown
from rclpy.node import Node

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.messages import command_of
from neural_ctrl_ros.nodes.conversions import set_state, time_message
from neural_ctrl_ros.nodes.runner import start_ros
from neural_ctrl_ros.nodes.wiring import RELIABLE, RELIABLE_BACKLOG, Inbox, publisher
from neural_ctrl_ros.simulation.simulator import Simulator


class Probe:
    def __init__(self, ours: str, bare: str) -> None:
        start_ros([])
        self._nodes = [Node("probe", namespace=namespace) for namespace in (ours, bare)]
        self._odometry = [publisher(node, topics.ODOM, RELIABLE) for node in self._nodes]
        self._answers = [Inbox(node, topics.CMD_WRENCH, RELIABLE_BACKLOG) for node in self._nodes]

    def await_subscribers(self, ours: int, is_running: Callable[[], bool], bare: int = 1) -> None:
        wanted = list(zip(self._odometry, (ours, bare), strict=True))
        while is_running() and any(topic.get_subscription_count() < n for topic, n in wanted):
            time.sleep(0.005)

    def latencies(self, world: Simulator) -> tuple[list[float], list[float]]:
        """Seconds from just before an odometry is published until its answer is."""
        spent: tuple[list[float], list[float]] = ([], [])
        message, due = Odometry(), time.monotonic()
        for _ in range(world.steps):
            set_state(message, world.odometry.tolist())
            for side in (0, 1):
                for answer, times in self._answers[side].take():
                    sent = answer.header.stamp.sec * 10**9 + answer.header.stamp.nanosec
                    if sent % 1000 == 1:  # ours, and not a prediction's
                        spent[side].append((times["source_timestamp"] - sent) / 1e9)
                    if side == 0:
                        world.command[:] = command_of(answer, 0.0)
                due += world.period_ns / 2e9
                time.sleep(max(due - time.monotonic(), 0.0))
                message.header.stamp = time_message(time.time_ns() // 1000 * 1000 + 1)
                self._odometry[side].publish(message)
                time.sleep(world.period_ns / 4e9)  # leave the core to the node that answers
            world.advance()
        return spent

    def close(self) -> None:
        for node in self._nodes:
            node.destroy_node()
        try_shutdown()
