"""Nodes that pass the same messages as ours and do no work: the yardstick for speed."""

import sys
import time
from typing import Any

from geometry_msgs.msg import PoseStamped, WrenchStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from neural_ctrl_ros.nodes.runner import Finished, run_node

_STEPS = 3000
_WARM_UP = 50
_LISTENED_TO = {
    "learner": {"odom": Odometry, "cmd_wrench": WrenchStamped},
    "recorder": {
        "odom": Odometry,
        "ground_truth": Odometry,
        "cmd_wrench": WrenchStamped,
        "reference": PoseStamped,
    },
}


class BareNode(Node):
    def __init__(self, role: str, lockstep: bool) -> None:
        super().__init__(role)
        self._step, self._began, self._lockstep = 0, 0.0, lockstep
        for topic, kind in _LISTENED_TO.get(role, {}).items():
            self.create_subscription(kind, topic, lambda _: None, 100, raw=role == "recorder")
        if role == "controller":
            self._first = self.create_publisher(WrenchStamped, "cmd_wrench", 10)
            self._second = self.create_publisher(PoseStamped, "reference", 10)
            qos = 10 if lockstep else qos_profile_sensor_data
            self.create_subscription(Odometry, "odom", self._answer, qos)
        elif role == "simulator":
            self._first = self.create_publisher(Odometry, "odom", 10)
            self._second = self.create_publisher(Odometry, "ground_truth", 10)
            self._odometry = Odometry()
            self.create_subscription(WrenchStamped, "cmd_wrench", self._advance, 10)
            self._starter = self.create_timer(1.0, self._start)

    def finish(self) -> None:
        pass

    def _answer(self, odometry: Any) -> None:
        self._first.publish(WrenchStamped(header=odometry.header))
        if self._lockstep:
            self._second.publish(PoseStamped(header=odometry.header))

    def _start(self) -> None:
        if self._step:
            self.destroy_timer(self._starter)
        elif self._first.get_subscription_count() == 3:
            self._first.publish(self._odometry)

    def _advance(self, _: Any) -> None:
        self._step += 1
        if self._step == _WARM_UP:
            self._began = time.perf_counter()
        elif self._step == _WARM_UP + _STEPS:
            print(_STEPS / (time.perf_counter() - self._began))
            raise Finished
        self._first.publish(self._odometry)
        self._second.publish(self._odometry)


if __name__ == "__main__":
    run_node(lambda: BareNode(sys.argv[1], sys.argv[2] == "lockstep"))
