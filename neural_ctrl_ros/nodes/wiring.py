"""Publishers, subscriptions and timers for the declared topics."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from neural_ctrl_ros.logs.topics import Topic

_BACKLOG = 2000  # messages: ten seconds at 200 Hz
RELIABLE = QoSProfile(depth=10)
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
SENSOR = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
SENSOR_BACKLOG = QoSProfile(depth=_BACKLOG, reliability=ReliabilityPolicy.BEST_EFFORT)
RELIABLE_BACKLOG = QoSProfile(depth=_BACKLOG)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# Also for lock-step: a reader that is discovered late still gets the run from its start.
HISTORY = QoSProfile(depth=_BACKLOG, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# The lease tells readers within seconds that the writer was killed.
LEASED = QoSProfile(
    depth=8,
    durability=DurabilityPolicy.TRANSIENT_LOCAL,
    liveliness_lease_duration=Duration(seconds=4),
)


def message_class(topic: Topic) -> Any:
    package, _, name = topic.type.split("/")
    return getattr(import_module(f"{package}.msg"), name)


# rclpy's default event handlers each cost time on every wake of the executor, so they are off.
def publisher(node: Any, topic: Topic, qos: Any) -> Any:
    events = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(message_class(topic), topic.name, qos, event_callbacks=events)


def subscribe(
    node: Any,
    topic: Topic,
    callback: Callable[..., None],
    qos: Any,
    on_publishers: Callable[[int], None] | None = None,
    **options: Any,
) -> Any:
    """`on_publishers` is told how many are left, when one comes, goes or lets its lease run out."""
    events = SubscriptionEventCallbacks(use_default_callbacks=False)
    if on_publishers:
        events.matched = lambda event: on_publishers(event.current_count)
        events.liveliness = lambda event: event.not_alive_count and on_publishers(event.alive_count)
    return node.create_subscription(
        message_class(topic), topic.name, callback, qos, event_callbacks=events, **options
    )


def steady_timer(node: Any, period: float, callback: Callable[[], None]) -> Any:
    """Fires whether or not simulated time moves."""
    return node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def deliver(*publishers: Any) -> None:
    """Wait briefly for subscribers to confirm what was published, before the process ends."""
    for item in publishers:
        with suppress(RuntimeError):
            item.wait_for_all_acked(Duration(seconds=0.3))


def take(subscription: Any) -> Iterator[tuple[Any, dict[str, int]]]:
    """Each waiting message, with the times at which it was sent and received."""
    with subscription.handle:
        while taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
            yield taken


class Inbox:
    """A subscription that is emptied in batches, at a tenth of the cost of a callback for each."""

    def __init__(self, node: Any, topic: Topic, qos: Any, raw: bool = False) -> None:
        self._group = _NeverExecuted()
        self._subscription = subscribe(
            node, topic, _ignore, qos, callback_group=self._group, raw=raw
        )
        self.name: str = self._subscription.topic_name

    def take(self) -> Iterator[tuple[Any, dict[str, int]]]:
        return take(self._subscription)

    def messages(self) -> list[Any]:
        return [message for message, _ in self.take()]


class _NeverExecuted(ReentrantCallbackGroup):
    def can_execute(self, entity: Any) -> bool:
        return False


def _ignore(message: Any) -> None:
    pass
