"""What the learner needs to know about the physics of a kind of vehicle."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.residual import Residual
from neural_ctrl_ros.vehicles.motion import Body, Loads, Motion
from neural_ctrl_ros.vehicles.vehicle import Vehicle

DELAY, LAG = 0, 1  # the first two parameters of every kind
MAX_DELAY = 0.5  # s
LASTING, CHANGING = 3000.0, 300.0  # s; memories. What is `CHANGING` may also jump

# A free run takes `STEPS` steps. Its inputs are means over cells, from a lead before its start.
CELL = 0.01  # s
STEPS, CELLS_A_STEP, LEAD_CELLS = 25, 4, 120
CELLS = LEAD_CELLS + STEPS * CELLS_A_STEP


@dataclass(frozen=True)
class Parameter:
    """A number to learn. If it is `relative`, its spread is that of its logarithm."""

    name: str
    unit: str
    nominal: float  # from the vehicle file
    spread: float  # how wrong the file may be: one standard deviation
    lowest: float
    highest: float
    memory: float  # s of motion over which the true value may change by its spread
    relative: bool = False


def factor(
    name: str, unit: str, nominal: float, spread: float, limit: float, memory: float
) -> Parameter:
    """A positive parameter that stays within `limit` times the file's value."""
    return Parameter(name, unit, nominal, spread, nominal / limit, nominal * limit, memory, True)


def timing(vehicle: Vehicle) -> list[Parameter]:
    return [
        Parameter("delay", "s", vehicle.delay, 0.05, 0.0, MAX_DELAY, LASTING),
        factor("lag", "s", vehicle.lag, 0.5, 8.0, LASTING),
    ]


class Dynamics(Body, Protocol):
    """A `@component` over records. `accelerate` includes the mean flow and the residual."""

    @property
    def residual(self) -> Residual: ...

    def set_values(self, values: Array) -> None:
        """Take the parameters' values, in their order."""

    def actuator_loads(self, motion: Motion, inputs: Array) -> Loads:
        """What the actuators do, given inputs that have passed the delay and the lag."""

    def steer(self, start: Motion, delayed: Array, felt: Array) -> None:
        """Let an autopilot overwrite a free run's `felt[step]`, given its `delayed[cell]`."""


# The standard deviation of a weighted sum of parameters, given the weights by name.
Doubt = Callable[[Mapping[str, float]], float]


class Physics(Protocol):
    """Built as `Physics(vehicle)`, and listed by kind in `models.forward`."""

    parameters: list[Parameter]  # `timing(vehicle)` first
    typical_inputs: Array  # the usual size of each input of the residual
    disturbance: Array  # the size of slow, unmeasured accelerations on the six axes
    least_disturbance: float  # the share of it that is allowed for even if none is measured
    least_rate: float  # rad/s of turning that count as motion

    def dynamics(self) -> Dynamics:
        """A new one, without values."""

    def inputs(self, commands: Array) -> Array:
        """Rows of command values, as what each actuator is asked for."""

    def mismatch(self, inputs: Array) -> Array:
        """Each parameter's error, in spreads, for what the physics lacks under rows of inputs."""

    def findings(self, values: Mapping[str, float], doubt: Doubt) -> list[str]:
        """Short sentences on what the data determined, apart from delay and lag."""
