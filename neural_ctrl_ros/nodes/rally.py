"""Lock-step's exchange of one message for another, without the executor's cost between them."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation

from neural_ctrl_ros.logs.topics import Topic
from neural_ctrl_ros.nodes.wiring import RELIABLE, subscribe

_TURN = 0.03  # s for which timers and services may have to wait


def subscribe_to_rally(node: Any, topic: Topic, callback: Callable[[Any], None]) -> Any:
    """After a message it waits for the next itself, until another subscription has one."""

    def serve(message: Any) -> None:
        callback(message)
        own, handles = subscription.handle, [each.handle for each in node.subscriptions]
        deadline = time.monotonic() + _TURN
        with ExitStack() as in_use:
            for handle in (node.context.handle, *handles):
                in_use.enter_context(handle)
            waiting = rclpy_implementation.WaitSet(len(handles), 0, 0, 0, 0, 0, node.context.handle)
            while (left := deadline - time.monotonic()) > 0:
                waiting.clear_entities()
                for handle in handles:
                    waiting.add_subscription(handle)
                waiting.wait(round(left * 1e9))
                if list(waiting.get_ready_entities("subscription")) != [own.pointer]:
                    return
                if taken := own.take_message(subscription.msg_type, False):
                    callback(taken[0])

    subscription = subscribe(node, topic, serve, RELIABLE)
    return subscription
