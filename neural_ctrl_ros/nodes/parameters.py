"""Declared settings as ROS parameters."""

from collections.abc import Callable, Container, Mapping
from typing import Any, TypeVar

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)

from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import Declaration, Settings, changed, declarations

S = TypeVar("S", bound=Settings)
_OWNED_BY_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides.")
NODE_OPTIONS = {"automatically_declare_parameters_from_overrides": True}


class Parameters:
    """For a node made with `NODE_OPTIONS`. `on_change` refuses by raising `InputError`."""

    def __init__(
        self, node: Any, on_change: Callable[[dict[str, Any]], None] | None = None
    ) -> None:
        self._node, self._on_change, self._declaring = node, on_change, False
        self.given = _ours({k: p.value for k, p in node.get_parameters_by_prefix("").items()})
        self.undeclare(self.given)
        node.add_on_set_parameters_callback(self._on_set)

    def read(self, defaults: S, changeable: Container[str] = ()) -> S:
        """All that the node was started with, checked against `defaults`, and declared."""
        settings = changed(defaults, self.given, f"{self._node.get_name()} parameters")
        self.declare(settings, changeable)
        return settings

    def declare(self, settings: Settings, changeable: Container[str] | None = None) -> None:
        self._declaring = True
        try:
            for item in declarations(settings):
                fixed = changeable is not None and item.name not in changeable
                descriptor = _descriptor(item, fixed)
                self._node.declare_parameter(
                    item.name, item.value, descriptor, ignore_override=True
                )
        finally:
            self._declaring = False

    def undeclare(self, names: Mapping[str, Any]) -> None:
        for name in names:
            self._node.undeclare_parameter(name)

    def _on_set(self, parameters: list[Any]) -> Any:
        changes = _ours({parameter.name: parameter.value for parameter in parameters})
        try:
            if changes and self._on_change and not self._declaring:
                self._on_change(changes)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


def _ours(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if not name.startswith(_OWNED_BY_ROS)}


def _descriptor(item: Declaration, fixed: bool) -> Any:
    descriptor = ParameterDescriptor(
        description=f"{item.meaning} [{item.unit}]" if item.unit else item.meaning,
        additional_constraints=f"one of {', '.join(item.choices)}" if item.choices else "",
        read_only=fixed,
        dynamic_typing=isinstance(item.value, float),  # so that 5 will do for 5.0
    )
    if item.within and isinstance(item.value, float):
        low, high = map(float, item.within)
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    elif item.within and isinstance(item.value, int):
        low, high = map(int, item.within)
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
    return descriptor
