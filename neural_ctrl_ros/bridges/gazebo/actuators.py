"""What stands between a command and Gazebo's actuators: the same code as in our own plants.

Under water that is the allocation, each thruster's curve, lag and errors, and the battery. In the
air it is the autopilot's attitude loop and mixer, the battery and the ground effect. The rotors'
lag is Gazebo's.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from neural_ctrl_ros.maths.records import Array3, Record
from neural_ctrl_ros.maths.rotations import unrotate
from neural_ctrl_ros.maths.vectors import copy, load, store
from neural_ctrl_ros.simulation.flow import advance_flow
from neural_ctrl_ros.simulation.marine_plant import MarinePlant, propel
from neural_ctrl_ros.simulation.multirotor_plant import MultirotorPlant, spin_rotors, stabilise
from neural_ctrl_ros.simulation.simulator import WorldMemory
from neural_ctrl_ros.vehicles.allocation import Thrusts, allocate
from neural_ctrl_ros.vehicles.motion import load_motion

_TOUCHING = 0.005  # m above the ground


class Actuation(Record):
    values: Thrusts  # N for each thruster; for each rotor, its share of the full speed
    flow: Array3
    rates: Array3  # at the step before


class GazeboActuators(NamedTuple):
    plant: Any
    rng: np.random.Generator
    memory: WorldMemory
    out: Actuation


def drive_thrusters(rig: GazeboActuators, slot: int, time: float, h: float) -> None:
    """One step of the physics, on the command in that slot of the queue."""
    plant: MarinePlant = rig.plant
    motion = load_motion(rig.memory.truth)
    flow, _ = advance_flow(plant.flow, rig.rng, time, h)
    through_water = motion.velocity - unrotate(motion.attitude, flow)
    allocate(plant.propulsion.allocation, rig.memory.queue[slot], plant.propulsion.asked)
    propel(plant.propulsion, through_water, h)
    copy(rig.out.values, plant.propulsion.forces)
    store(rig.out.flow, 0, flow)


def drive_rotors(rig: GazeboActuators, slot: int, time: float, h: float) -> None:
    plant: MultirotorPlant = rig.plant
    motion, rotors, clearance = load_motion(rig.memory.truth), plant.rotors, plant.ground.clearance
    wind, _ = advance_flow(plant.flow, rig.rng, time, h)
    store(rig.out.flow, 0, wind)
    store(plant.autopilot.spin, 0, (motion.rates - load(rig.out.rates, 0)) * (1 / h))
    store(rig.out.rates, 0, motion.rates)
    flying = motion.position.z > clearance + _TOUCHING
    stabilise(plant.autopilot, rotors, motion, rig.memory.queue[slot], h if flying else 0.0)
    copy(rotors.spun_up, rotors.asked)
    spin_rotors(rotors, max(motion.position.z, clearance), h)
    for i in range(rotors.allocation.count):
        rig.out.values[i] = math.sqrt(rotors.forces[i] / rotors.allocation.highest)
