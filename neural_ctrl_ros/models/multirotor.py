"""The physics that is learned of a multirotor.

It is the simulator's `FlyingBody` in a steady horizontal wind. Motion shows only thrust over
mass and torque over inertia, so mass and inertia stay the file's. The inputs are the thrust, the
torque, and then the attitude and yaw rate asked of an autopilot. Under an autopilot the torque
comes from the loop of `vehicles.attitude`, with a learned lag and gain.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from neural_ctrl_ros.maths.kernels import component, kernel
from neural_ctrl_ros.maths.records import Array, Array3, Record
from neural_ctrl_ros.maths.rotations import Quat, compose, normalised, unrotate
from neural_ctrl_ros.maths.vectors import UP, ZERO, Vec3, cross, fill, load, over, store, times
from neural_ctrl_ros.models.findings import flow_finding, time_finding
from neural_ctrl_ros.models.physics import (
    CELL,
    CELLS,
    CELLS_A_STEP,
    CHANGING,
    LAG,
    LASTING,
    LEAD_CELLS,
    Doubt,
    Parameter,
    factor,
    timing,
)
from neural_ctrl_ros.models.residual import Residual, correction
from neural_ctrl_ros.vehicles.airframe import Airframe, FlyingBody
from neural_ctrl_ros.vehicles.attitude import (
    AttitudeLoop,
    attitude_loop,
    integrate_trim,
    rate_error,
    spin_demand,
)
from neural_ctrl_ros.vehicles.motion import Loads, Motion
from neural_ctrl_ros.vehicles.multirotor import MultirotorVehicle
from neural_ctrl_ros.vehicles.multirotor_drive import ATTITUDE, THRUST, YAW_RATE

_ATTITUDE_LAG, _THRUST, _LINEAR, _QUADRATIC, _WIND, _TURNING = 2, 3, 4, 5, 6, 8
_TARGET, _YAW_RATE = ATTITUDE - THRUST, YAW_RATE - THRUST  # among the inputs
_MISMATCH = 0.06
_QUICKEST = 0.03  # s; a loop with less lag cannot be integrated cell by cell


class MultirotorModel(Record):
    frame: Airframe
    wind: Array3
    thrust_gain: float
    attitude_lag: float
    torque_gain: float
    lag: float
    takes_attitude: bool
    loop: AttitudeLoop


@component
class LearnedFlyingBody(NamedTuple):
    model: MultirotorModel
    residual: Residual

    def accelerate(self, motion: Motion, loads: Loads) -> tuple[Vec3, Vec3]:
        """`loads.flow` is what the air does beyond the learned wind."""
        frame, flow = self.model.frame, loads.flow + load(self.model.wind, 0)
        linear, angular = FlyingBody(frame).accelerate(
            motion, Loads(loads.force, loads.torque, flow, ZERO)
        )
        if not self.residual.active:
            return linear, angular
        push, twist = loads.force * (1 / frame.mass), over(loads.torque, load(frame.inertia, 0))
        through_air = motion.velocity - unrotate(motion.attitude, flow)
        more, more_angular = correction(self.residual, through_air, motion.rates, push, twist)
        return linear + more, angular + more_angular

    def actuator_loads(self, motion: Motion, inputs: Array) -> Loads:
        torque = load(inputs, 1) * self.model.torque_gain
        return Loads(UP * (self.model.thrust_gain * inputs[0]), torque, ZERO, ZERO)

    def steer(self, start: Motion, delayed: Array, felt: Array) -> None:
        if self.model.takes_attitude:
            _hold_attitude(self.model, start, delayed, felt)

    def set_values(self, values: Array) -> None:
        model, frame = self.model, self.model.frame
        model.lag, model.attitude_lag = values[LAG], values[_ATTITUDE_LAG]
        model.thrust_gain, model.torque_gain = values[_THRUST], values[_TURNING]
        frame.linear_drag = values[_LINEAR] * frame.mass
        frame.quadratic_drag = values[_QUADRATIC] * frame.mass
        model.wind[0], model.wind[1] = values[_WIND], values[_WIND + 1]


@kernel
def _hold_attitude(model: MultirotorModel, start: Motion, delayed: Array, felt: Array) -> None:
    """Run the autopilot through the lead, for the state of its rotors, and on from `start`."""
    loop, gain, inertia = model.loop, model.torque_gain, load(model.frame.inertia, 0)
    damping = max(4 * model.lag / model.attitude_lag - 1, 0.0)
    for i in range(2):
        loop.attitude_gain[i] = 1 / model.attitude_lag
        loop.rate_gain[i] = 2 * (1 + damping) / model.attitude_lag
    fill(loop.trim, 0.0)
    # The loop's damping quickens the rotors' lag and weakens their answer, which is solved exactly.
    stiffer = 1 + gain * damping
    answer = Vec3(gain / stiffer, gain / stiffer, gain)
    tilt_cells, yaw_cells = model.lag / stiffer / CELL, model.lag / CELL
    kept = Vec3(math.exp(-1 / tilt_cells), math.exp(-1 / tilt_cells), math.exp(-1 / yaw_cells))
    mean_kept = times(Vec3(1.0, 1.0, 1.0) - kept, Vec3(tilt_cells, tilt_cells, yaw_cells))
    attitude = _target(delayed[0])
    rates, spin, total = UP * delayed[0, _YAW_RATE], ZERO, ZERO
    for cell in range(CELLS):
        if cell == LEAD_CELLS:
            attitude, rates = start.attitude, start.rates
        row, midway = delayed[cell], _turned(attitude, rates * (CELL / 2))
        error = rate_error(loop, midway, rates + spin * (CELL / 2), _target(row), row[_YAW_RATE])
        settled = times(spin_demand(loop, error, ZERO), answer)
        integrate_trim(loop, error, CELL)
        mean = settled + times(spin - settled, mean_kept)
        spin = settled + times(spin - settled, kept)
        attitude = _turned(attitude, (rates + mean * (CELL / 2)) * CELL)
        rates = rates + mean * CELL
        if cell >= LEAD_CELLS:
            total = total + times(inertia, mean) + cross(rates, times(inertia, rates))
            if (cell - LEAD_CELLS + 1) % CELLS_A_STEP == 0:
                step = (cell - LEAD_CELLS) // CELLS_A_STEP
                store(felt[step], 1, total * (1 / (CELLS_A_STEP * gain)))
                total = ZERO


@kernel
def _target(inputs: Array) -> Quat:
    return Quat(inputs[_TARGET], load(inputs, _TARGET + 1))


@kernel
def _turned(attitude: Quat, small_turn: Vec3) -> Quat:
    return normalised(compose(attitude, Quat(1.0, small_turn * 0.5)))


class MultirotorPhysics:
    least_disturbance = 0.5  # an autopilot's integrator is not seen
    least_rate = 0.015  # the tilting of a hover shows the attitude loop

    def __init__(self, vehicle: MultirotorVehicle) -> None:
        self._vehicle = vehicle
        self.typical_inputs = np.repeat([5.0, 1.0, 10.0, 10.0], 3)
        self.disturbance = np.repeat([0.3, 0.4], 3)
        attitude_lag = factor("attitude_lag", "s", vehicle.attitude_lag, 0.4, 4.0, LASTING)
        self.parameters = [
            *timing(vehicle),
            replace(attitude_lag, lowest=max(attitude_lag.lowest, _QUICKEST)),
            factor("thrust_gain", "", 1.0, 0.15, 3.0, CHANGING),
            Parameter("linear_drag", "1/s", vehicle.linear_drag, 0.15, 0.0, 10.0, LASTING),
            factor("quadratic_drag", "1/m", max(vehicle.quadratic_drag, 1e-3), 0.6, 20.0, LASTING),
            Parameter("wind_east", "m/s", 0.0, 5.0, -30.0, 30.0, CHANGING),
            Parameter("wind_north", "m/s", 0.0, 5.0, -30.0, 30.0, CHANGING),
            factor("torque_gain", "", 1.0, 0.2, 3.0, LASTING),
        ]

    def dynamics(self) -> LearnedFlyingBody:
        vehicle = self._vehicle
        model = MultirotorModel(
            frame=vehicle.airframe(),
            takes_attitude=vehicle.takes_attitude,
            loop=attitude_loop(vehicle.attitude_lag, vehicle.lag),
        )
        return LearnedFlyingBody(model, Residual())

    def inputs(self, commands: Array) -> Array:
        """Each attitude takes the sign nearer to the one before, so that means make sense."""
        inputs = commands[:, THRUST : YAW_RATE + 1].copy()
        targets = inputs[:, _TARGET:_YAW_RATE]
        flips = np.where((targets[1:] * targets[:-1]).sum(axis=1) < 0, -1.0, 1.0)
        targets[1:] *= np.cumprod(flips)[:, None]
        return inputs

    def mismatch(self, inputs: Array) -> Array:
        return np.full(len(self.parameters), _MISMATCH)

    def findings(self, values: Mapping[str, float], doubt: Doubt) -> list[str]:
        found = time_finding("attitude_lag", values, doubt)
        gain, unsure = values["thrust_gain"], doubt({"thrust_gain": 1})
        if abs(gain - 1) > max(0.03, 3 * unsure):
            found.append(
                f"thrust over mass is {100 * gain:.0f} % of the file's (±{200 * unsure:.0f} %)"
            )
        return found + flow_finding("wind", 0.5, values, doubt)
