"""A multirotor's effort: its tilt towards east and north, its upward thrust, and all its thrust.

Tilt is times g, and thrust is over the file's mass, so that all are accelerations.
The tilt is measured, and so corrects the model of its lag.
"""

import math
from typing import NamedTuple

import numpy as np

from neural_ctrl_ros.controllers.interface import Situation
from neural_ctrl_ros.controllers.predictive.actuators import CHANNELS, Actuators
from neural_ctrl_ros.controllers.predictive.priming import Kind
from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import component, kernel
from neural_ctrl_ros.maths.records import Array, Array3, Record
from neural_ctrl_ros.maths.rotations import (
    compose,
    from_rotation_vector,
    from_yaw,
    rotate,
    unrotate,
    yaw_of,
)
from neural_ctrl_ros.maths.vectors import UP, ZERO, Vec3, cross, fill, load, norm, shortened, store
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.models.multirotor import LearnedFlyingBody, MultirotorModel
from neural_ctrl_ros.models.residual import Residual
from neural_ctrl_ros.vehicles.motion import GRAVITY, POSE, VELOCITY, YAW, Loads, Motion, load_motion
from neural_ctrl_ros.vehicles.multirotor import MultirotorVehicle

_UPWARD, _THRUST = 2, 4
_STEEPEST = 1.2  # rad
_RESERVE = 1.05  # times the weight
_TILT_SMOOTHING = 5.0  # rad/s; above it the tilt comes from the rates


class AerialCraftMemory(Record):
    model: MultirotorModel
    residual: Residual
    tilt: Array3
    tilt_rate: Array3
    most: float  # thrust


@component
class AerialCraft(NamedTuple):
    dynamics: LearnedFlyingBody
    memory: AerialCraftMemory

    def read_sent(self, now: Situation, effort: Array) -> None:
        fill(effort, 0.0)
        store(effort, 0, _tilt_of(load(now.granted, 0)) * GRAVITY)
        effort[_UPWARD], effort[_THRUST] = (
            now.granted[2],
            now.sent[2] / self.memory.model.frame.mass,
        )

    def sight(self, now: Situation, actuators: Actuators, fresh: bool) -> Motion:
        m, motion, h = self.memory, load_motion(now.state), 1e-3
        axis = rotate(motion.attitude, UP)
        measured = _tilt_of(axis)
        rate = (
            _tilt_of(axis + cross(rotate(motion.attitude, motion.rates), axis) * h) - measured
        ) * (1 / h)
        if not now.measured:  # the model's own tilt is the best guess in a gap
            measured = Vec3(actuators.state[0, 0], actuators.state[1, 0], 0.0) * (1 / GRAVITY)
            rate = Vec3(actuators.state[0, 1], actuators.state[1, 1], 0.0) * (1 / GRAVITY)
        tilt = load(m.tilt, 0) + (load(m.tilt_rate, 0) + rate) * (now.dt / 2)
        tilt = tilt + (measured - tilt) * (
            1.0 if fresh or not now.measured else blend(_TILT_SMOOTHING, now.dt)
        )
        store(m.tilt, 0, tilt)
        store(m.tilt_rate, 0, rate)
        for i in range(2):
            x = actuators.state[i]
            x[2] += 0.0 if fresh else (rate[i] * GRAVITY - x[1]) * 0.5 / max(now.dt, 0.02)
            x[0], x[1] = tilt[i] * GRAVITY, rate[i] * GRAVITY
        return _tilted(tilt, yaw_of(motion.attitude), load(now.velocity, 0))

    def loads(self, motion: Motion, effort: Array) -> Loads:
        model = self.memory.model
        return Loads(
            UP * (model.thrust_gain * model.frame.mass * effort[_THRUST]), ZERO, ZERO, ZERO
        )

    def imagine(self, now: Situation, k: int, lead: float, effort: Array) -> Motion:
        tilt = shortened(Vec3(effort[0], effort[1], 0.0) * (1 / GRAVITY), _STEEPEST)
        effort[_THRUST] = effort[_UPWARD] / math.cos(norm(tilt))
        return _tilted(tilt, now.horizon[k, POSE, YAW], load(now.horizon[k, VELOCITY], 0))

    def rocking(self, actuators: Actuators) -> Vec3:
        return cross(UP, Vec3(actuators.state[0, 1], actuators.state[1, 1], 0.0)) * (1 / GRAVITY)

    def write_demand(self, now: Situation, effort: Array, demand: Array) -> None:
        tilt = shortened(Vec3(effort[0], effort[1], 0.0) * (1 / GRAVITY), _STEEPEST)
        angle, m = max(norm(tilt), 1e-9), self.memory
        # The drive would give all thrust to a climb. Past holding the height, tilt comes first.
        upward = min(
            effort[_UPWARD], max(m.most * math.cos(angle), _RESERVE * GRAVITY / m.model.thrust_gain)
        )
        store(demand, 0, tilt * (max(upward, 1.0) * math.tan(angle) / angle))
        demand[2], demand[YAW] = upward, 0.0


@kernel
def _tilt_of(axis: Vec3) -> Vec3:
    """The angle from the vertical, along the direction in which `axis` leans."""
    lean = Vec3(axis.x, axis.y, 0.0)
    return lean * (math.atan2(norm(lean), axis.z) / max(norm(lean), 1e-12))


@kernel
def _tilted(tilt: Vec3, yaw: float, velocity: Vec3) -> Motion:
    attitude = compose(from_rotation_vector(cross(UP, tilt)), from_yaw(yaw))
    return Motion(ZERO, attitude, unrotate(attitude, velocity), ZERO)


def _describe(memory: AerialCraftMemory, model: ForwardModel) -> Array:
    assert isinstance(model.vehicle, MultirotorVehicle)
    vehicle = model.vehicle
    memory.model.frame = vehicle.airframe()
    memory.most = vehicle.envelope.max_thrust * vehicle.full_thrust / vehicle.mass
    lags, late = (
        np.tile([model.values["lag"], 0.0, 0.0], (CHANNELS, 1)),
        model.values["attitude_lag"],
    )
    lags[:2] = late, late**2 / 2, late**3 / 8  # Butterworth
    return lags


AERIAL = Kind(
    axes=3,
    slow=("attitude", "torque"),
    sudden={"thrust_gain": 2.0},
    surroundings=(
        (0.5, 2.2, 2.3, 20.0, 0.02),  # gusts
        (0.08, 2.2, 2.3, 20.0, 0.02),  # calm
        (1.8, 1.0, 0.7, 12.0, 0.02),  # a wind that swings
    ),
    vertical_flow=0.3,
    cautious_rung=4,
    unproven_rung=4,
    highest_rung=9,
    settling_time=0.0,
    timing="attitude_lag",
    # A brisk tilt can saturate the rotors of a quick attitude loop, so the tilt is gentle.
    feedback=(([0, 1], 1.0, 4.0), ([2], 0.7, 0.5)),
    closing_speed=0.7,
    correction=3.0,
    describe=_describe,
)
