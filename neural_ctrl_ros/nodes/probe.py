"""Sends a simulated vehicle's odometry to nodes in real time, and notes when each answers."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rclpy import try_shutdown
from rclpy.node import Node

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.events import event_in
from neural_ctrl_ros.logs.messages import command_of
from neural_ctrl_ros.nodes.conversions import set_state, time_message
from neural_ctrl_ros.nodes.runner import start_ros
from neural_ctrl_ros.nodes.wiring import HISTORY, RELIABLE, RELIABLE_BACKLOG, Inbox, publisher
from neural_ctrl_ros.signals.log import Event
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.vehicles.vehicle import Vehicle

# Of each interval. At a fixed pace, any timer on this computer would keep in step with the probe,
# and always hit the same node.
_JITTER = 0.1
_LAST_ANSWER = 0.1  # s to wait for it


class Exchanges(NamedTuple):
    """In nanoseconds."""

    sent: list[int]  # just before each odometry was published; it is also the stamp
    answered: dict[int, int]  # when the command with that stamp was published


class Probe:
    """The node in the first namespace drives the vehicle. Any others only get its odometry."""

    def __init__(self, vehicle: Vehicle, *namespaces: str) -> None:
        start_ros([])
        self._mass, commands = vehicle.mass, topics.command_topic(vehicle.takes_attitude)
        self._nodes = [Node("probe", namespace=namespace) for namespace in namespaces]
        self._odometry = [publisher(node, topics.ODOM, RELIABLE) for node in self._nodes]
        self._answers = [Inbox(node, commands, RELIABLE_BACKLOG) for node in self._nodes]
        self._goal = publisher(self._nodes[0], topics.GOAL_POSE, RELIABLE)

    def await_subscribers(self, counts: Sequence[int], is_running: Callable[[], bool]) -> None:
        wanted = list(zip(self._odometry, counts, strict=True))
        while is_running() and any(topic.get_subscription_count() < n for topic, n in wanted):
            time.sleep(0.005)

    def listen_to_events(self) -> Callable[[], list[Event]]:
        inbox = Inbox(self._nodes[0], topics.CONTROLLER_EVENTS, HISTORY)
        return lambda: list(filter(None, map(event_in, inbox.messages())))

    def send_to(self, position: Sequence[float]) -> None:
        goal = PoseStamped()
        goal.pose.position.x, goal.pose.position.y, goal.pose.position.z = position
        self._goal.publish(goal)

    def drive(
        self, world: Simulator, each_second: Callable[[int], None] = lambda _: None
    ) -> list[Exchanges]:
        """The nodes take turns. Periods that the probe itself misses are skipped."""
        sides = [Exchanges([], {}) for _ in self._nodes]
        period, random = world.period_ns / 1e9, np.random.default_rng(0)
        turn, message, due, second = period / len(sides), Odometry(), time.monotonic(), 0
        while world.step <= world.steps:
            set_state(message, world.odometry.tolist())
            interval = turn * random.uniform(1 - _JITTER, 1 + _JITTER)
            for odometry, side in zip(self._odometry, sides, strict=True):
                due += interval
                time.sleep(max(due - time.monotonic(), 0.0))
                side.sent.append(time.time_ns())
                message.header.stamp = time_message(side.sent[-1])
                odometry.publish(message)
                time.sleep(turn / 2)  # leave the core to the node that answers
                self._collect(sides, world)
            missed = max(int((time.monotonic() - due) / period), 0)
            due += missed * period
            for _ in range(1 + missed):
                world.advance()
            if world.step * period >= second + 1:
                second += 1
                each_second(second)
        time.sleep(_LAST_ANSWER)
        self._collect(sides, world)
        return sides

    def close(self) -> None:
        for node in self._nodes:
            node.destroy_node()
        try_shutdown()

    def _collect(self, sides: list[Exchanges], world: Simulator) -> None:
        for inbox, side in zip(self._answers, sides, strict=True):
            for answer, times in inbox.take():
                stamp = answer.header.stamp.sec * 10**9 + answer.header.stamp.nanosec
                side.answered[stamp] = times["source_timestamp"]
                if side is sides[0]:
                    world.command[:] = command_of(answer, self._mass)
