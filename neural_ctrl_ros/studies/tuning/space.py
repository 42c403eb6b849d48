"""A law's tunable parameters, as a point in the unit cube."""

import math
from collections.abc import Sequence
from typing import Any

from neural_ctrl_ros.controllers.interface import Gains
from neural_ctrl_ros.support.settings import declarations

Values = dict[str, Any]  # by dotted name


class Space:
    """A range that is positive is searched by its logarithm. Each is widened to hold the start."""

    def __init__(self, gains: Gains, kind: str = "") -> None:
        unused = ("heading.",) if kind == "multirotor" else ()  # its attitude loop keeps that
        self.start: Values = {}
        self.ranges: dict[str, tuple[float, float]] = {}
        self._whole: set[str] = set()
        for item in declarations(gains):
            if item.tune and not item.name.startswith(unused):
                self.start[item.name] = item.value
                self.ranges[item.name] = (min(*item.tune, item.value), max(*item.tune, item.value))
                if _annotation(gains, item.name) is int:
                    self._whole.add(item.name)

    def __len__(self) -> int:
        return len(self.start)

    def point(self, values: Values) -> list[float]:
        return [
            math.log(values[name] / low) / math.log(high / low)
            if low > 0
            else (values[name] - low) / (high - low)
            for name, (low, high) in self.ranges.items()
        ]

    def values(self, point: Sequence[float]) -> Values:
        """Rounded as the gains file has them, so that what is tested is what is written."""
        values: Values = {}
        for share, (name, (low, high)) in zip(point, self.ranges.items(), strict=False):
            value = low * (high / low) ** share if low > 0 else low + share * (high - low)
            value = float(min(max(float(f"{value:.4g}"), low), high))
            values[name] = round(value) if name in self._whole else value
        return values


def _annotation(gains: Any, name: str) -> Any:
    head, _, rest = name.partition(".")
    if rest:
        return _annotation(getattr(gains, head), rest)
    return type(gains).model_fields[head].annotation
