"""Quintic Hermite interpolation between knots.

A knot is a row of 13 numbers: its time, then pose, velocity and acceleration on the four axes.
Two knots may share a time, which makes a step.
"""

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.vehicles.motion import ACCELERATION, POSE, VELOCITY

KNOT_SIZE = 13


@kernel
def interpolate(knots: Array, count: int, time: float, setpoint: Array) -> None:
    """Write the setpoint at `time`. Beyond the first and last knot it is at rest."""
    if time < knots[0, 0] or time >= knots[count - 1, 0]:
        rest_at(knots[0 if time < knots[0, 0] else count - 1, 1:5], setpoint)
        return
    low, high = 0, count - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if knots[middle, 0] <= time else (low, middle)
    h = knots[high, 0] - knots[low, 0]
    s = (time - knots[low, 0]) / h
    for axis in range(4):
        p, v, a = knots[low, 1 + axis], knots[low, 5 + axis] * h, knots[low, 9 + axis] * h * h
        # What a constant acceleration would miss at the far knot.
        dp = knots[high, 1 + axis] - p - v - a / 2
        dv = knots[high, 5 + axis] * h - v - a
        da = knots[high, 9 + axis] * h * h - a
        c3, c4, c5 = 10 * dp - 4 * dv + da / 2, -15 * dp + 7 * dv - da, 6 * dp - 3 * dv + da / 2
        setpoint[POSE, axis] = p + s * (v + s * (a / 2 + s * (c3 + s * (c4 + s * c5))))
        setpoint[VELOCITY, axis] = (v + s * (a + s * (3 * c3 + s * (4 * c4 + s * 5 * c5)))) / h
        setpoint[ACCELERATION, axis] = (a + s * (6 * c3 + s * (12 * c4 + s * 20 * c5))) / (h * h)


@kernel
def rest_at(pose: Array, setpoint: Array) -> None:
    for axis in range(4):
        setpoint[POSE, axis] = pose[axis]
        setpoint[VELOCITY, axis] = setpoint[ACCELERATION, axis] = 0.0


def interpolate_all(knots: Array, times: Array, setpoints: Array) -> None:
    for i in range(len(times)):
        interpolate(knots, len(knots), times[i], setpoints[i])
