"""What the simulator waits for besides the command, so that a run repeats exactly."""

import math
import time
from collections.abc import Callable
from typing import Any

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.events import event_in
from neural_ctrl_ros.nodes.wiring import HISTORY, LEASED, subscribe
from neural_ctrl_ros.support.errors import RunError, unknown

_PEERS = ("controller", "trajectory", "imaginary_world", "recorder")
_ABSENCE = 30.0  # s after which a node that is not in the graph counts as dead
_UNRECORDED = HISTORY.depth // 2  # steps; the recorder's queues hold no more than that depth


class Peers:
    def __init__(self, node: Any, names: str, lockstep: bool, on_news: Callable[[], None]) -> None:
        expected = set(names.replace(",", " ").split())
        for name in expected - set(_PEERS):
            raise unknown("node in wait_for", name, _PEERS)
        self._node, self._on_news, self._created = node, on_news, time.monotonic()
        self._recorder = "recorder" in expected
        self._active = "controller" not in expected
        self._has_path = "trajectory" not in expected
        self._horizon = 0.0 if lockstep and "imaginary_world" in expected else math.inf
        self._recorded = 0.0 if lockstep and self._recorder else math.inf
        self._learner_seen = False
        self._active_since = self._created
        self.missing = ""
        watched = "controller" in expected and not lockstep
        self._lifecycle = watched and node.create_client(ChangeState, "controller/change_state")
        subscribe(node, topics.CONTROLLER_EVENTS, self._on_event, HISTORY)
        if self._horizon == 0:
            subscribe(node, topics.HORIZON, self._on_horizon, HISTORY)
            subscribe(node, topics.MODEL, lambda _: None, LEASED, self._on_learners, raw=True)
        if self._recorded == 0:
            subscribe(node, topics.RECORDED, self._on_recorded, LEASED, self._on_recorders)

    def are_ready(self) -> bool:
        """For the first step."""
        truth = self._node.resolve_topic_name(topics.GROUND_TRUTH.name)
        unrecorded = self._recorder and not self._node.count_subscribers(truth)
        if self._active and unrecorded:
            self._fail_if_overdue("recorder")
        self.missing = "controller" if not self._active else "recorder" if unrecorded else ""
        return not self.missing

    def allow(self, stamp: float, period: float) -> bool:
        """For each later step."""
        absent = not self._learner_seen and time.monotonic() - self._created > _ABSENCE
        if absent and stamp >= self._horizon:
            self._give_up_on_learner()
        if not self._has_path and not self._count_publishers(topics.TRAJECTORY):
            self._fail_if_overdue("trajectory")
        behind = {
            "trajectory": not self._has_path,
            "imaginary world": stamp >= self._horizon - 1e-9,
            "recorder": stamp > self._recorded + _UNRECORDED * period,
        }
        if behind["recorder"] and not self._count_publishers(topics.RECORDED):
            self._on_recorders(0)
        self.missing = next((name for name, is_behind in behind.items() if is_behind), "")
        return not self.missing

    def say_goodbye(self) -> None:
        """At the end of a run, which a controller with a watchdog would report as a fault."""
        if self._lifecycle:
            deactivate = Transition(id=Transition.TRANSITION_DEACTIVATE)
            self._lifecycle.call_async(ChangeState.Request(transition=deactivate))

    def _count_publishers(self, topic: topics.Topic) -> int:
        return self._node.count_publishers(self._node.resolve_topic_name(topic.name))

    def _fail_if_overdue(self, name: str) -> None:
        if time.monotonic() - self._active_since > _ABSENCE:
            raise RunError(f"the simulator cannot start: the {name} node is not running")

    def _on_event(self, message: Any) -> None:
        kind = event.kind if (event := event_in(message)) else ""
        if kind == "activated":
            self._active, self._active_since = True, time.monotonic()
        self._has_path |= kind in ("trajectory", "goal", "refused")
        self._on_news()

    def _on_horizon(self, message: Any) -> None:
        self._horizon = max(self._horizon, message.data)
        self._on_news()

    def _on_recorded(self, message: Any) -> None:
        self._recorded = message.data
        self._on_news()

    def _on_recorders(self, count: int) -> None:
        if count == 0:
            self._recorded = math.inf

    def _on_learners(self, count: int) -> None:
        if count > 0:
            self._learner_seen = True
        elif self._learner_seen and self._horizon < math.inf:
            self._give_up_on_learner()

    def _give_up_on_learner(self) -> None:
        self._node.get_logger().warning("the imaginary world is gone; carrying on without it")
        self._horizon = math.inf
