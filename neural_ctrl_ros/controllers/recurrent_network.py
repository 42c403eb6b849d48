"""The fully connected double-hidden-layer recurrent network, (14) to (19) of its paper.

With ⁻ for the step before:

    Z  = x + W_OtI f⁻
    Φ₁ = σ(W_ItF Z + W_FtF Φ₁⁻ + W_StF Φ₂⁻)
    Φ₂ = σ(W_FtS Φ₁ + W_OtS f⁻ + W_StS Φ₂⁻)
    f  = W Φ₂

σ is the logistic function, or, centred, twice that less one.
"""

import math
from typing import Annotated

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Record
from neural_ctrl_ros.maths.vectors import clip, copy, fill

WIDTH = 8  # the most units in a layer
OUT, ITF, FTS, STF, OTS, OTI, FTF, STS = range(8)  # the matrices, in the order of (27)
_INPUT, _FIRST, _SECOND, _OUTPUT = range(4)
# For each matrix: the layer that it feeds, the layer that it reads, and whether a step late.
_FEEDS = (_OUTPUT, _FIRST, _SECOND, _FIRST, _SECOND, _INPUT, _FIRST, _SECOND)
_READS = (_SECOND, _INPUT, _FIRST, _SECOND, _OUTPUT, _OUTPUT, _FIRST, _SECOND)
_FIRST_RECURRENT = STF


class RecurrentNetwork(Record):
    channels: int  # inputs, and outputs
    units: int  # in each hidden layer
    centred: bool
    weights: Annotated[Array, 8, WIDTH, WIDTH]
    slopes: Annotated[Array, 4, WIDTH]  # of the last descent, by each layer's net input


class Activity(Record):
    """One stream of signals through a network: Z, Φ₁, Φ₂ and f."""

    layers: Annotated[Array, 4, WIDTH]
    before: Annotated[Array, 4, WIDTH]


@kernel
def silence(activity: Activity) -> None:
    for layer in range(4):
        fill(activity.layers[layer], 0.0)


@kernel
def propagate(net: RecurrentNetwork, activity: Activity, inputs: Array) -> None:
    for layer in range(4):
        copy(activity.before[layer], activity.layers[layer])
    for layer in range(4):
        values = activity.layers[layer]
        for i in range(_size(net, layer)):
            values[i] = inputs[i] if layer == _INPUT else 0.0
        for matrix in range(8):
            if _FEEDS[matrix] == layer:
                source = _source(activity, matrix)
                for i in range(_size(net, layer)):
                    for j in range(_size(net, _READS[matrix])):
                        values[i] += net.weights[matrix, i, j] * source[j]
        if layer == _FIRST or layer == _SECOND:
            for i in range(net.units):
                unit = 1 / (1 + math.exp(min(-values[i], 50.0)))
                values[i] = 2 * unit - 1 if net.centred else unit


@kernel
def last_hidden(activity: Activity) -> Array:
    return activity.layers[_SECOND]


@kernel
def outputs(activity: Activity) -> Array:
    return activity.layers[_OUTPUT]


@kernel
def descend(
    net: RecurrentNetwork, activity: Activity, S: Array, steps: Array, bound: float
) -> None:
    """Move each matrix by its step down the gradient of Sᵀf, with the ⁻ signals held: (27)."""
    for i in range(net.channels):
        net.slopes[_OUTPUT, i] = S[i]
    for matrix in (OUT, FTS, ITF):
        layer = _READS[matrix]
        for j in range(_size(net, layer)):
            total, unit = 0.0, activity.layers[layer, j]
            for i in range(_size(net, layer + 1)):
                total += net.weights[matrix, i, j] * net.slopes[layer + 1, i]
            if layer != _INPUT:
                total *= (1 - unit * unit) / 2 if net.centred else unit * (1 - unit)
            net.slopes[layer, j] = total
    for matrix in range(8):
        source, W = _source(activity, matrix), net.weights[matrix]
        for i in range(_size(net, _FEEDS[matrix])):
            step = steps[matrix] * net.slopes[_FEEDS[matrix], i]
            for j in range(_size(net, _READS[matrix])):
                W[i, j] = clip(W[i, j] - step * source[j], bound)


@kernel
def _size(net: RecurrentNetwork, layer: int) -> int:
    return net.units if layer == _FIRST or layer == _SECOND else net.channels


@kernel
def _source(activity: Activity, matrix: int) -> Array:
    return (activity.before if matrix >= _FIRST_RECURRENT else activity.layers)[_READS[matrix]]
