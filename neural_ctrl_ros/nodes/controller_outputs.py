"""Everything that the controller node publishes."""

import json
import math
import time
from typing import Any

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Float64MultiArray, String

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.nodes.conversions import set_attitude_thrust, set_pose, set_wrench
from neural_ctrl_ros.nodes.wiring import HISTORY, RELIABLE, deliver, message_class, publisher
from neural_ctrl_ros.signals.log import INTERVENTIONS, Event
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_WARNINGS = ("odometry", "refused", "ignored", "position_lost")
# Any of these may come at every step.
_UNLOGGED = ("nudge", "goal", "model", "finished", "recovered", "reminder")
_THROTTLED = (*INTERVENTIONS, *_WARNINGS, "trajectory", "brake", "started")
_LOG_INTERVAL = 1.0  # s
_REMINDER_INTERVAL = HISTORY.depth // 2  # events; a late reader gets no more than that depth


class CommandOutput:
    """A wrench, or attitude and thrust: whichever the vehicle takes."""

    def __init__(self, node: Any, vehicle: Vehicle, qos: Any, shadow: bool = False) -> None:
        topic = topics.command_topic(vehicle.takes_attitude, shadow)
        self.publisher, self.message = publisher(node, topic, qos), message_class(topic)()
        self._mass = vehicle.mass if vehicle.takes_attitude else None

    def send(self, stamp: Any, values: Array) -> None:
        self.message.header.stamp = stamp
        if self._mass is None:
            set_wrench(self.message, values.tolist())
        else:
            set_attitude_thrust(self.message, values.tolist(), self._mass)
        self.publisher.publish(self.message)


class Outputs:
    def __init__(self, node: Any, vehicle: Vehicle, lockstep: bool) -> None:
        qos = HISTORY if lockstep else RELIABLE
        self._logger = node.get_logger()
        self._command = CommandOutput(node, vehicle, qos)
        self._shadow = CommandOutput(node, vehicle, qos, shadow=True)
        self._thrusters = publisher(node, topics.CMD_THRUSTERS, RELIABLE)
        self._reference = publisher(node, topics.REFERENCE, qos)
        self._law_state = publisher(node, topics.LAW_STATE, qos)
        self._events = publisher(node, topics.CONTROLLER_EVENTS, HISTORY)
        self._pose = PoseStamped()
        self._second = self._event_count = 0
        self._logged_at: dict[tuple[Any, ...], float] = {}
        self._attitude, self._always = vehicle.takes_attitude, lockstep
        self.frames("odom", "base_link")

    def frames(self, world: str, body: str) -> None:
        self._pose.header.frame_id = world
        for output in (self._command, self._shadow):
            output.message.header.frame_id = world if self._attitude else body

    def command(self, loop: ControlLoop, stamp: Any) -> None:
        self._command.send(stamp, loop.command)
        if self._thrusters.get_subscription_count():
            self._thrusters.publish(Float64MultiArray(data=loop.thrusts.tolist()))

    def details(self, loop: ControlLoop, stamp: Any) -> None:
        """What explains a step's command. Nothing waits for these."""
        if self._always or self._reference.get_subscription_count():
            self._pose.header.stamp = stamp
            set_pose(self._pose.pose.position, self._pose.pose.orientation, loop.target.tolist())
            self._reference.publish(self._pose)
        if loop.settings.authority != "full":
            self._shadow.send(stamp, loop.shadow)
        if stamp.sec != self._second:
            self._second = stamp.sec
            if values := {k: v for k, v in loop.learned().items() if math.isfinite(v)}:
                state = json.dumps({"time": loop.time, "values": values}, default=float)
                self._law_state.publish(String(data=state))

    def events(self, loop: ControlLoop) -> None:
        while loop.events:
            event = loop.events.popleft()
            self._events.publish(String(data=event.to_json()))
            self._log(event)
            self._event_count += 1
            if self._event_count % _REMINDER_INTERVAL == 0:
                loop.record_configuration("reminder")

    def deliver(self) -> None:
        deliver(self._command.publisher, self._thrusters, self._reference, self._events)

    def _log(self, event: Event) -> None:
        if event.kind in _THROTTLED:
            cause = (event.kind, event.data.get("fault"), event.data.get("topic"))
            if time.monotonic() < self._logged_at.get(cause, -math.inf) + _LOG_INTERVAL:
                return
            self._logged_at[cause] = time.monotonic()
        text = f"{event.kind}: {event.message}" if event.message else event.kind
        if event.kind in INTERVENTIONS:
            self._logger.error(text)
        elif event.kind in _WARNINGS:
            self._logger.warning(text)
        elif event.kind not in _UNLOGGED:
            self._logger.info(text)
