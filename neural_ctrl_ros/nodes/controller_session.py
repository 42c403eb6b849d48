"""The controller node while it is active: odometry in, command out."""

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from std_msgs.msg import Float64

from neural_ctrl_ros.learning.handover import checksum_of, update_in
from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.messages import seconds_of, state_of
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.nodes.controller_outputs import Outputs
from neural_ctrl_ros.nodes.controller_references import References
from neural_ctrl_ros.nodes.conversions import stamp_message
from neural_ctrl_ros.nodes.diagnostics import ERROR, OK, WARN, Health
from neural_ctrl_ros.nodes.rally import subscribe_to_rally
from neural_ctrl_ros.nodes.wiring import (
    LATCHED,
    LEASED,
    RELIABLE,
    SENSOR,
    publisher,
    steady_timer,
    subscribe,
)
from neural_ctrl_ros.safety.faults import BLOCKED, Mode
from neural_ctrl_ros.stacks.node_settings import ControllerNodeSettings
from neural_ctrl_ros.support.errors import InputError

_WATCHDOG_PERIOD = 0.025  # s; each odometry restarts it, so at 50 Hz it never fires
_OTHER_CLOCK = 60.0  # s; a stamp older than this is not late, but on a clock of its own
_WARNING_TIME = 3.0  # s for which a passing fault shows in diagnostics
_PATIENCE = 5.0  # s without any odometry before the log says so


class Session:
    def __init__(
        self,
        node: Any,
        settings: ControllerNodeSettings,
        loop: ControlLoop,
        outputs: Outputs,
        on_events: Callable[[], None],
    ) -> None:
        self._on_events = on_events
        self._node, self._settings, self._loop, self._outputs = node, settings, loop, outputs
        self._frames = ("", "")
        self._stamp: Any = None  # of the last command
        self._heard_at = (0.0, 0.0, 0.0)  # the last usable odometry: stamp, ROS time, steady time
        self._step_times: list[float] = []
        self._warning, self._warned_at = "", -np.inf
        self._model: dict[str, Any] = {}
        self._offered: list[int] = []  # the checksums of what waits to be handed to the law
        self._complain_at = math.inf if settings.lockstep else time.monotonic() + _PATIENCE
        loop.reset()
        loop.engage(not settings.require_engage)
        loop.record("activated", "")

        self._references = References(node, loop, settings.goal_keeps_height, self.publish_events)
        self._subscriptions = [
            subscribe_to_rally(node, topics.ODOM, self._on_odometry)
            if settings.lockstep
            else subscribe(node, topics.ODOM, self._on_odometry, SENSOR),
            subscribe(node, topics.MODEL, self._on_model, LEASED),
        ]
        self._watchdog = self._horizon = None
        if settings.lockstep:
            self._subscriptions.append(subscribe(node, topics.TICK, self._on_tick, RELIABLE))
            self._horizon = publisher(node, topics.HORIZON, LATCHED)
        else:
            self._watchdog = steady_timer(node, _WATCHDOG_PERIOD, self._on_silence)
        if settings.require_engage:
            self._subscriptions.append(
                subscribe(node, topics.ENGAGED, self._on_engaged, LATCHED, self._on_bridges)
            )
        self.publish_events()

    def close(self) -> None:
        """The last thing sent is the neutral command, stamped just after the one before it."""
        last = seconds_of(self._stamp) if self._stamp else self._ros_time()
        self._loop.reset()
        # With no odometry ever, a multirotor's neutral is zero thrust, and it may be in the air.
        if self._stamp or not self._loop.vehicle.ground_clearance:
            self._outputs.command(self._loop, stamp_message(last + 1e-3))
        self._loop.record("deactivated", "")
        self.publish_events()
        self._references.close()
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)
        if self._watchdog:
            self._node.destroy_timer(self._watchdog)
        if self._horizon:
            self._node.destroy_publisher(self._horizon)

    def publish_events(self) -> None:
        self._on_events()
        for event in self._loop.events:
            if event.kind in ("odometry", "refused", "ignored", "stop"):
                self._warning, self._warned_at = event.message, time.monotonic()
            elif event.kind == "model":
                event.data["crc32"], self._offered = self._offered, []
        self._outputs.events(self._loop)

    def health(self) -> Health:
        loop, steps, self._step_times = self._loop, np.array(self._step_times) * 1e6, []
        error = loop.memory.now.error
        values = {
            "controller": loop.controller.name,
            "authority": loop.settings.authority,
            "mode": loop.mode.name.lower(),
            "cause": loop.cause if loop.mode != Mode.NORMAL else "",
            "engaged": bool(loop.memory.engaged),
            "position_error_m": float(np.linalg.norm(error[:3])),
            "heading_error_rad": float(error[3]),
            "saturated": bool(loop.memory.command.saturated),
            "steps": len(steps),
            "step_time_us": float(np.median(steps)) if len(steps) else 0.0,
            "step_time_max_us": float(steps.max(initial=0)),
            **self._model,
            **loop.learned(),
        }
        if loop.mode != Mode.NORMAL:
            level = WARN if loop.mode == Mode.FALLBACK else ERROR
            return Health(level, f"{values['mode']}: {loop.cause}", values)
        if loop.memory.contact.count:
            return Health(WARN, BLOCKED, values)
        if loop.memory.trouble or time.monotonic() - self._warned_at < _WARNING_TIME:
            return Health(WARN, self._warning, values)
        if not loop.memory.heard:
            waiting = f"waiting for {self._subscriptions[0].topic_name}"
            if time.monotonic() > self._complain_at:
                self._complain_at = math.inf
                self._node.get_logger().warning(waiting)
            return Health(WARN, waiting, values)
        return Health(OK, "driving" if loop.memory.engaged else "not engaged", values)

    def _on_odometry(self, message: Any) -> None:
        stamp = message.header.stamp
        frames = (message.header.frame_id, message.child_frame_id)
        if frames != self._frames and not self._loop.memory.heard:
            self._references.use_frame(frames[0])
        seconds, began = seconds_of(stamp), time.perf_counter()
        now = 0.0 if self._watchdog is None else self._ros_time()
        age = now - seconds if now - seconds < _OTHER_CLOCK else 0.0
        stepped = self._loop.step(seconds, state_of(message), age)
        spent = time.perf_counter() - began
        if stepped and frames != self._frames:
            self._frames = frames
            self._references.use_frame(frames[0])
            self._outputs.frames(frames[0], frames[1] or "base_link")
        self._answer(stamp, stepped)
        if stepped:
            self._step_times.append(spent)
            if self._watchdog:
                self._heard_at = (seconds, now, time.monotonic())
                self._watchdog.reset()

    def _on_tick(self, stamp: Any) -> None:
        repeated = self._stamp is not None and stamp == self._stamp
        self._answer(stamp, not repeated and self._loop.wait(seconds_of(stamp)))

    def _on_silence(self) -> None:
        stamp, ros_time, steady_time = self._heard_at
        passed = self._ros_time() - ros_time
        if not (self._node.get_clock().ros_time_is_active and ros_time > 0 and passed >= 0):
            passed = time.monotonic() - steady_time  # also if /clock went back
        now = stamp + passed
        if steady_time and now > self._loop.time + 1e-3:
            due = stamp_message(now)  # the step takes the very time that a bag will hold
            self._answer(due, self._loop.wait(seconds_of(due)))

    def _answer(self, stamp: Any, stepped: bool) -> None:
        if stepped or self._settings.lockstep:
            self._stamp = stamp
            self._outputs.command(self._loop, stamp)
        if stepped:
            self._outputs.details(self._loop, stamp)
        if self._loop.events:
            self.publish_events()

    def _on_model(self, message: Any) -> None:
        try:
            update = update_in(message, self._loop.vehicle, self._loop.controller.name)
        except InputError as error:
            self._loop.record("refused", f"model: {error}", topic="model")
            self.publish_events()
            self._release_simulator(math.inf)
            return
        self._loop.offer(update)
        if update.promoted:
            self._offered.append(checksum_of(message))
        summary = update.summary()
        self._model = {
            key: summary[key] for key in ("nominal_error", "model_error") if summary[key]
        }
        self._release_simulator(update.next_due)

    def _release_simulator(self, until: float) -> None:
        if self._horizon:
            self._horizon.publish(Float64(data=until))

    def _on_engaged(self, message: Any) -> None:
        self._loop.engage(message.data)
        self.publish_events()

    def _on_bridges(self, count: int) -> None:
        if count == 0:
            self._loop.engage(False)
            self.publish_events()

    def _ros_time(self) -> float:
        clock = self._node.get_clock()
        return clock.now().nanoseconds / 1e9 if clock.ros_time_is_active else time.time()
