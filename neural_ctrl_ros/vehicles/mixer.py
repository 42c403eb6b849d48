"""From thrust and torque to the force of each rotor, none of which can pull."""

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.vectors import Vec3
from neural_ctrl_ros.vehicles.allocation import Allocation


@kernel
def mix(allocation: Allocation, thrust: float, torque: Vec3, forces: Array) -> bool:
    """Write the rotors' forces, and return whether roll and pitch torque was cut.

    Thrust gives way to roll and pitch, but is never raised for them. Yaw gets what is left.
    """
    inverse, count, highest = allocation.inverse, allocation.count, allocation.highest
    for i in range(count):
        forces[i] = inverse[i, 3] * torque.x + inverse[i, 4] * torque.y
        if inverse[i, 2] * thrust + forces[i] > highest:
            thrust = max((highest - forces[i]) / inverse[i, 2], min(thrust, count * highest / 2))
    tilting = turning = 1.0
    for i in range(count):
        tilting = _fitting(allocation, inverse[i, 2] * thrust, forces[i], tilting)
    for i in range(count):
        forces[i] = inverse[i, 2] * thrust + forces[i] * tilting
        turning = _fitting(allocation, forces[i], inverse[i, 5] * torque.z, turning)
    for i in range(count):
        force = forces[i] + inverse[i, 5] * torque.z * turning
        forces[i] = min(max(force, allocation.lowest), highest)
    return tilting < 1


@kernel
def _fitting(allocation: Allocation, force: float, extra: float, share: float) -> float:
    """`share`, or as much of `extra` as a rotor that already gives `force` has room for."""
    room = max(allocation.highest - force if extra > 0 else force - allocation.lowest, 0.0)
    return room / abs(extra) if abs(extra) * share > room + 1e-9 else share
