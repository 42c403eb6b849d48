"""What the imaginary world hands to the control loop after each round of training."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Update:
    time: float  # the stamp up to which data was used
    due: float  # the stamp from which it takes effect
    next_due: float  # no later update takes effect before this stamp
    model: Any  # None unless a candidate was promoted
