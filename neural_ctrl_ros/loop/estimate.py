"""The loop's picture of the vehicle: the last measurement, or a prediction through a gap."""

from neural_ctrl_ros.controllers.interface import Situation
from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.maths.rotations import compose, from_yaw, unrotate, wrap
from neural_ctrl_ros.maths.vectors import UP, copy, dot, load, norm
from neural_ctrl_ros.vehicles.motion import YAW, Motion, State, load_motion, on_axes, store_motion

_DISTURBANCE_BANDWIDTH = 2.0  # rad/s


class Estimate(Record):
    stamp: float  # of the last usable odometry
    period: float  # the usual time between two
    raw: State  # the last that was not dropped, as it came
    pose: Array4
    previous_velocity: Array4
    measured_pose: Array4  # at `stamp`
    measured_velocity: Array4
    resistance: Array4  # the demand that drag and weight use up


@kernel
def take(estimate: Estimate, now: Situation, motion: Motion) -> None:
    copy(estimate.previous_velocity, now.velocity)
    store_motion(now.state, motion)
    on_axes(motion, estimate.pose, now.velocity)


@kernel
def remember(estimate: Estimate, now: Situation, stamp: float, max_period: float) -> None:
    interval = stamp - estimate.stamp
    if interval > 0:  # one long gap must not pass for a slower sensor
        estimate.period += 0.1 * (min(interval, 2 * estimate.period, max_period) - estimate.period)
    estimate.stamp = stamp
    copy(estimate.measured_pose, estimate.pose)
    copy(estimate.measured_velocity, now.velocity)


@kernel
def is_jump(estimate: Estimate, jump: Array, distance: float, angle: float) -> bool:
    """Whether the unexplained `jump` is a reset. The pose must show it: a wild velocity is none."""
    moved = load(estimate.pose, 0) - load(estimate.measured_pose, 0)
    turned = wrap(estimate.pose[YAW] - estimate.measured_pose[YAW])
    shift = load(jump, 0)
    if norm(shift) > distance and dot(moved, shift) > norm(shift) * distance / 2:
        return True
    return bool(abs(jump[YAW]) > angle and abs(turned) > angle / 2)


@kernel
def predict(estimate: Estimate, now: Situation) -> None:
    """Dead reckoning on the nominal model and the last disturbance. The tilt is kept."""
    yaw = estimate.pose[YAW]
    copy(estimate.previous_velocity, now.velocity)
    for axis in range(4):
        acceleration = now.felt[axis] - estimate.resistance[axis] + now.disturbance[axis]
        estimate.pose[axis] += (now.velocity[axis] + acceleration * now.dt / 2) * now.dt
        now.velocity[axis] += acceleration * now.dt
    q = compose(from_yaw(estimate.pose[YAW] - yaw), load_motion(now.state).attitude)
    velocity, rates = unrotate(q, load(now.velocity, 0)), unrotate(q, UP * now.velocity[YAW])
    store_motion(now.state, Motion(load(estimate.pose, 0), q, velocity, rates))


@kernel
def observe(estimate: Estimate, now: Situation) -> None:
    """Compare this step's acceleration with the nominal model's."""
    share = blend(_DISTURBANCE_BANDWIDTH, now.dt)
    for axis in range(4):
        acceleration = (now.velocity[axis] - estimate.previous_velocity[axis]) / now.dt
        now.unexplained[axis] = acceleration - now.felt[axis] + estimate.resistance[axis]
        now.disturbance[axis] += share * (now.unexplained[axis] - now.disturbance[axis])
