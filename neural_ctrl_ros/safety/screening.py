"""Checks on each odometry sample, shared by the control loop and the learner."""

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.rotations import normalised, unrotate, wrap
from neural_ctrl_ros.maths.vectors import load, norm, times
from neural_ctrl_ros.vehicles.motion import STATE_SIZE, YAW, Motion, load_motion

_FARTHEST, _FASTEST = 1e8, 1e3
_CREEP = 1e-3  # m/s or rad/s


@kernel
def is_usable(state: Array) -> bool:
    """Finite, of a possible size, and with a quaternion near unit length."""
    for i in range(STATE_SIZE):
        if not abs(state[i]) < (_FARTHEST if i < 3 else _FASTEST):
            return False
    return bool(0.8 < state[3] ** 2 + norm(load(state, 4)) ** 2 < 1.2)


@kernel
def is_frozen(state: Array, before: Array, axes: Array) -> bool:
    """The same to the last bit, although it claims to move."""
    for i in range(STATE_SIZE):
        if state[i] != before[i]:
            return False
    return bool(norm(times(load(state, 7), load(axes, 0))) + norm(load(state, 10)) > _CREEP)


@kernel
def blank_horizontal(state: Array) -> None:
    """Without a position sensor, x, y and their velocities may be anything."""
    for i in (0, 1, 7, 8):
        if not abs(state[i]) < (_FARTHEST if i < 3 else _FASTEST):
            state[i] = 0.0


@kernel
def read_motion(state: Array, twist_in_world: bool) -> Motion:
    raw = load_motion(state)
    q = normalised(raw.attitude)
    if twist_in_world:
        return Motion(raw.position, q, unrotate(q, raw.velocity), unrotate(q, raw.rates))
    return Motion(raw.position, q, raw.velocity, raw.rates)


@kernel
def surprise(
    before: Array, velocity_before: Array, pose: Array, velocity: Array, dt: float, out: Array
) -> None:
    """Write the part of a change of pose that the velocities do not explain."""
    for axis in range(4):
        out[axis] = pose[axis] - before[axis] - (velocity_before[axis] + velocity[axis]) * dt / 2
    out[YAW] = wrap(out[YAW])
