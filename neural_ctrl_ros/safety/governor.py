"""The reference governor: whatever is asked, the law sees a reference that it can follow.

The governed setpoint is a double integrator. It takes the asked acceleration, plus a bounded
correction that closes any gap in a straight line. On a smooth, feasible path the two coincide;
a far goal, a replaced trajectory or a fresh start becomes a gentle approach.
"""

import math

from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.maths.rotations import wrap
from neural_ctrl_ros.maths.vectors import ZERO, Vec3, clip, dot, load, norm, shortened, store
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.trajectories.fence import MARGIN, Fence, fence_bounds
from neural_ctrl_ros.vehicles.motion import ACCELERATION, POSE, VELOCITY, YAW, Setpoint
from neural_ctrl_ros.vehicles.vehicle import MotionLimits

_BANDWIDTH = 4.0  # rad/s on velocity; a quarter of it on position is critically damped


class Approach(Settings):
    speed: float = parameter(0.3, "speed of the approach to a far reference", "m/s", (0.01, 20))
    acceleration: float = parameter(0.3, "its acceleration", "m/s²", (0.01, 20))
    yaw_rate: float = parameter(0.5, "its rate of turn", "rad/s", (0.01, 10))
    yaw_acceleration: float = parameter(0.6, "its angular acceleration", "rad/s²", (0.01, 20))


class Governor(Record):
    approach: Approach
    limits: MotionLimits
    setpoint: Setpoint
    asked_acceleration: Array4  # at the last step, as far as it was granted


@kernel
def restart_governor(governor: Governor, pose: Array, velocity: Array) -> None:
    for axis in range(4):
        pin(governor, axis, pose[axis])
    setpoint, limits = governor.setpoint, governor.limits
    store(setpoint[VELOCITY], 0, shortened(load(velocity, 0), limits.speed))
    setpoint[VELOCITY, YAW] = clip(velocity[YAW], limits.yaw_rate)


@kernel
def pin(governor: Governor, axis: int, value: float) -> None:
    governor.setpoint[POSE, axis] = value
    governor.setpoint[VELOCITY, axis] = governor.setpoint[ACCELERATION, axis] = 0.0
    governor.asked_acceleration[axis] = 0.0


@kernel
def govern(governor: Governor, asked: Array, dt: float) -> None:
    """Move the governed setpoint on by `dt`, to the time of `asked`."""
    g, approach, limits = governor.setpoint, governor.approach, governor.limits
    gain = blend(_BANDWIDTH, dt) / dt
    for first in (0, YAW):
        turning = first == YAW
        speed = approach.yaw_rate if turning else approach.speed
        push = approach.yaw_acceleration if turning else approach.acceleration
        max_speed = limits.yaw_rate if turning else limits.speed
        max_push = limits.yaw_acceleration if turning else limits.acceleration

        gap = _gap(asked, _part(g[POSE], first), first)
        far = norm(gap) / (2 * speed * speed / push + max_speed * dt) - 1
        asked_a = shortened(_not_away(_part(asked[ACCELERATION], first), gap, far), max_push)
        asked_v = _not_away(_part(asked[VELOCITY], first), gap, far)
        change = asked_a - _part(governor.asked_acceleration, first)
        v, a = _part(g[VELOCITY], first), _part(g[ACCELERATION], first)
        p = _part(g[POSE], first) + (v + (a * 0.5 + change * (1 / 6)) * dt) * dt
        v = v + (a + change * 0.5) * dt

        gap = _gap(asked, p, first)
        closing = shortened(gap * (gain / 4), min(speed, math.sqrt(push * norm(gap))))
        wanted = asked_v + closing
        if norm(wanted) > max_speed:
            wanted, asked_a = shortened(wanted, max_speed), ZERO
        urgency = max(1.0, norm(wanted - v) / speed)  # brake harder from a higher speed
        a = shortened(asked_a + shortened((wanted - v) * gain, push * urgency), max_push)

        _set_part(g[POSE], first, p)
        _set_part(g[VELOCITY], first, v)
        _set_part(g[ACCELERATION], first, a)
        _set_part(governor.asked_acceleration, first, asked_a)


@kernel
def leash(governor: Governor, pose: Array, distance: float, angle: float, error: Array) -> None:
    """Drag the setpoint along with a vehicle that cannot follow it, and write the error."""
    g = governor.setpoint[POSE]
    store(error, 0, shortened(load(g, 0) - load(pose, 0), distance))
    error[YAW] = clip(wrap(g[YAW] - pose[YAW]), angle)
    for axis in range(4):
        g[axis] = pose[axis] + error[axis]


@kernel
def look_ahead(governor: Governor, asked: Array, later: Array, lead: float, ahead: Array) -> None:
    """Write the governed setpoint `lead` seconds on, given what is asked now and then."""
    g, limits = governor.setpoint, governor.limits
    for first in (0, YAW):
        max_push = limits.yaw_acceleration if first == YAW else limits.acceleration
        v = _part(g[VELOCITY], first)
        dv = _part(later[VELOCITY], first) - _part(asked[VELOCITY], first)
        da = _part(later[ACCELERATION], first) - _part(asked[ACCELERATION], first)
        dv = shortened(dv, max_push * lead)
        _set_part(ahead[POSE], first, _part(g[POSE], first) + (v + dv * 0.5) * lead)
        _set_part(ahead[VELOCITY], first, v + dv)
        _set_part(
            ahead[ACCELERATION], first, shortened(_part(g[ACCELERATION], first) + da, max_push)
        )


@kernel
def resting_pose(governor: Governor, fence: Fence, pose: Array) -> None:
    """Write where the setpoint comes to rest if it brakes now, inside the fence if it is so now."""
    g, approach = governor.setpoint, governor.approach
    for first in (0, YAW):
        speed = approach.yaw_rate if first == YAW else approach.speed
        push = approach.yaw_acceleration if first == YAW else approach.acceleration
        v = _part(g[VELOCITY], first)
        slow = min(norm(v), speed)  # from above `speed`, braking is harder in proportion
        time = slow / push * (1 - slow / (2 * norm(v) + 1e-9)) + 1 / _BANDWIDTH
        _set_part(pose, first, _part(g[POSE], first) + v * time)
    for axis in range(3):
        low, high = fence_bounds(fence, axis)
        here = g[POSE, axis]
        pose[axis] = min(max(pose[axis], min(low + MARGIN, here)), max(high - MARGIN, here))


@kernel
def _gap(asked: Array, position: Vec3, first: int) -> Vec3:
    gap = _part(asked[POSE], first) - position
    return Vec3(wrap(gap.x), 0.0, 0.0) if first == YAW else gap


@kernel
def _not_away(rate: Vec3, gap: Vec3, share: float) -> Vec3:
    """`rate` less a `share` of the part that widens `gap`.

    Without this, a stream of setpoints whose velocity contradicts their pose is a runaway.
    """
    if share <= 0:
        return rate
    return rate - gap * (min(share, 1.0) * min(dot(rate, gap), 0.0) / dot(gap, gap))


@kernel
def _part(row: Array, first: int) -> Vec3:
    """Position, or yaw as a vector of its own, so that both go through the same formulas."""
    return Vec3(row[YAW], 0.0, 0.0) if first == YAW else load(row, 0)


@kernel
def _set_part(row: Array, first: int, value: Vec3) -> None:
    if first == YAW:
        row[YAW] = value.x
    else:
        store(row, 0, value)
