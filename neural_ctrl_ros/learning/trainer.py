"""What trains a control law in the imaginary world."""

from pkgutil import resolve_name
from typing import Protocol

from neural_ctrl_ros.controllers.interface import Controller, Gains
from neural_ctrl_ros.learning.experience import Experience
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.vehicle import Vehicle


class Trainer(Protocol):
    """Built as `Trainer(gains, vehicle)`. It is seeded, and its iteration counts are fixed."""

    def train(self, experience: Experience, model: ForwardModel | None) -> dict[str, Array] | None:
        """Return weights for the law's `adopt` if they passed this trainer's own gate.

        Called in each round that has clean data, with or without motion; the stretches overlap
        those of earlier rounds. `model` is None for a kind of vehicle without physics.
        """


def make_trainer(controller: Controller, gains: Gains, vehicle: Vehicle) -> Trainer | None:
    if not controller.trainer:
        return None
    try:
        return resolve_name(controller.trainer)(gains, vehicle)
    except Exception as error:  # the user's code may raise anything
        raise InputError(
            f"controller '{controller.name}': its trainer '{controller.trainer}' cannot be built: "
            f"{error!r}"
        ) from error
