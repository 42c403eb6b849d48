"""A program's own node in a stack's namespace: it listens, asks, and waits on conditions."""

import json
import time
from collections.abc import Callable
from typing import Any, TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter, parameter_value_to_python
from std_msgs.msg import String
from std_srvs.srv import Trigger

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.nodes.runner import start_ros
from neural_ctrl_ros.nodes.wiring import HISTORY

T = TypeVar("T")
Action = Callable[[], Any] | None
PATIENCE = 400  # s; long enough to compile everything on a busy machine
_REPEAT = 0.2  # s between calls of `meanwhile`
_ANSWER_TIME = 20.0  # s; a server that has yet to discover the client drops its answer


class Peer:
    """`check` is called while it waits, and raises if waiting has become pointless."""

    def __init__(self, namespace: str, check: Callable[[], Any]) -> None:
        self.namespace, self._check = namespace, check
        self.context = rclpy.Context()
        start_ros([], self.context)
        self.node = rclpy.create_node(
            "peer", namespace=namespace, context=self.context, start_parameter_services=False
        )
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.diagnostics = self.listen(DiagnosticArray, topics.DIAGNOSTICS.name)
        self.all_events = self.listen(String, topics.CONTROLLER_EVENTS.name, HISTORY)

    def close(self) -> None:
        self.executor.shutdown()
        self.node.destroy_node()
        self.context.shutdown()

    def listen(self, kind: Any, topic: str, qos: Any = 1000) -> list[Any]:
        received: list[Any] = []
        self.node.create_subscription(kind, topic, received.append, qos)
        return received

    def until(self, condition: Callable[[], T], meanwhile: Action = None) -> T:
        """Spin until `condition` gives something true. `meanwhile` is called now and then."""
        deadline, again = time.monotonic() + PATIENCE, 0.0
        while not (result := condition()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"nothing came of waiting {PATIENCE} s in /{self.namespace}")
            try:
                self._check()
            except Exception:
                if result := condition():  # the end of a process may be what is awaited
                    break
                raise
            if meanwhile and time.monotonic() > again:
                again = time.monotonic() + _REPEAT
                meanwhile()
            self.executor.spin_once(0.02)
        return result

    def call(self, kind: Any, name: str, meanwhile: Action = None, **fields: Any) -> Any:
        """Asks again if no answer comes, and returns the first that does."""
        client = self.node.create_client(kind, name)
        futures: list[Any] = []
        ask_at = 0.0

        def answered() -> list[Any]:
            nonlocal ask_at
            if time.monotonic() > ask_at and client.service_is_ready():
                ask_at = time.monotonic() + _ANSWER_TIME
                futures.append(client.call_async(kind.Request(**fields)))
            return [future for future in futures if future.done()]

        try:
            return self.until(answered, meanwhile)[0].result()
        finally:
            self.node.destroy_client(client)

    def trigger(self, name: str, meanwhile: Action = None) -> Any:
        return self.call(Trigger, name, meanwhile)

    def transition(self, label: str) -> bool:
        transition = Transition(label=label)
        return self.call(ChangeState, "controller/change_state", transition=transition).success

    def set(self, name: str, value: Any, node: str = "controller") -> Any:
        parameter = Parameter(name, value=value).to_parameter_msg()
        return self.call(SetParameters, f"{node}/set_parameters", parameters=[parameter]).results[0]

    def get(self, name: str, node: str = "controller") -> Any:
        values = self.call(GetParameters, f"{node}/get_parameters", names=[name]).values
        return parameter_value_to_python(values[0]) if values else None

    def events(self, *kinds: str) -> list[dict[str, Any]]:
        events = (json.loads(message.data) for message in self.all_events)
        return [event for event in events if event["kind"] in kinds]

    def status(
        self,
        node: str,
        wanted: Callable[[Any], Any] = lambda status: True,
        stamp: Any = None,
        meanwhile: Action = None,
    ) -> Any:
        """The next diagnostics of that node of which `wanted` is true, at `stamp` if given."""
        self.diagnostics.clear()

        def found() -> Any:
            arrays = (each for each in self.diagnostics if stamp in (None, each.header.stamp))
            statuses = (status for array in arrays for status in array.status)
            name = f"/{self.namespace}/{node}"
            return next((s for s in statuses if s.name == name and wanted(s)), None)

        return self.until(found, meanwhile)
