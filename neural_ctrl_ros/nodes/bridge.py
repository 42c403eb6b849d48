"""The node around any `Bridge`. The link and the watchdog run on a thread beside the executor."""

import json
import select
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from statistics import median
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from std_srvs.srv import SetBool, Trigger

from neural_ctrl_ros.bridges.bridge import Bridge, State
from neural_ctrl_ros.bridges.check import Check, blocking, require
from neural_ctrl_ros.bridges.jobs import Job, Refusal, Steps
from neural_ctrl_ros.bridges.settings import BridgeSettings
from neural_ctrl_ros.checks.graph import check_graph
from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.messages import command_of, seconds_of, state_of
from neural_ctrl_ros.nodes.bridge_outputs import BridgeOutputs
from neural_ctrl_ros.nodes.diagnostics import ERROR, OK, WARN, Diagnostics, Health
from neural_ctrl_ros.nodes.parameters import NODE_OPTIONS, Parameters
from neural_ctrl_ros.nodes.survey import survey
from neural_ctrl_ros.nodes.wiring import NEWEST, SENSOR, steady_timer, subscribe, take
from neural_ctrl_ros.nodes.worker import Worker
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

_PERIOD = 0.01  # s; the longest wait for input
_HAND_BACK = 12.0  # s at most, at the end: time for a landing, and less than a stack's patience
_RIVAL_PERIOD, _READINESS_PERIOD = 0.25, 3.0  # s


class BridgeNode(Node):
    """`make_bridge` is given the vehicle, the settings and the clock."""

    def __init__(
        self, name: str, defaults: BridgeSettings, make_bridge: Callable[..., Bridge]
    ) -> None:
        super().__init__(name, **NODE_OPTIONS)
        settings = Parameters(self).read(defaults)
        vehicle = load_vehicle(settings.vehicle)
        self._bridge = bridge = make_bridge(vehicle, settings, time.monotonic)
        self._lock = threading.Lock()
        self._waiting: list[tuple[Job, Any]] = []
        # From a packet's arrival to `odom`, and from a command's publication to its packet.
        self._delays = {name: deque([0.0], 200) for name in ("state_delay_ms", "command_delay_ms")}
        self._outputs = BridgeOutputs(self, vehicle)

        commands = topics.command_topic(vehicle.takes_attitude)
        subscribe(self, commands, self._on_command, NEWEST)
        self._navigation = None
        if settings.external != "none":
            source = topics.MOCAP_POSE if settings.external == "pose" else topics.EXTERNAL_ODOM
            self._navigation = subscribe(self, source, self._on_navigation, SENSOR)
        self._exclusive = [self.resolve_topic_name(t.name) for t in (topics.ODOM, commands)]
        steady_timer(self, _RIVAL_PERIOD, self._watch_rivals)
        self._obstacle = ""  # the check that was last logged as failing
        steady_timer(self, _READINESS_PERIOD, self._log_readiness)
        group = ReentrantCallbackGroup()  # a request that waits must not hold up a disengagement
        self.create_service(SetBool, "engage", self._on_engage, callback_group=group)
        self.create_service(Trigger, "check", self._on_check)
        for service, steps in bridge.requests().items():
            self.create_service(
                Trigger, service, self._server(service, steps), callback_group=group
            )
        Diagnostics(self, vehicle.name, self._health)
        # rclpy's first log line walks every module, which must not happen in the watchdog's thread.
        self.get_logger().info(f"talking to {vehicle.name} on {settings.connection}")
        self._worker = Worker(self, self._turn)

    def finish(self) -> None:
        """The executor has stopped, so this thread does all that is still needed."""
        self._worker.stop()
        bridge, deadline = self._bridge, time.monotonic() + _HAND_BACK
        self._waiting.clear()
        self._take_navigation()
        bridge.end()
        self._turn()
        while not bridge.is_settled() and time.monotonic() < deadline:
            self._take_navigation()
            self._turn()
        bridge.close()
        self._outputs.deliver()

    def _turn(self) -> None:
        bridge = self._bridge
        with self._lock:
            descriptor = bridge.port.fileno()
        with suppress(OSError):  # the other thread may have found it broken, and closed it
            select.select([] if descriptor is None else [descriptor], [], [], _PERIOD)
        woken = time.monotonic()
        with self._lock:
            try:
                bridge.poll()
            except Exception:
                bridge.stop("the bridge has failed")  # now, for commands would go on unwatched
                raise
            outputs = list(bridge.outputs)
            bridge.outputs.clear()
            finished = [item for item in self._waiting if item[0].done]
            self._waiting = [item for item in self._waiting if not item[0].done]
        for output in outputs:
            self._outputs.publish(output)
            if isinstance(output, State):
                self._delays["state_delay_ms"].append((time.monotonic() - woken) * 1e3)
        for _, future in finished:
            future.set_result(None)
            self.executor.wake()

    def _on_command(self, message: Any, info: dict[str, int]) -> None:
        stamp = seconds_of(message.header.stamp) - self._outputs.clock_offset()
        with self._lock:
            self._bridge.command(stamp, command_of(message, self._bridge.vehicle.mass))
        self._delays["command_delay_ms"].append((time.time_ns() - info["source_timestamp"]) / 1e6)

    def _take_navigation(self) -> None:
        for message, _ in take(self._navigation) if self._navigation else ():
            self._on_navigation(message)

    def _on_navigation(self, message: Any) -> None:
        if hasattr(message, "twist"):
            seen = state_of(message)
        else:
            p, q = message.pose.position, message.pose.orientation
            seen = (p.x, p.y, p.z, q.w, q.x, q.y, q.z)
        seconds = seconds_of(message.header.stamp)
        stamp = seconds - self._outputs.clock_offset() if seconds else time.monotonic()
        with self._lock:
            self._bridge.navigate(stamp, seen)

    def _watch_rivals(self) -> None:
        for name in self._exclusive if self._bridge.engaged else ():
            if self.count_publishers(name) > 1:
                with self._lock:
                    if self._bridge.engaged:
                        self._bridge.trip(f"{name} has a second publisher")

    def _log_readiness(self) -> None:
        with self._lock:
            failed = [] if self._bridge.engaged else blocking(self._bridge.checks())
        before, self._obstacle = self._obstacle, failed[0].check if failed else ""
        if failed and self._obstacle != before:
            self.get_logger().warning(_not_ready(failed[0]))
        elif before and not failed:
            self.get_logger().info("ready")

    async def _on_engage(self, request: Any, response: Any) -> Any:
        start = partial(self._bridge.engage, request.data)
        return await self._answer(start, response, request.data)

    def _server(self, name: str, steps: Callable[[], Steps[str]]) -> Any:
        async def serve(request: Any, response: Any) -> Any:
            return await self._answer(lambda: self._bridge.start(steps()), response, name != "land")

        return serve

    async def _answer(self, start: Callable[[], Job], response: Any, moves: bool) -> Any:
        """What sets the vehicle moving needs a sound graph. What stops it needs nothing."""
        try:
            require(check_graph(survey(self)) if moves else ())
        except Refusal as refusal:
            response.message = str(refusal)
            return response
        future = Future(executor=self.executor)
        with self._lock:
            job = start()
            self._waiting.append((job, future))
        await future
        response.success, response.message = job.ok, job.message
        return response

    def _on_check(self, request: Any, response: Any) -> Any:
        with self._lock:
            rows = self._bridge.checks()
        response.success = not blocking(rows)
        response.message = json.dumps([row._asdict() for row in rows])
        return response

    def _health(self) -> Health:
        with self._lock:
            bridge = self._bridge
            failed = blocking(bridge.checks())
            values = {
                "engaged": bridge.engaged,
                "fault": bridge.fault,
                "state_age_s": time.monotonic() - bridge.state_at,
                "rejected_commands": bridge.rejected,
                **{name: median(delays.copy()) for name, delays in self._delays.items()},
                **bridge.details(),
            }
        if bridge.engaged:
            return Health(WARN if bridge.rejection else OK, bridge.rejection or "engaged", values)
        if bridge.fault:
            return Health(ERROR, f"disengaged: {bridge.fault}", values)
        if failed:
            return Health(WARN, _not_ready(failed[0]), values)
        return Health(OK, "ready to engage", values)


def _not_ready(failed: Check) -> str:
    return f"not ready: {failed.check}: {failed.detail}"
