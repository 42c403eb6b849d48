"""The two networks of one axis of `imaginary_world`, as the real and the imagined loop run them.

    forward model  v̇ = N_F(v) + g felt + d
    controller     u = trim + N_C(e, ė, previous u − trim)       trim = (r̈ − N_F(ṙ) − d)/g

`felt` is the command through the nominal delay and lag. d is the model's low-passed residual,
taken at ṙ so that a wrong N_F stays out of the feedback. With the paper's inputs
there is no trim, and N_C has a bias instead.
"""

from typing import Annotated

from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Record
from neural_ctrl_ros.maths.vectors import clip
from neural_ctrl_ros.models.small_network import first_weights, output, sigmoid, weight_count
from neural_ctrl_ros.support.settings import Settings, parameter

STEP = 0.1  # s; the imaginary world's Δk
SPEED_SCALE = 0.3  # m/s or rad/s
ERROR_SPAN, ERROR_GAIN = 0.5, 5.0  # the error input is linear near zero, and bounded
GAIN = weight_count(1)  # where g lies in the model's weights, behind N_F
MODEL_SIZE, CONTROLLER_SIZE = GAIN + 1, weight_count(4)


class ImaginedAxis(Settings):
    tolerance: float = parameter(0.05, "error that costs 1, σ", "m, rad", (0.001, 1))
    rate_cost: float = parameter(0.03, "cost of ė, ρ", "s²", (0, 10), tune=(0.005, 0.5))
    change_cost: float = parameter(
        6.0, "cost of a change of command, λ", "s⁴/m²", (0.1, 1e4), tune=(1, 100)
    )
    surprise: float = parameter(
        0.7, "sudden load in imagined runs", "m/s², rad/s²", (0, 20), tune=(0.05, 3)
    )
    observer: float = parameter(2.5, "bandwidth of d", "rad/s", (0.05, 20), tune=(0.5, 8))
    smoothing: float = parameter(
        2.0, "crossover of the error's complementary filter", "rad/s", (0.1, 1000), tune=(0.3, 30)
    )
    max_demand: float = parameter(5.0, "bound on u and on d", "m/s², rad/s²", (0.01, 100))


class Networks(Record):
    model: Annotated[Array, MODEL_SIZE]
    controller: Annotated[Array, CONTROLLER_SIZE]
    informed: float  # 1 with the trim; 0 with the paper's inputs


def untrained(informed: bool = True) -> Networks:
    """A vehicle with light linear drag, and a soft PD."""
    model = [*first_weights([-0.15]), 1.0]
    return Networks(model=model, controller=first_weights([0.1, 0.45, 0, 0]), informed=informed)


@kernel
def drag(model: Array, velocity: float) -> float:
    return output(model, (velocity / SPEED_SCALE,))


@kernel
def predicted(model: Array, velocity: float, felt: float) -> float:
    """The acceleration, less the residual."""
    return float(drag(model, velocity) + model[GAIN] * felt)


@kernel
def trim_for(networks: Networks, velocity: float, acceleration: float, residual: float) -> float:
    """The steady command with which the model follows the reference."""
    needed = acceleration - drag(networks.model, velocity) - residual
    return float(networks.informed * needed / networks.model[GAIN])


@kernel
def controller_inputs(
    networks: Networks, error: float, rate: float, previous: float
) -> tuple[float, float, float, float]:
    bounded = ERROR_GAIN * sigmoid(error / ERROR_SPAN)
    return bounded, rate / SPEED_SCALE, previous, 1 - networks.informed


@kernel
def command(
    axis: ImaginedAxis, networks: Networks, error: float, rate: float, previous: float, trim: float
) -> float:
    inputs = controller_inputs(networks, error, rate, previous - trim)
    return clip(trim + output(networks.controller, inputs), axis.max_demand)


@kernel
def updated_residual(axis: ImaginedAxis, residual: float, miss: float, dt: float) -> float:
    """d after `dt`, over which the measured acceleration exceeded `predicted` by `miss`."""
    return clip(residual + blend(axis.observer, dt) * (miss - residual), axis.max_demand)
