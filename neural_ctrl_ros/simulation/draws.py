"""Values that a scenario draws for each seed."""

from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BeforeValidator

from neural_ctrl_ros.maths.records import Array


def spread(low: float, high: float) -> Any:
    """The type of a field that is `[from, to]`, or one number, within `low` and `high`."""

    def check(pair: tuple[float, float]) -> tuple[float, float]:
        if not low <= pair[0] <= pair[1] <= high:
            raise ValueError(
                f"should be a number or a rising [from, to], within {low:g} and {high:g}"
            )
        return pair

    return AfterValidator(check)


Spread = Annotated[
    tuple[float, float],
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else (value, value)),
]
Factor = Annotated[Spread, spread(0.01, 100)]


def draw(rng: np.random.Generator, span: tuple[float, float]) -> float:
    return float(rng.uniform(*span))


def draw_many(rng: np.random.Generator, span: tuple[float, float], count: int) -> Array:
    return rng.uniform(*span, count)
