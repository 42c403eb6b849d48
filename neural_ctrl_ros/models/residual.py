"""The small network that adds what the physics lacks.

Its twelve inputs are the twist through the water or air and the accelerations that the actuators
give; its six outputs are accelerations. The hidden layer is drawn once and only the output layer
is fitted. The activation x / √(1 + x²) is bounded, so the output is too.
"""

import math
from typing import Annotated

import numpy as np

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Record
from neural_ctrl_ros.maths.vectors import ZERO, Vec3, dot, load

UNITS = 12
HIDDEN_SHAPE, OUTPUT_SHAPE = (UNITS, 13), (UNITS, 6)


class Residual(Record):
    active: bool
    hidden: Annotated[Array, UNITS, 13]  # a unit's twelve weights, then its bias
    output: Annotated[Array, UNITS, 6]


def draw_hidden(seed: int, typical_inputs: Array) -> Array:
    """Weights with which inputs of the typical size reach the bend of the activation."""
    weights = np.random.default_rng(seed).standard_normal(HIDDEN_SHAPE)
    return weights / np.append(typical_inputs, 1.0) / math.sqrt(HIDDEN_SHAPE[1])


@kernel
def correction(
    net: Residual, velocity: Vec3, rates: Vec3, push: Vec3, twist: Vec3
) -> tuple[Vec3, Vec3]:
    linear = angular = ZERO
    for i in range(UNITS):
        w = net.hidden[i]
        x = dot(load(w, 0), velocity) + dot(load(w, 3), rates)
        x += dot(load(w, 6), push) + dot(load(w, 9), twist) + w[12]
        activation = x / math.sqrt(1 + x * x)
        linear = linear + load(net.output[i], 0) * activation
        angular = angular + load(net.output[i], 3) * activation
    return linear, angular
