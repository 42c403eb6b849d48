"""An underwater vehicle's effort: the body wrench over the file's inertia, with yaw fourth."""

from typing import NamedTuple

import numpy as np

from neural_ctrl_ros.controllers.interface import Situation
from neural_ctrl_ros.controllers.predictive.actuators import CHANNELS, Actuators
from neural_ctrl_ros.controllers.predictive.priming import Kind
from neural_ctrl_ros.maths.kernels import component
from neural_ctrl_ros.maths.records import Array, Array6, Record
from neural_ctrl_ros.maths.rotations import (
    compose,
    from_rotation_vector,
    from_yaw,
    rotate,
    unrotate,
)
from neural_ctrl_ros.maths.vectors import UP, ZERO, Vec3, load, store
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.models.marine import LearnedMarineBody, MarineModel
from neural_ctrl_ros.models.residual import Residual
from neural_ctrl_ros.vehicles.allocation import Thrusts
from neural_ctrl_ros.vehicles.marine import MarineVehicle
from neural_ctrl_ros.vehicles.motion import POSE, VELOCITY, YAW, Loads, Motion, load_motion

_WRENCH = (0, 1, 2, 5, 3, 4)  # the part of the wrench in each channel


class MarineCraftMemory(Record):
    model: MarineModel
    residual: Residual
    inertia: Array6  # the file's
    turn_time: float  # by which the drive anticipates a turn
    thrusts: Thrusts


@component
class MarineCraft(NamedTuple):
    dynamics: LearnedMarineBody
    memory: MarineCraftMemory

    def read_sent(self, now: Situation, effort: Array) -> None:
        for i in range(6):
            effort[i] = now.sent[_WRENCH[i]] / self.memory.inertia[_WRENCH[i]]

    def sight(self, now: Situation, actuators: Actuators, fresh: bool) -> Motion:
        return load_motion(now.state)

    def loads(self, motion: Motion, effort: Array) -> Loads:
        m, allocation = self.memory, self.memory.model.allocation
        for i in range(allocation.count):
            m.thrusts[i] = 0.0
            for j in range(6):
                m.thrusts[i] += (
                    allocation.inverse[i, _WRENCH[j]] * m.inertia[_WRENCH[j]] * effort[j]
                )
        return self.dynamics.actuator_loads(motion, m.thrusts)

    def imagine(self, now: Situation, k: int, lead: float, effort: Array) -> Motion:
        """On the reference, and rocking on as it does now."""
        motion, at = load_motion(now.state), now.horizon[k]
        rocking = motion.rates - unrotate(motion.attitude, UP * now.velocity[YAW])
        rocked = compose(motion.attitude, from_rotation_vector(rocking * lead))
        attitude = compose(from_yaw(at[POSE, YAW] - now.reference[POSE, YAW]), rocked)
        rates = rocking + unrotate(attitude, UP * at[VELOCITY, YAW])
        return Motion(ZERO, attitude, unrotate(attitude, load(at[VELOCITY], 0)), rates)

    def rocking(self, actuators: Actuators) -> Vec3:
        return ZERO

    def write_demand(self, now: Situation, effort: Array, demand: Array) -> None:
        turn = from_yaw(now.reference[VELOCITY, YAW] * self.memory.turn_time)
        store(demand, 0, rotate(compose(turn, load_motion(now.state).attitude), load(effort, 0)))
        demand[YAW] = effort[YAW]


def _describe(memory: MarineCraftMemory, model: ForwardModel) -> Array:
    vehicle = model.vehicle
    assert isinstance(vehicle, MarineVehicle)
    if not memory.inertia.any():
        memory.model.allocation = vehicle.allocation()
        memory.inertia = np.diag(vehicle.hydrodynamics().mass)
        memory.turn_time = vehicle.delay + vehicle.lag
    return np.tile([model.values["lag"], 0.0, 0.0], (CHANNELS, 1))


MARINE = Kind(
    axes=4,
    slow=("roll", "pitch", "righting"),
    sudden={"gain": 0.1, "buoyancy": 0.1},
    surroundings=(
        (0.05, 0.45, 1.3, 8.0, 0.01),  # turbulence
        (0.1, 1.0, 0.2, 2.0, 0.01),  # swell
        (0.1, 1.6, 0.2, 2.5, 0.01),  # chop
    ),
    vertical_flow=0.5,
    cautious_rung=4,
    unproven_rung=7,  # the fast layer learns this timing too
    highest_rung=10,
    settling_time=1.0,
    timing="lag",
    feedback=(([0, 1, 2], 1.0, 0.0), ([3], 0.6, 0.0)),
    closing_speed=0.3,
    correction=1.5,
    describe=_describe,
)
