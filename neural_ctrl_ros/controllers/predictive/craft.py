"""What the predictive law needs to know about a kind of vehicle."""

from typing import Protocol

from neural_ctrl_ros.controllers.interface import Situation
from neural_ctrl_ros.controllers.predictive.actuators import Actuators
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.rotations import rotate
from neural_ctrl_ros.maths.vectors import Vec3, cross, store
from neural_ctrl_ros.models.physics import Dynamics
from neural_ctrl_ros.vehicles.motion import YAW, Loads, Motion


class Craft(Protocol):
    """A `@component` that ties the learned model to the efforts of `actuators.py`."""

    @property
    def dynamics(self) -> Dynamics: ...

    def read_sent(self, now: Situation, effort: Array) -> None:
        """Write the effort that the last command asked for."""

    def sight(self, now: Situation, actuators: Actuators, fresh: bool) -> Motion:
        """The present motion. Whatever it shows of the actuators corrects their state."""

    def loads(self, motion: Motion, effort: Array) -> Loads: ...

    def imagine(self, now: Situation, k: int, lead: float, effort: Array) -> Motion:
        """The motion at the `k`th point of the horizon, `lead` seconds on, under `effort`."""

    def rocking(self, actuators: Actuators) -> Vec3:
        """The rates in the world frame that follow from the actuators' state alone."""

    def write_demand(self, now: Situation, effort: Array, demand: Array) -> None:
        """Write the demand for which the drive commands `effort`."""


@kernel
def model_acceleration(
    craft: Craft, motion: Motion, effort: Array, flow: Vec3, flow_rate: Vec3, out: Array
) -> None:
    """Write the model's acceleration on the four axes."""
    loads = craft.loads(motion, effort)
    linear, angular = craft.dynamics.accelerate(
        motion, Loads(loads.force, loads.torque, flow, flow_rate)
    )
    store(out, 0, rotate(motion.attitude, linear + cross(motion.rates, motion.velocity)))
    out[YAW] = rotate(motion.attitude, angular).z
