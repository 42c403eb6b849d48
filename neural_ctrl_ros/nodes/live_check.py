"""Listens to a live graph for `neural-ctrl check`. It publishes nothing that moves a vehicle."""

import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy import spin_until_future_complete, try_shutdown
from rclpy.node import Node
from std_srvs.srv import Trigger

from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.checks.graph import CLOCK, Wiring, bridge_checks, check_graph
from neural_ctrl_ros.checks.odometry import Heard, needs_of
from neural_ctrl_ros.checks.signals import check_signals
from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.events import event_in
from neural_ctrl_ros.logs.messages import seconds_of, state_of
from neural_ctrl_ros.logs.passes import passes
from neural_ctrl_ros.nodes.diagnostics import ERROR
from neural_ctrl_ros.nodes.runner import start_ros
from neural_ctrl_ros.nodes.survey import CHECKER, clock_of, survey
from neural_ctrl_ros.nodes.wiring import HISTORY, SENSOR_BACKLOG, Inbox
from neural_ctrl_ros.signals.log import Event, Series
from neural_ctrl_ros.stacks.stack import OWN_CLOCK
from neural_ctrl_ros.vehicles.motion import STATE_SIZE
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_CLOCKS = [topics.Topic(name, "rosgraph_msgs/msg/Clock", "", "") for name in (CLOCK, OWN_CLOCK)]
_POLL, _HISTORY_PAUSE = 0.02, 0.1  # s


def check_live(
    namespace: str,
    vehicle: Vehicle | None,
    twist_frame: str,
    duration: float,
    patience: float,
    progress: Callable[[float], None],
) -> list[Check]:
    """Waits up to `patience` for odometry, and as long for each answer that it expects."""
    start_ros([])
    try:
        listener = Listener(namespace)
        listener.listen(duration, patience, progress)
        wiring = listener.wiring()
        needs = needs_of(listener.events(patience), vehicle, twist_frame)
        signals = check_signals(listener.heard(bool(wiring.on_sim_time)), needs)
        return [*check_graph(wiring), *signals, *listener.ask_bridge(patience)]
    finally:
        try_shutdown()


class Listener:
    def __init__(self, namespace: str) -> None:
        node = self._node = Node(
            f"{CHECKER}{os.getpid()}", namespace=namespace, start_parameter_services=False
        )
        self._namespace = node.get_namespace().rstrip("/") + "/"
        # Best effort, as the controller hears it; and a reliable reader could hold up its writer.
        self._odometry = Inbox(node, topics.ODOM, SENSOR_BACKLOG)
        self._clocks = {topic.name: Inbox(node, topic, SENSOR_BACKLOG) for topic in _CLOCKS}
        self._diagnostics = Inbox(node, topics.DIAGNOSTICS, SENSOR_BACKLOG)
        self._events = Inbox(node, topics.CONTROLLER_EVENTS, HISTORY)
        self._bridge = node.create_client(Trigger, "check")
        self._rows: list[tuple[float, ...]] = []  # arrival on the wall's clock, stamp and state
        # By clock: arrival, and simulated time.
        self._ticks: dict[str, list[tuple[float, float]]] = {name: [] for name in self._clocks}
        self._frames: set[tuple[str, str]] = set()
        self._statuses: dict[str, Any] = {}
        self._listened_until = 0.0

    def listen(self, duration: float, patience: float, progress: Callable[[float], None]) -> None:
        deadline = time.monotonic() + patience
        while not self._rows and time.monotonic() < deadline:
            self._take()
        began = time.monotonic()
        while self._rows and (passed := time.monotonic() - began) < duration:
            self._take()
            progress(passed / duration)

    def heard(self, on_sim_time: bool) -> Heard:
        table = np.array(self._rows).reshape(-1, 2 + STATE_SIZE)
        received, stamps, end = table[:, 0], table[:, 1], np.array([self._listened_until])
        if on_sim_time and (clock := self._ticks[clock_of(self._node)]):
            # /clock and the odometry that it belongs to arrive in either order.
            arrivals, ticks = np.transpose(clock)
            tick = np.median(np.diff(ticks)) if len(ticks) > 1 else 0.0
            received, end = (np.interp(times, arrivals, ticks) for times in (received, end))
            received = np.where(np.abs(received - stamps) <= tick, stamps, received)
        rows = max(passes(stamps), key=len)
        silence = float(end[0] - received[-1]) if len(stamps) else 0.0
        states = Series(stamps[rows], table[rows, 2:])
        return Heard(states, stamps, received, frozenset(self._frames), silence)

    def events(self, patience: float) -> list[Event]:
        """A writer may take seconds to hand its history to a new reader."""
        events: list[Event] = []
        deadline = time.monotonic() + patience
        while self._node.count_publishers(self._events.name) and time.monotonic() < deadline:
            time.sleep(_HISTORY_PAUSE)
            if not (messages := self._events.messages()) and events:
                break
            events += filter(None, map(event_in, messages))
        return events

    def wiring(self) -> Wiring:
        errors = {name: s.message for name, s in self._statuses.items() if s.level == ERROR}
        return survey(self._node, errors)

    def ask_bridge(self, patience: float) -> list[Check]:
        if not self._node.count_services(self._namespace + "check"):
            return []
        self._bridge.wait_for_service(patience)
        future = self._bridge.call_async(Trigger.Request())
        spin_until_future_complete(self._node, future, timeout_sec=patience)
        if not future.done():
            return [Check("bridge", False, f"it did not answer within {patience:g} s", True)]
        return bridge_checks(future.result().message)

    def _take(self) -> None:
        time.sleep(_POLL)
        self._listened_until = time.time()
        for message, times in self._odometry.take():
            header = message.header
            self._rows.append((_arrival(times), seconds_of(header.stamp), *state_of(message)))
            self._frames.add((header.frame_id, message.child_frame_id))
        for name, inbox in self._clocks.items():
            self._ticks[name] += [(_arrival(at), seconds_of(m.clock)) for m, at in inbox.take()]
        for array in self._diagnostics.messages():
            for status in array.status:
                if status.name.rpartition("/")[0] + "/" == self._namespace:
                    self._statuses[status.name] = status


def _arrival(times: dict[str, int]) -> float:
    """Some middleware does not say when a message was received."""
    return (times["received_timestamp"] or time.time_ns()) / 1e9
