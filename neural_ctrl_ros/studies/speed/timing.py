"""One measured value."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Timing:
    name: str
    value: float
    unit: str
    target: str = ""
