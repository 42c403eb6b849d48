"""The forward model: a kind's physics with values for its parameters, and the residual."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.marine import MarinePhysics
from neural_ctrl_ros.models.multirotor import MultirotorPhysics
from neural_ctrl_ros.models.physics import Dynamics, Physics
from neural_ctrl_ros.models.residual import HIDDEN_SHAPE, OUTPUT_SHAPE
from neural_ctrl_ros.vehicles.vehicle import Vehicle

PHYSICS: dict[str, Callable[[Any], Physics]] = {
    "marine": MarinePhysics,
    "multirotor": MultirotorPhysics,
}


@dataclass(frozen=True, eq=False)
class ForwardModel:
    vehicle: Vehicle = field(repr=False)
    physics: Physics = field(repr=False)
    values: dict[str, float]  # by name, in the order and units of `physics.parameters`
    deviations: dict[str, float]  # one standard deviation of each, in the same units
    hidden: Array = field(repr=False)  # the residual's layers
    output: Array = field(repr=False)
    trainer: str = ""  # what trained `weights`, for a law, against this model
    weights: dict[str, Array] = field(default_factory=dict, repr=False)

    @property
    def vector(self) -> Array:
        return np.array(list(self.values.values()))

    def dynamics(self) -> Dynamics:
        """The model in new records, for kernels. It is a `Body`, which `integrate` takes."""
        dynamics = self.physics.dynamics()
        dynamics.set_values(self.vector)
        residual = dynamics.residual
        residual.hidden, residual.output = self.hidden, self.output
        residual.active = bool(self.output.any())
        return dynamics


def nominal_model(vehicle: Vehicle) -> ForwardModel | None:
    """The vehicle file as a model, or None if its kind has no physics to learn."""
    if vehicle.kind not in PHYSICS:
        return None
    physics = PHYSICS[vehicle.kind](vehicle)
    return ForwardModel(
        vehicle,
        physics,
        {p.name: p.nominal for p in physics.parameters},
        {p.name: p.spread * (p.nominal if p.relative else 1.0) for p in physics.parameters},
        np.zeros(HIDDEN_SHAPE),
        np.zeros(OUTPUT_SHAPE),
    )
