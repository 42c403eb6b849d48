"""The box that comes nearest, in Stonefish's physics, to a vehicle file.

Stonefish has one mass for all three axes, and takes buoyancy from the shape. Along an axis its
drag is ρ Cf A v + ½ ρ Cd S v³, with A the area of the faces along the flow and S that facing it.
Rotational damping follows from the same faces, and cannot be set.
"""

from dataclasses import dataclass

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.vehicles.marine import MarineVehicle
from neural_ctrl_ros.vehicles.motion import GRAVITY

WATER_DENSITY = 1000.0
_PROPORTIONS = np.array([4.0, 3.0, 2.0])  # length, width and height of an open-frame ROV
# On 0 ≤ x ≤ 1, the least-squares fit of x² by a x + b x³.
_LINEAR_SHARE, _CUBIC_SHARE = 5 / 16, 35 / 48


@dataclass(frozen=True)
class Hull:
    mass: float
    inertia: Array
    size: Array
    centre: Array  # forward, left and up from the centre of gravity
    viscous_drag: Array
    cubic_drag: Array  # Stonefish calls it quadratic


def hull_of(vehicle: MarineVehicle) -> Hull:
    """The mean added mass is carried as enclosed water, so net lift and righting are the file's."""
    added = float(np.mean(vehicle.added_mass[:3]))
    buoyancy = vehicle.buoyancy + added * GRAVITY
    volume = buoyancy / (WATER_DENSITY * GRAVITY)
    size = _PROPORTIONS * np.cbrt(volume / _PROPORTIONS.prod())
    facing = volume / size
    along = 2 * (facing.sum() - facing)
    quadratic, speed = np.array(vehicle.quadratic_damping[:3]), vehicle.limits.speed
    linear = vehicle.linear_damping[:3] + _LINEAR_SHARE * quadratic * speed
    return Hull(
        mass=vehicle.mass + added,
        inertia=np.add(vehicle.inertia, vehicle.added_mass[3:]),
        size=size,
        centre=np.array(vehicle.centre_of_buoyancy) * vehicle.buoyancy / buoyancy,
        viscous_drag=linear / (WATER_DENSITY * along),
        cubic_drag=_CUBIC_SHARE * quadratic / speed / (WATER_DENSITY / 2 * facing),
    )
