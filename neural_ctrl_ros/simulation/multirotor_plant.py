"""The true multirotor: its autopilot, each rotor, the battery, the air and the ground at z = 0.

The autopilot mixes with the nominal file. All that follows is the plant's own, and unknown to
the controller.
"""

import math
from typing import NamedTuple

import numpy as np

from neural_ctrl_ros.maths.kernels import component, kernel
from neural_ctrl_ros.maths.records import Array, Array3, Array6, Record
from neural_ctrl_ros.maths.rotations import from_yaw, rotate, unrotate, yaw_of
from neural_ctrl_ros.maths.vectors import UP, ZERO, Vec3, load, over, store, times
from neural_ctrl_ros.simulation.flow import Flow, advance_flow
from neural_ctrl_ros.vehicles.airframe import FlyingBody
from neural_ctrl_ros.vehicles.allocation import Allocation, Thrusts, combine
from neural_ctrl_ros.vehicles.attitude import (
    AttitudeLoop,
    integrate_trim,
    rate_error,
    spin_demand,
)
from neural_ctrl_ros.vehicles.mixer import mix
from neural_ctrl_ros.vehicles.motion import Loads, Motion, integrate, load_motion, store_motion
from neural_ctrl_ros.vehicles.multirotor_drive import THRUST, TORQUE, YAW_RATE, commanded_attitude

_MAX_GROUND_EFFECT = 0.25  # in 1 / (1 − this)


class Autopilot(Record):
    holds_attitude: bool  # or else it only mixes
    loop: AttitudeLoop
    inertia: Array3  # as it believes
    spin: Array3  # the angular acceleration that it measured last


class Rotors(Record):
    allocation: Allocation
    lag: float
    gains: Thrusts
    hover: float  # the nominal weight, N
    drag: float  # in their plane, at the thrust `hover`, N s/m
    cushion: float  # ground effect, m²
    charge: float  # the share of thrust that the battery still gives
    drain: float  # of that share, for each second at the thrust `hover`
    droop: float  # of that share, for each further such current drawn
    asked: Thrusts
    spun_up: Thrusts
    forces: Thrusts
    wrench: Array6


class Ground(Record):
    clearance: float
    touching: bool
    hardest_landing: float  # m/s


@component
class MultirotorPlant(NamedTuple):
    body: FlyingBody
    autopilot: Autopilot
    rotors: Rotors
    flow: Flow
    ground: Ground

    def move(
        self, state: Array, command: Array, rng: np.random.Generator, time: float, h: float
    ) -> None:
        motion, rotors = load_motion(state), self.rotors
        wind, _ = advance_flow(self.flow, rng, time, h)
        stabilise(self.autopilot, rotors, motion, command, 0.0 if self.ground.touching else h)
        spin_rotors(rotors, max(motion.position.z, self.ground.clearance), h)
        through_air = motion.velocity - unrotate(motion.attitude, wind)
        thrust = rotors.wrench[THRUST]
        force = UP * thrust - rotor_drag(rotors, thrust, through_air)
        moved = integrate(
            self.body, motion, Loads(force, load(rotors.wrench, TORQUE), wind, ZERO), h
        )
        moved = _meet_ground(self.ground, motion, moved)
        store(self.autopilot.spin, 0, over(moved.rates - motion.rates, Vec3(h, h, h)))
        store_motion(state, moved)


@kernel
def rotor_drag(rotors: Rotors, thrust: float, through_air: Vec3) -> Vec3:
    """In the body frame. It grows with the rotors' speed."""
    coefficient = rotors.drag * math.sqrt(max(thrust, 0.0) / rotors.hover)
    return Vec3(through_air.x, through_air.y, 0.0) * coefficient


@kernel
def stabilise(pilot: Autopilot, rotors: Rotors, motion: Motion, command: Array, h: float) -> None:
    torque, error = load(command, TORQUE), ZERO
    if pilot.holds_attitude:
        target = commanded_attitude(command)
        error = rate_error(pilot.loop, motion.attitude, motion.rates, target, command[YAW_RATE])
        torque = times(spin_demand(pilot.loop, error, load(pilot.spin, 0)), load(pilot.inertia, 0))
    if not mix(rotors.allocation, command[THRUST], torque, rotors.asked):
        integrate_trim(pilot.loop, error, h)


@kernel
def spin_rotors(rotors: Rotors, height: float, h: float) -> None:
    share, total = h / (rotors.lag + h / 2), 0.0
    for i in range(rotors.allocation.count):
        change = min(share, 1.0) * (rotors.asked[i] - rotors.spun_up[i])
        rotors.forces[i] = rotors.spun_up[i] + change / 2  # the mean over the step
        rotors.spun_up[i] += change
        total += rotors.forces[i] / rotors.hover
    current = total * math.sqrt(total)
    rotors.charge = max(rotors.charge - rotors.drain * current * h, 0.0)
    battery = max(rotors.charge - rotors.droop * (current - 1), 0.0)
    gain = battery / (1 - min(rotors.cushion / (height * height), _MAX_GROUND_EFFECT))
    for i in range(rotors.allocation.count):
        rotors.forces[i] *= rotors.gains[i] * gain
    combine(rotors.allocation, rotors.forces, rotors.wrench)


@kernel
def _meet_ground(ground: Ground, before: Motion, after: Motion) -> Motion:
    """The legs neither bounce nor slide, and stand the vehicle level."""
    ground.touching = after.position.z <= ground.clearance
    if not ground.touching:
        return after
    speed = -rotate(before.attitude, before.velocity).z
    ground.hardest_landing = max(ground.hardest_landing, speed)
    place = Vec3(before.position.x, before.position.y, ground.clearance)
    return Motion(place, from_yaw(yaw_of(before.attitude)), ZERO, ZERO)
