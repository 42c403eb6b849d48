"""The `player` node: a log's odometry and references, each sent once the last is answered.

The recorded commands go out only as what was applied, for the imaginary world.
"""

import math
import time
from collections import deque
from typing import Any

import numpy as np
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from std_msgs.msg import Bool

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.events import event_in
from neural_ctrl_ros.logs.inputs.reading import read_script
from neural_ctrl_ros.logs.inputs.script import Cue, check_apart
from neural_ctrl_ros.logs.inputs.settings import PlayerSettings
from neural_ctrl_ros.logs.options import LogOptions
from neural_ctrl_ros.nodes.clock import ClockOutput
from neural_ctrl_ros.nodes.conversions import (
    set_attitude_thrust,
    set_state,
    set_wrench,
    stamp_message,
    trajectory_message,
)
from neural_ctrl_ros.nodes.diagnostics import OK, Diagnostics, Health
from neural_ctrl_ros.nodes.parameters import NODE_OPTIONS, Parameters
from neural_ctrl_ros.nodes.runner import Finished, run_node
from neural_ctrl_ros.nodes.simulator_peers import Peers
from neural_ctrl_ros.nodes.wiring import (
    HISTORY,
    LATCHED,
    RELIABLE,
    deliver,
    message_class,
    publisher,
    steady_timer,
    subscribe,
)

_POLL = 0.005  # s
_PATIENCE = 2.0  # s for an answer; then a step is sent again, and a reference taken as heard
_ABSENCE = 30.0  # s after which an imaginary world that is not in the graph counts as dead
_LONGEST_PAUSE = 1.0  # s of a gap in the log that is waited out
_FRAME = "odom"
_TAKEN = ("trajectory", "goal", "refused")  # the events that answer a trajectory


class PlayerNode(Node):
    def __init__(self) -> None:
        super().__init__("player", **NODE_OPTIONS)
        self._settings = settings = Parameters(self).read(PlayerSettings())
        check_apart(self.get_namespace())
        self._script = script = read_script(settings.bag, LogOptions(vehicle=settings.vehicle))
        for hole in script.holes[:1]:
            self.get_logger().warning(f"the log lacks {script.described(hole)}")
        steps = np.clip(np.diff(script.times, prepend=script.times[0]), 0, _LONGEST_PAUSE)
        self._elapsed = np.cumsum(steps)
        self._end = int(np.searchsorted(self._elapsed, settings.duration or math.inf, "right"))
        self._cues, self._row = deque(script.cues), 0
        self._created = time.monotonic()
        self._due = self._sent_at = 0.0  # on the steady clock
        self._stamp: Any = None  # of a step that is not answered yet
        self._awaited: tuple[str, ...] = ()  # the kinds of event that would answer a cue
        self._engaged = False
        self._message = Odometry(child_frame_id="base_link")
        self._message.header.frame_id = _FRAME

        by_attitude = script.vehicle.takes_attitude
        applied = topics.APPLIED_ATTITUDE_THRUST if by_attitude else topics.APPLIED_WRENCH
        self._applied, self._command = publisher(self, applied, RELIABLE), message_class(applied)()
        self._odometry = publisher(self, topics.ODOM, HISTORY)
        self._tick = publisher(self, topics.TICK, RELIABLE)
        self._trajectory = publisher(self, topics.TRAJECTORY, RELIABLE)
        self._nudges = publisher(self, topics.CMD_VEL, RELIABLE)
        self._engagement = publisher(self, topics.ENGAGED, LATCHED)
        self._clock_output = ClockOutput(self)
        subscribe(self, topics.command_topic(by_attitude), self._on_command, RELIABLE)
        subscribe(self, topics.CONTROLLER_EVENTS, self._on_event, HISTORY)
        self._peers = Peers(self, settings.wait_for, False, lambda: None)
        steady_timer(self, _POLL, self._proceed)
        Diagnostics(self, script.vehicle.name, self._health)

    def finish(self) -> None:
        deliver(self._odometry)

    def _on_command(self, message: Any) -> None:
        if message.header.stamp == self._stamp:
            self._stamp, self._row = None, self._row + 1
            self._proceed()

    def _on_event(self, message: Any) -> None:
        if (event := event_in(message)) and event.kind in self._awaited:
            self._awaited = ()

    def _proceed(self) -> None:
        now = time.monotonic()
        if not self._due:
            self._due = now if self._all_listen() else 0.0
        elif self._row >= self._end:
            raise Finished
        elif self._stamp or self._awaited:
            if now - self._sent_at > _PATIENCE:
                self._awaited = ()
                self._send_step() if self._stamp else None
        elif now >= self._due:
            while self._cues and self._cues[0].row <= self._row and not self._awaited:
                self._send_cue(self._next_cue())
            if not self._awaited:
                self._pace(now)
                self._send_step()

    def _all_listen(self) -> bool:
        listeners = self.get_subscriptions_info_by_topic(self._applied.topic_name)
        learner_is_late = "imaginary_world" in self._settings.wait_for and not any(
            listener.node_name == "imaginary_world" for listener in listeners
        )
        alive = self.count_publishers(self.resolve_topic_name(topics.MODEL.name))
        if learner_is_late and (alive or time.monotonic() - self._created < _ABSENCE):
            return False
        heard = all(each.get_subscription_count() for each in (self._tick, self._engagement))
        return self._peers.are_ready() and heard

    def _next_cue(self) -> Cue:
        """Of several engagements before one step, only the last is played."""
        cue = self._cues.popleft()
        for later in self._cues if cue.kind == "engage" else ():
            if later.row > cue.row:
                break
            if later.kind == "engage":
                return Cue(cue.row, "")
        return cue

    def _send_cue(self, cue: Cue) -> None:
        self._sent_at = time.monotonic()
        if cue.kind == "engage" and cue.value != self._engaged:
            self._engaged, self._awaited = cue.value, ("engaged" if cue.value else "disengaged",)
            self._engagement.publish(Bool(data=cue.value))
        elif cue.kind == "follow":
            message = trajectory_message(cue.value[0])
            message.header.stamp, self._awaited = stamp_message(cue.value[1]), _TAKEN
            self._trajectory.publish(message)
        elif cue.kind == "brake":
            self._awaited = ("brake",)
            self._trajectory.publish(trajectory_message(None))
        elif cue.kind == "nudge":
            nudge = TwistStamped()
            nudge.header.frame_id, linear = _FRAME, nudge.twist.linear
            linear.x, linear.y, linear.z, nudge.twist.angular.z = cue.value
            self._nudges.publish(nudge)

    def _pace(self, now: float) -> None:
        """Time that was lost in waiting is not made up for."""
        row, rate = self._row, self._settings.rate
        step = self._elapsed[min(row + 1, self._end - 1)] - self._elapsed[row]
        self._due = max(self._due, now - 10 * _POLL) + (step / rate if rate else 0.0)

    def _send_step(self) -> None:
        script, row, self._sent_at = self._script, self._row, time.monotonic()
        self._stamp = stamp = stamp_message(float(script.times[row]))
        self._clock_output.publish(stamp)
        if script.measured[row]:
            self._message.header.stamp = stamp
            set_state(self._message, script.states[row].tolist())
            self._odometry.publish(self._message)
        else:
            self._tick.publish(stamp)
        if acted := script.log.applied or script.log.commands:
            values = acted.held_at(script.times[row : row + 1])[0].tolist()
            self._command.header.stamp = stamp
            if script.vehicle.takes_attitude:
                set_attitude_thrust(self._command, values, script.vehicle.mass)
            else:
                set_wrench(self._command, values)
            self._applied.publish(self._command)

    def _health(self) -> Health:
        played, whole = self._elapsed[[min(self._row, self._end - 1), self._end - 1]].tolist()
        doing = "playing" if self._due else "waiting for the other nodes"
        return Health(OK, doing, {"time_s": played, "duration_s": whole})


def main() -> None:
    run_node(PlayerNode)


if __name__ == "__main__":
    main()
