"""The `recorder` node: writes this namespace's topics to a rosbag2 MCAP bag."""

import math
import struct
import time
from pathlib import Path
from typing import Any

from rclpy.node import Node
from std_msgs.msg import Float64

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.bag_writer import BagWriter, folder_after_crashes
from neural_ctrl_ros.nodes.diagnostics import ERROR, OK, Diagnostics, Health
from neural_ctrl_ros.nodes.parameters import NODE_OPTIONS, Parameters
from neural_ctrl_ros.nodes.runner import run_node
from neural_ctrl_ros.nodes.wiring import (
    HISTORY,
    LEASED,
    RELIABLE_BACKLOG,
    SENSOR_BACKLOG,
    Inbox,
    publisher,
    steady_timer,
)
from neural_ctrl_ros.stacks.node_settings import RecorderSettings
from neural_ctrl_ros.support.errors import RunError

_PERIOD = 0.2  # s between writes; a kill loses no more than this
_LINGER = 2.0  # s at most, at the end, for the other nodes' last messages
_CLOCKS = (topics.ODOM, topics.GROUND_TRUTH)  # their stamps date all messages on simulated time


class RecorderNode(Node):
    def __init__(self) -> None:
        super().__init__("recorder", **NODE_OPTIONS)
        settings = Parameters(self).read(RecorderSettings())
        self._bag = BagWriter(folder_after_crashes(Path(settings.bag).expanduser()))
        self._on_simulated_time = self.get_parameter("use_sim_time").value
        self._stamp_ns = self._count = 0
        self._failure = ""
        self._progress = settings.lockstep and publisher(self, topics.RECORDED, LEASED)
        self._inboxes = {
            topic: Inbox(self, topic, _qos(topic, settings.lockstep), raw=True)
            for topic in topics.TOPICS
            if topic.recorded
        }
        for topic, inbox in self._inboxes.items():
            self._bag.add_topic(inbox.name, topic.type, topic.latched)
        steady_timer(self, _PERIOD, self._on_period)
        Diagnostics(self, "", self._health)

    def finish(self) -> None:
        deadline = time.monotonic() + _LINGER
        while True:
            time.sleep(2 * _PERIOD)
            if not self._write() or time.monotonic() > deadline:
                break
        if self._failure:
            raise RunError(self._failure)
        self._bag.close()

    def _on_period(self) -> None:
        self._write()
        if self._progress:
            self._progress.publish(
                Float64(data=math.inf if self._failure else self._stamp_ns / 1e9)
            )

    def _write(self) -> int:
        batch = [
            (info["received_timestamp"], topic, inbox.name, data)
            for topic, inbox in self._inboxes.items()
            for data, info in inbox.take()
        ]
        if self._failure:
            return 0
        try:
            for received, topic, name, data in sorted(batch, key=lambda item: item[0]):
                if topic in _CLOCKS:
                    seconds, nanoseconds = struct.unpack_from("<iI", data, 4)
                    self._stamp_ns = max(seconds, 0) * 1_000_000_000 + nanoseconds
                self._bag.write(name, self._stamp_ns if self._on_simulated_time else received, data)
            self._bag.flush()
        except OSError as error:
            self._failure = f"{self._bag.folder}: recording stopped: {error.strerror}"
            self.get_logger().error(self._failure)
        self._count += len(batch)
        return len(batch)

    def _health(self) -> Health:
        values = {"bag": self._bag.folder, "messages": self._count}
        return Health(ERROR if self._failure else OK, self._failure or "recording", values)


def _qos(topic: topics.Topic, lockstep: bool) -> Any:
    """Best effort hears every publisher, so it is used for all that others may send."""
    ours = topic.publisher == "controller" or topic is topics.GROUND_TRUTH
    if topic.latched or (lockstep and (ours or topic is topics.ODOM)):
        return HISTORY
    reliable = ours or topic in (topics.TRAJECTORY, topics.GOAL_POSE)
    return RELIABLE_BACKLOG if reliable else SENSOR_BACKLOG


def main() -> None:
    run_node(RecorderNode)


if __name__ == "__main__":
    main()
