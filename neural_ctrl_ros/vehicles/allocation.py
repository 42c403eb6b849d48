"""From a body wrench to the force of each thruster, and back."""

from typing import Annotated

import numpy as np

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Array6, Record

MAX_THRUSTERS = 12
Thrusts = Annotated[Array, MAX_THRUSTERS]
_PRIORITY = (2, 5, 0, 1, 3, 4)  # heave, yaw, surge, sway, roll, pitch


class Allocation(Record):
    count: int
    matrix: Annotated[Array, 6, MAX_THRUSTERS]  # wrench = matrix @ forces
    inverse: Annotated[Array, MAX_THRUSTERS, 6]
    driven: Array6  # 1 for each part of the wrench that can be chosen freely
    lowest: float  # N, for each thruster
    highest: float


def make_allocation(matrix: Array, lowest: float, highest: float) -> Allocation:
    """Least-squares allocation over the axes that the frame can drive independently.

    An axis that it cannot, such as pitch on a six-thruster BlueROV2, is left out of the inverse:
    a demand on it must not be paid for with an error on another.
    """
    rows: list[int] = []
    for row in _PRIORITY:
        if np.linalg.matrix_rank(matrix[[*rows, row]], tol=1e-2) > len(rows):
            rows.append(row)
    count = matrix.shape[1]
    allocation = Allocation(count=count, lowest=lowest, highest=highest)
    allocation.matrix[:, :count] = matrix
    allocation.inverse[:count, rows] = np.linalg.pinv(matrix[rows])
    allocation.driven[rows] = 1.0
    return allocation


@kernel
def allocate(allocation: Allocation, wrench: Array, forces: Array) -> float:
    """Write the forces of a reversible set of thrusters, and return the share of their limit.

    Above 1, all forces are divided by that share, which keeps the wrench's direction.
    """
    usage = 0.0
    for i in range(allocation.count):
        force = 0.0
        for j in range(6):
            force += allocation.inverse[i, j] * wrench[j]
        forces[i] = force
        usage = max(usage, force / (allocation.highest if force > 0 else allocation.lowest))
    if usage > 1:
        for i in range(allocation.count):
            forces[i] /= usage
    return usage


@kernel
def combine(allocation: Allocation, forces: Array, wrench: Array) -> None:
    """Write the wrench that `forces` give."""
    for j in range(6):
        wrench[j] = 0.0
        for i in range(allocation.count):
            wrench[j] += allocation.matrix[j, i] * forces[i]
