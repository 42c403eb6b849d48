"""The true underwater vehicle: each thruster, the battery, the water and a tether.

The wrench is allocated and turned into throttle with the nominal file, as a bridge does it. All
that follows is the plant's own, and unknown to the controller.
"""

from typing import NamedTuple

import numpy as np

from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import component, kernel
from neural_ctrl_ros.maths.records import Array, Array3, Array6, Record
from neural_ctrl_ros.maths.rotations import rotate, unrotate
from neural_ctrl_ros.maths.vectors import Vec3, cross, dot, load, shortened
from neural_ctrl_ros.simulation.flow import Flow, advance_flow
from neural_ctrl_ros.vehicles.allocation import Allocation, Thrusts, allocate, combine
from neural_ctrl_ros.vehicles.fossen import SubmergedBody
from neural_ctrl_ros.vehicles.motion import Loads, Motion, integrate, load_motion, store_motion
from neural_ctrl_ros.vehicles.thrusters import CurveTable, curve_at, throttle_for, thrust_of


class Propulsion(Record):
    allocation: Allocation
    curves: CurveTable
    assumed_voltage: float
    lag: float
    gains: Thrusts
    dead_band_errors: Thrusts
    inflow_loss: float  # share of thrust lost for each m/s of inflow
    open_voltage: float
    resistance: float  # ohm
    drain: float  # V lost for each ampere-second
    current: float
    asked: Thrusts
    bollard: Thrusts
    forces: Thrusts
    wrench: Array6


class Tether(Record):
    anchor: Array3  # world
    attachment: Array3  # body
    stiffness: float
    max_pull: float


@component
class MarinePlant(NamedTuple):
    body: SubmergedBody
    propulsion: Propulsion
    flow: Flow
    tether: Tether

    def move(
        self, state: Array, command: Array, rng: np.random.Generator, time: float, h: float
    ) -> None:
        allocate(self.propulsion.allocation, command, self.propulsion.asked)
        self.swim(state, rng, time, h)

    def swim(self, state: Array, rng: np.random.Generator, time: float, h: float) -> None:
        """Under the forces in `propulsion.asked`."""
        motion, tether = load_motion(state), self.tether
        flow, flow_rate = advance_flow(self.flow, rng, time, h)
        propel(self.propulsion, motion.velocity - unrotate(motion.attitude, flow), h)
        pull = tether_pull(tether, motion)
        force = load(self.propulsion.wrench, 0) + pull
        torque = load(self.propulsion.wrench, 3) + cross(load(tether.attachment, 0), pull)
        store_motion(state, integrate(self.body, motion, Loads(force, torque, flow, flow_rate), h))


@kernel
def tether_pull(tether: Tether, motion: Motion) -> Vec3:
    """In the body frame."""
    end = motion.position + rotate(motion.attitude, load(tether.attachment, 0))
    pull = shortened((load(tether.anchor, 0) - end) * tether.stiffness, tether.max_pull)
    return unrotate(motion.attitude, pull)


@kernel
def propel(p: Propulsion, through_water: Vec3, h: float) -> None:
    """From `asked` to `forces` and `wrench`."""
    assumed = curve_at(p.curves, p.assumed_voltage)
    actual = curve_at(p.curves, p.open_voltage - p.resistance * p.current)
    share, full, matrix = blend(1 / p.lag, h), thrust_of(actual, 1.0), p.allocation.matrix
    p.current = 0.0
    for i in range(p.allocation.count):
        throttle = throttle_for(assumed, p.asked[i])
        if throttle != 0:
            throttle -= p.dead_band_errors[i] if throttle > 0 else -p.dead_band_errors[i]
        p.bollard[i] += share * (thrust_of(actual, throttle) - p.bollard[i])
        inflow = dot(Vec3(matrix[0, i], matrix[1, i], matrix[2, i]), through_water)
        kept = 1 - p.inflow_loss * (inflow if p.bollard[i] > 0 else -inflow)
        p.forces[i] = p.gains[i] * p.bollard[i] * min(max(kept, 0.0), 1.2)
        load_share = abs(p.bollard[i]) / full
        p.current += actual.peak_current * load_share * np.sqrt(load_share)
    p.open_voltage -= p.drain * p.current * h
    combine(p.allocation, p.forces, p.wrench)
