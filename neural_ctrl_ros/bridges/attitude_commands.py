"""What the bridges to multirotors ask of a command of attitude and thrust."""

import math
from collections.abc import Sequence

from neural_ctrl_ros.maths.rotations import Quat, normalised, tilt_of
from neural_ctrl_ros.maths.vectors import Vec3
from neural_ctrl_ros.vehicles.multirotor import MultirotorVehicle
from neural_ctrl_ros.vehicles.multirotor_drive import ATTITUDE, THRUST, YAW_RATE

OVERSIZE = 1.1  # of the vehicle's limits; a larger command is a mistake, not rounding


def quaternion(values: Sequence[float]) -> Quat:
    w, x, y, z = values
    return normalised(Quat(w, Vec3(x, y, z)))


def attitude_of(command: Sequence[float]) -> Quat:
    return quaternion(command[ATTITUDE:YAW_RATE])


def why_impossible(command: Sequence[float], vehicle: MultirotorVehicle, steepest: float) -> str:
    if not 0 <= (thrust := command[THRUST]) <= OVERSIZE * vehicle.full_thrust:
        return f"a command's thrust is {thrust:.3g} N, which the rotors cannot give"
    if abs(math.hypot(*command[ATTITUDE:YAW_RATE]) - 1) > 0.01:
        return "a command's quaternion is not of unit length"
    if (tilt := tilt_of(attitude_of(command))) > steepest:
        return f"a command tilts by {tilt:.2f} rad, past {steepest:.2f}"
    return ""


def least_thrust_aloft(vehicle: MultirotorVehicle) -> float:
    """N; well under anything that the controller asks for in flight."""
    return vehicle.envelope.min_thrust * vehicle.full_thrust / 2
