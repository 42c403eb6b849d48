"""The Real-World part of the Real-World/Imaginary-World system, in its field form.

Surge, sway, heave and yaw each have a controller network and a forward model (see
`models.axis_networks`). This law only runs them. `learning.imaginary_trainer` trains their twins
off the control loop, and `adopt` copies over what passed its gate.
"""

from typing import NamedTuple

from neural_ctrl_ros.controllers.forms import LearningFieldGains
from neural_ctrl_ros.controllers.frames import along, to_world
from neural_ctrl_ros.controllers.interface import Controller, Situation
from neural_ctrl_ros.maths.filters import blend, complement
from neural_ctrl_ros.maths.kernels import component, kernel
from neural_ctrl_ros.maths.records import Array, Array4, Record, assign
from neural_ctrl_ros.maths.rotations import yaw_of
from neural_ctrl_ros.maths.vectors import copy
from neural_ctrl_ros.models.axis_networks import (
    GAIN,
    SPEED_SCALE,
    ImaginedAxis,
    Networks,
    command,
    drag,
    predicted,
    trim_for,
    updated_residual,
)
from neural_ctrl_ros.models.imagined_runs import LONGEST_RESPONSE, first_networks
from neural_ctrl_ros.models.update import Update
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.motion import ACCELERATION, VELOCITY, YAW, load_motion
from neural_ctrl_ros.vehicles.vehicle import Vehicle

BODY_AXES = ("surge", "sway", "heave", "yaw")
# Two low-passes, rad/s. The first delays the command as much as holding it for a STEP would;
# with the second, the previous command is one STEP old at any loop rate.
_HOLD, _AGEING = 25.0, 20.0


class ImaginaryGains(LearningFieldGains):
    position: ImaginedAxis = ImaginedAxis()
    heading: ImaginedAxis = ImaginedAxis(change_cost=1.0, surprise=1.5, max_demand=15.0)


class ImaginaryMemory(Record):
    surge: Networks
    sway: Networks
    heave: Networks
    yaw: Networks
    trained: bool
    error: Array4  # on the world's axes; the rest are on the body's
    velocity: Array4  # of the reference
    residual: Array4
    felt: Array4
    held: Array4
    previous: Array4


def starting_networks(gains: ImaginaryGains, vehicle: Vehicle) -> list[Networks]:
    """What the law drives with until it adopts others. The trainer starts from the same."""
    if vehicle.delay + vehicle.lag > LONGEST_RESPONSE:
        raise InputError(
            f"{vehicle.name}: delay plus lag is over {LONGEST_RESPONSE} s, the most that "
            "imaginary_world can imagine: choose lqr"
        )
    return [
        first_networks(_settings(axis), vehicle.delay, vehicle.lag, float(gains.preview))
        for axis in (gains.position, gains.position, gains.position, gains.heading)
    ]


def _settings(axis: ImaginedAxis) -> ImaginedAxis:
    """Hashable, whether `axis` is settings or their record."""
    return ImaginedAxis(**{name: float(getattr(axis, name)) for name in ImaginedAxis.model_fields})


@component
class ImaginaryWorld(NamedTuple):
    gains: ImaginaryGains
    memory: ImaginaryMemory

    def prepare(self, vehicle: Vehicle) -> None:
        """Trains only the first time: later calls come between the steps of a running loop."""
        if not self.memory.trained:
            for axis, networks in enumerate(starting_networks(self.gains, vehicle)):
                assign(networks_of(self.memory, axis), networks)
            self.memory.trained = True

    def adopt(self, update: Update) -> None:
        if not (self.gains.learning and update.weights):
            return
        memory = self.memory
        for axis in range(4):
            networks, model = networks_of(memory, axis), update.weights["model"][axis]
            motion = (memory.velocity[axis], memory.felt[axis])
            # What the new model explains leaves the residual, so that the trim does not jump.
            memory.residual[axis] += predicted(networks.model, *motion) - predicted(model, *motion)
            networks.model, networks.controller = model, update.weights["controller"][axis]

    def reset(self, now: Situation) -> None:
        """The networks describe the vehicle, and are kept."""
        memory, heading = self.memory, yaw_of(load_motion(now.state).attitude)
        copy(memory.error, now.error)
        for axis in range(4):
            steady = along(now.needed, axis, heading) - along(now.disturbance, axis, heading)
            velocity = along(now.reference[VELOCITY], axis, heading)
            model = networks_of(memory, axis).model
            acceleration = along(now.reference[ACCELERATION], axis, heading)
            memory.residual[axis] = acceleration - predicted(model, velocity, steady)
            memory.held[axis] = memory.previous[axis] = steady

    def step(self, now: Situation, demand: Array) -> None:
        memory, heading = self.memory, yaw_of(load_motion(now.state).attitude)
        for axis in range(4):
            gains = self.gains.heading if axis == YAW else self.gains.position
            memory.error[axis] = complement(
                memory.error[axis], now.error[axis], now.error_rate[axis], gains.smoothing, now.dt
            )
        for axis in range(4):
            gains = self.gains.heading if axis == YAW else self.gains.position
            networks = networks_of(memory, axis)
            _observe(gains, memory, now, axis, heading)
            trim = trim_for(
                networks,
                along(now.ahead[VELOCITY], axis, heading),
                along(now.ahead[ACCELERATION], axis, heading),
                memory.residual[axis],
            )
            error, rate = along(memory.error, axis, heading), along(now.error_rate, axis, heading)
            wanted = command(gains, networks, error, rate, memory.previous[axis], trim)
            memory.held[axis] += blend(_HOLD, now.dt) * (wanted - memory.held[axis])
            demand[axis] = memory.held[axis]
            memory.previous[axis] += blend(_AGEING, now.dt) * (demand[axis] - memory.previous[axis])
        to_world(demand, heading)

    def learned(self) -> dict[str, float]:
        values = {}
        for axis, name in enumerate(BODY_AXES):
            model = networks_of(self.memory, axis).model
            values[f"input gain/{name}"] = float(model[GAIN])
            values[f"drag at {SPEED_SCALE}/{name}"] = -float(drag(model, SPEED_SCALE))
        return values


@kernel
def networks_of(memory: ImaginaryMemory, axis: int) -> Networks:
    if axis < 2:
        return memory.sway if axis else memory.surge
    return memory.yaw if axis == YAW else memory.heave


@kernel
def _observe(
    gains: ImaginedAxis, memory: ImaginaryMemory, now: Situation, axis: int, heading: float
) -> None:
    """Update the residual. In a gap there is nothing to update it from."""
    felt, velocity = along(now.felt, axis, heading), along(now.reference[VELOCITY], axis, heading)
    if now.measured:
        nominal = along(now.reference[ACCELERATION], axis, heading) + felt
        nominal -= along(now.needed, axis, heading)
        expected = predicted(networks_of(memory, axis).model, velocity, felt)
        miss = nominal + along(now.unexplained, axis, heading) - expected
        memory.residual[axis] = updated_residual(gains, memory.residual[axis], miss, now.dt)
    memory.velocity[axis], memory.felt[axis] = velocity, felt


CONTROLLER = Controller(
    "imaginary_world",
    "a controller network, trained off the loop against a learned forward model",
    ("marine",),
    ImaginaryGains,
    ImaginaryWorld,
    trainer="neural_ctrl_ros.learning.imaginary_trainer:ImaginaryTrainer",
)
