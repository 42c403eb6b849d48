"""An operator's requests to a running stack, for `neural-ctrl call` and `neural-ctrl set`."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rcl_interfaces.srv import ListParameters, SetParametersAtomically
from rclpy import spin_until_future_complete, try_shutdown
from rclpy.exceptions import InvalidNamespaceException
from rclpy.node import Node
from rclpy.parameter import Parameter
from std_srvs.srv import SetBool, Trigger

from neural_ctrl_ros.nodes.runner import start_ros
from neural_ctrl_ros.support.errors import InputError, RunError, suggestion

_SET_BOOL, _TRIGGER = "std_srvs/srv/SetBool", "std_srvs/srv/Trigger"
_NAME_RULE = "should be letters, digits, _ and /, and not start with a digit"
_POLL = 0.02  # s
_ANSWER_TIME = 120.0  # s; the axis test and a landing answer when they end


class Requester:
    """Sends each request once: to repeat one that was only slow could move the vehicle twice."""

    def __init__(self, node: Any, patience: float) -> None:
        self._node, self._patience = node, patience

    def call(self, service: str, value: bool | None) -> str:
        """The answer of a `Trigger` or, with a value, a `SetBool`. A refusal raises."""
        name = self._full_name(service)
        takes_value = _SET_BOOL in self._find(name)
        if takes_value != (value is not None):
            raise InputError(f"{name} takes {'true or false' if takes_value else 'no value'}")
        response = self._ask(SetBool, name, data=value) if takes_value else self._ask(Trigger, name)
        if not response.success:
            raise RunError(f"{name}: {response.message}")
        return str(response.message)

    def set_parameters(self, node: str, values: Mapping[str, Any]) -> None:
        """All of them, or none."""
        parameters = [Parameter(k, value=v).to_parameter_msg() for k, v in values.items()]
        node = self._full_name(node)
        known = self._ask(ListParameters, f"{node}/list_parameters").result.names
        for name in values:
            if name not in known:
                raise InputError(f"{node} has no parameter '{name}': {suggestion(name, known)}")
        service = f"{node}/set_parameters_atomically"
        result = self._ask(SetParametersAtomically, service, parameters=parameters).result
        if not result.successful:
            raise InputError(f"{node}: {result.reason}")

    def _full_name(self, name: str) -> str:
        try:
            return str(self._node.resolve_service_name(name))
        except RuntimeError:
            raise InputError(f"'{name}': {_NAME_RULE}") from None

    def _find(self, name: str) -> list[str]:
        """The service's types."""
        deadline = time.monotonic() + self._patience
        while name not in (offered := self._offered()):
            if time.monotonic() > deadline:
                raise self._missing(name)
            time.sleep(_POLL)
        return offered[name]

    def _offered(self) -> dict[str, list[str]]:
        services = self._node.get_service_names_and_types()
        return {name: kinds for name, kinds in services if {_SET_BOOL, _TRIGGER} & {*kinds}}

    def _missing(self, name: str) -> RunError:
        offered = ", ".join(sorted(self._offered()))
        fix = f"there are {offered}" if offered else "start a stack with this ROS_DOMAIN_ID"
        return RunError(f"no node serves {name}: {fix}")

    def _ask(self, kind: Any, name: str, **fields: Any) -> Any:
        client = self._node.create_client(kind, name)
        if not client.wait_for_service(self._patience):
            raise self._missing(name)
        future = client.call_async(kind.Request(**fields))
        spin_until_future_complete(self._node, future, timeout_sec=_ANSWER_TIME)
        if not future.done():
            raise RunError(f"{name} has not answered in {_ANSWER_TIME:g} s, but may have acted")
        return future.result()


@contextmanager
def requester(namespace: str, patience: float) -> Iterator[Requester]:
    """`patience` is how long to look for a service."""
    start_ros([])
    try:
        node = Node(f"operator_{os.getpid()}", namespace=namespace, start_parameter_services=False)
        yield Requester(node, patience)
    except InvalidNamespaceException:
        raise InputError(f"--namespace '{namespace}': {_NAME_RULE}") from None
    finally:
        try_shutdown()
