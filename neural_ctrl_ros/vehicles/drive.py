"""What the control loop needs to know about a kind of vehicle.

A law asks for a *demand*: an acceleration on the four axes, as the nominal vehicle would get it
from its actuators alone. A drive turns that into the command that this kind of vehicle takes.
"""

from typing import Annotated, Protocol

from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.vehicles.allocation import Thrusts
from neural_ctrl_ros.vehicles.motion import Motion

# A command's values: the body wrench, then, for an autopilot that keeps the attitude loop,
# the attitude (w, x, y, z) and the yaw rate that go with the wrench's thrust.
COMMAND_SIZE = 11
CommandValues = Annotated[Array, COMMAND_SIZE]


class Command(Record):
    values: CommandValues
    thrusts: Thrusts  # N for each thruster or rotor
    achieved: Array4  # the demand that is left after the limits
    saturated: bool


class Drive(Protocol):
    def restart(self, time: float, motion: Motion) -> None:
        """Forget the past."""

    def resist(self, motion: Motion, setpoint: Array, turn: float, demand: Array) -> None:
        """Write the demand that drag and weight use up at the velocity of `setpoint`.

        `turn` is how far the heading will have moved on from `motion` by then.
        """

    def feel(self, time: float, motion: Motion, felt: Array) -> None:
        """Write the mean demand that reached the body since the last call."""

    def shape(self, motion: Motion, demand: Array, setpoint: Array, command: Command) -> None:
        """Write the command for `demand`, within the limits. Changes nothing else."""

    def commit(self, time: float, dt: float, motion: Motion, command: Command) -> None:
        """Note that `command` was sent."""

    def let_go(self, motion: Motion, command: Command) -> None:
        """Write the safest command that needs no position."""
