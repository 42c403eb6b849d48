"""A linear path beside six sigmoid units, with one output; and Adam, to train it.

The weights are one flat array: the linear path's, then for each unit its input weights and its
output weight. There is no bias unless an input is constant, so the output is zero at zero.
"""

import math
from collections.abc import Sequence

import numpy as np

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array

UNITS = 6
WEIGHT_LIMIT = 10.0
_MAX_GRADIENT = 10.0
_MOMENTUM, _AVERAGING, _EPSILON = 0.9, 0.99, 1e-3


def weight_count(inputs: int) -> int:
    return inputs + UNITS * (inputs + 1)


def first_weights(linear: Sequence[float]) -> Array:
    """A network that equals its linear path. The units' input weights are seeded."""
    units = np.random.default_rng(0).normal(0, 0.7, (UNITS, len(linear) + 1))
    units[:, -1] = 0.0
    return np.concatenate([linear, units.ravel()])


@kernel
def sigmoid(x: float) -> float:
    """Shaped like tanh, and several times cheaper."""
    return x / math.sqrt(1 + x * x)


@kernel
def sigmoid_slope(x: float) -> float:
    inverse = 1 / (1 + x * x)
    return inverse * math.sqrt(inverse)


@kernel
def output(weights: Array, x: tuple[float, ...]) -> float:
    n = len(x)
    y = _weighted(weights, 0, x)
    for unit in range(UNITS):
        start = n + unit * (n + 1)
        y += weights[start + n] * sigmoid(_weighted(weights, start, x))
    return y


@kernel
def backpropagate(
    weights: Array, x: tuple[float, ...], seed: float, gradient: Array, by_input: Array
) -> None:
    """Add `seed` ∂output/∂weights to `gradient`, and write `seed` ∂output/∂x to `by_input`."""
    n = len(x)
    for i in range(n):
        gradient[i] += seed * x[i]
        by_input[i] = seed * weights[i]
    for unit in range(UNITS):
        start = n + unit * (n + 1)
        z = _weighted(weights, start, x)
        gradient[start + n] += seed * sigmoid(z)
        inner = seed * weights[start + n] * sigmoid_slope(z)
        for i in range(n):
            gradient[start + i] += inner * x[i]
            by_input[i] += inner * weights[start + i]


@kernel
def descend(weights: Array, gradient: Array, moments: Array, rate: float) -> None:
    """One step of Adam on the clipped gradient. `moments` has two rows, and starts at zero."""
    squares = 0.0
    for i in range(len(weights)):
        squares += gradient[i] ** 2
    if not math.isfinite(squares):
        return
    scale = _MAX_GRADIENT / max(math.sqrt(squares), _MAX_GRADIENT)
    for i in range(len(weights)):
        moments[0, i] += (1 - _MOMENTUM) * (scale * gradient[i] - moments[0, i])
        moments[1, i] += (1 - _AVERAGING) * ((scale * gradient[i]) ** 2 - moments[1, i])
        moved = weights[i] - rate * moments[0, i] / (math.sqrt(moments[1, i]) + _EPSILON)
        weights[i] = min(max(moved, -WEIGHT_LIMIT), WEIGHT_LIMIT)


@kernel
def _weighted(weights: Array, start: int, x: tuple[float, ...]) -> float:
    total = 0.0
    for i in range(len(x)):
        total += weights[start + i] * x[i]
    return total
