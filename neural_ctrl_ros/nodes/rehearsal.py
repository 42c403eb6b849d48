"""The `rehearsal` node: a simulated vehicle and autopilot in real time, and its operator."""

import time
from importlib import import_module
from typing import Any

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from std_srvs.srv import SetBool, Trigger

from neural_ctrl_ros.bridges.rehearsal import NAVIGATION_PERIOD, Rehearsal, RehearsalSettings
from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.events import event_in
from neural_ctrl_ros.nodes.conversions import set_state
from neural_ctrl_ros.nodes.parameters import NODE_OPTIONS, Parameters
from neural_ctrl_ros.nodes.runner import Finished, run_node
from neural_ctrl_ros.nodes.wiring import HISTORY, SENSOR, publisher, steady_timer, subscribe
from neural_ctrl_ros.nodes.worker import Worker
from neural_ctrl_ros.signals.log import Event
from neural_ctrl_ros.support.errors import RunError

_BACKLOG = 0.25  # s; time lost beyond this is not made up for
_PATIENCE = 400.0  # s for one request to succeed; the first start compiles
_BAD_ENDINGS = ("disengaged", "deactivated", "hold", "land", "stop", "refused")


class RehearsalNode(Node):
    def __init__(self) -> None:
        super().__init__("rehearsal", **NODE_OPTIONS)
        settings = Parameters(self).read(RehearsalSettings())
        module = import_module(f"neural_ctrl_ros.bridges.{settings.autopilot}.rehearsal")
        self._rehearsal: Rehearsal = module.rehearse(settings)
        self._pose = publisher(self, topics.MOCAP_POSE, SENSOR)
        self._odometry = publisher(self, topics.EXTERNAL_ODOM, SENSOR)
        self._began, self._navigation_due = time.monotonic() - self._rehearsal.time, 0.0
        if settings.scripted:
            _Operator(self, self._rehearsal.script)
        self._worker = Worker(self, self._turn)

    def finish(self) -> None:
        self._worker.stop()
        self._rehearsal.close()

    def _turn(self) -> None:
        rehearsal = self._rehearsal
        early = self._began + rehearsal.time - time.monotonic()
        self._began += max(-early - _BACKLOG, 0.0)
        time.sleep(max(early, 0.0))
        rehearsal.advance()
        if rehearsal.time + 1e-9 >= self._navigation_due:
            self._navigation_due = rehearsal.time + NAVIGATION_PERIOD
            if seen := rehearsal.navigation():
                self._publish_navigation(list(map(float, seen)))

    def _publish_navigation(self, seen: list[float]) -> None:
        message = Odometry(child_frame_id="base_link")
        message.header.frame_id, message.header.stamp = "odom", self.get_clock().now().to_msg()
        set_state(message, seen + [0.0] * (13 - len(seen)))
        if len(seen) == 7:
            self._pose.publish(PoseStamped(header=message.header, pose=message.pose.pose))
        else:
            self._odometry.publish(message)


class _Operator:
    """Works through a `Rehearsal.script`, and then ends the node."""

    def __init__(self, node: Any, script: tuple[str, ...]) -> None:
        self._node, self._script = node, list(script)
        self._clients = {
            name: node.create_client(
                *((SetBool, "engage") if "engage" in name else (Trigger, name))
            )
            for name in set(script) - {"finished"}
        }
        self._answer: Any = None
        self._refusal, self._since = "its service is not there", time.monotonic()
        self._ending: Event | None = None
        self._was_engaged = False  # the controller starts by saying that it is not
        subscribe(node, topics.CONTROLLER_EVENTS, self._on_event, HISTORY)
        steady_timer(node, 0.25, self._on_period)

    def _on_event(self, message: Any) -> None:
        if not (event := event_in(message)):
            return
        if event.kind == "engaged":
            self._ending, self._was_engaged = None, True
        elif self._was_engaged and event.kind in ("finished", *_BAD_ENDINGS):
            self._ending = self._ending or event

    def _on_period(self) -> None:
        if not self._script:
            raise Finished
        step, ending = self._script[0], self._ending
        if ending and ending.kind != "finished" and "finished" in self._script:
            raise RunError(f"the rehearsal was cut short: {ending.kind} {ending.message}".strip())
        if step == "finished":
            if ending:
                self._next()
        elif time.monotonic() - self._since > _PATIENCE:
            raise RunError(f"the rehearsal cannot go on: {step}: {self._refusal}")
        elif self._answer is None:
            if (client := self._clients[step]).service_is_ready():
                fields = {"data": step == "engage"} if "engage" in step else {}
                self._answer = client.call_async(client.srv_type.Request(**fields))
        elif self._answer.done():
            response, self._answer = self._answer.result(), None
            if response.success:
                self._node.get_logger().info(f"{step}: {response.message}")
                self._next()
            else:
                self._refusal = response.message
                self._node.get_logger().info(
                    f"waiting to {step}: {response.message}", throttle_duration_sec=5
                )

    def _next(self) -> None:
        del self._script[0]
        self._since = time.monotonic()


def main() -> None:
    run_node(RehearsalNode)


if __name__ == "__main__":
    main()
