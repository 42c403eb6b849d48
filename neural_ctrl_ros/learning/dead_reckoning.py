"""Surge and sway of an underwater vehicle that has no sensor for them.

They are not fitted, but they turn and tilt the hull. So a free run starts from what the vehicle
file makes of the commands, in still water.
"""

import numpy as np

from neural_ctrl_ros.learning.experience import Stretch
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.physics import Physics
from neural_ctrl_ros.vehicles.marine import MarineVehicle


def reckoned(stretch: Stretch, vehicle: MarineVehicle) -> Array:
    """The two velocities at each stamp, from rest. Drag is implicit, so that any step is stable."""
    hull, times = vehicle.hydrodynamics(), stretch.times
    mass_x, mass_y = np.diag(hull.mass)[:2].tolist()
    linear_x, linear_y = vehicle.linear_damping[:2]
    quadratic_x, quadratic_y = vehicle.quadratic_damping[:2]
    forces = stretch.sent.held_at(np.maximum(times - vehicle.delay - vehicle.lag, times[0]))[:, :2]
    rows = np.column_stack([np.diff(times, prepend=times[0]), forces, stretch.states[:, 12]])
    u = v = 0.0
    velocities = []
    for dt, force_x, force_y, rate in rows.tolist():
        momentum = mass_x * u + dt * (force_x + mass_y * v * rate)
        u = momentum / (mass_x + dt * (linear_x + quadratic_x * abs(u)))
        momentum = mass_y * v + dt * (force_y - mass_x * u * rate)
        v = momentum / (mass_y + dt * (linear_y + quadratic_y * abs(v)))
        velocities.append((u, v))
    return np.array(velocities)


def horizontal_parameters(physics: Physics) -> list[int]:
    """The places of those that only a measured surge and sway can show."""
    words = ("surge", "sway", "current")
    return [i for i, p in enumerate(physics.parameters) if any(w in p.name for w in words)]
