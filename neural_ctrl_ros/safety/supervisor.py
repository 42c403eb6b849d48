"""The supervisor watches the outcome of control, and decides who drives.

Its modes latch until they are cleared. A fault of performance climbs one rung each time that it
outlasts its patience: from the law to the baseline, to holding, to stopping.
"""

from typing import Annotated

from neural_ctrl_ros.controllers.interface import Situation
from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.maths.rotations import tilt_of
from neural_ctrl_ros.maths.vectors import Vec3, dot, load, norm, times
from neural_ctrl_ros.safety.faults import Fault, Mode
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.trajectories.fence import Fence, fence_bounds
from neural_ctrl_ros.vehicles.drive import Command
from neural_ctrl_ros.vehicles.motion import YAW, load_motion

_SWINGS = 6  # three whole cycles
YAW_LEVER = 0.2  # m; makes a threshold on translation serve for yaw
_FENCE_SLACK = 0.3  # m that a vehicle cleared outside the fence may still drift outwards
GRACE = 3.0  # s given to each rung, beyond the fault's own patience
_SMALL_ERROR = 0.1  # of `max_error`
_RUNAWAY_DEMAND = 0.5  # of `swing_demand`
_RUNAWAY_TIME, _USUAL_TIME = 0.15, 6.0  # s
_WORSE_TIME = 0.4  # of `error_time`
_SAG = 0.4  # of the error
_FAR, _FAR_WORSE = 0.5, 8.0  # times `max_error`, and times the error expected
_FORGETTING = 0.002  # of `max_error` a second, by which the error expected may rise


class Limits(Settings):
    max_gap: float = parameter(
        0.5, "longest gap in odometry that is ridden through", "s", (0.02, 2)
    )
    max_age: float = parameter(1.0, "oldest odometry that is used", "s", (0.01, 60))
    max_jump: float = parameter(0.3, "unexplained step that counts as a reset", "m", (0.01, 100))
    max_heading_jump: float = parameter(0.35, "likewise in heading", "rad", (0.01, 4))
    max_error: float = parameter(0.5, "limit on the position error", "m", (0.01, 100))
    max_heading_error: float = parameter(0.8, "limit on the heading error", "rad", (0.01, 2.4))
    error_time: float = parameter(1.0, "how long the error may be past its limit", "s", (0, 600))
    saturation_time: float = parameter(4.0, "how long actuators may be saturated", "s", (0.1, 600))
    swing_speed: float = parameter(
        0.25, "velocity error whose repeated reversal is an oscillation", "m/s", (0.001, 100)
    )
    swing_yaw_rate: float = parameter(0.9, "likewise in yaw", "rad/s", (0.001, 100))
    swing_time: float = parameter(2.0, "longest time between such reversals", "s", (0.01, 60))
    swing_demand: float = parameter(
        1.2, "demand whose repeated reversal is an oscillation", "m/s²", (0.01, 1000)
    )
    swing_demand_time: float = parameter(0.6, "longest time between those", "s", (0.01, 60))
    max_speed: float = parameter(1.5, "limit on the measured speed", "m/s", (0.01, 200))
    max_tilt: float = parameter(1.3, "limit on the tilt from level", "rad", (0.01, 3.15))
    max_law_time: float = parameter(0.1, "longest step of a plain Python law", "s", (0.001, 60))


class Supervisor(Record):
    limits: Limits
    fence: Fence
    mode: int
    value: float  # the measurement behind the last fault found
    error_for: float
    saturated_for: float
    running_away_for: float
    watched_for: float
    usual_error: float  # over some seconds
    expected_error: float  # the least of that, lately
    worse_for: float
    allowed_outside: float
    mean_demand: Array4
    swing_side: Annotated[Array, 8]  # velocity error on four axes, then demand
    swing_age: Annotated[Array, 8]
    swings: Annotated[Array, 8]
    law_learns: bool
    law_dismissed: bool


@kernel
def forgive(supervisor: Supervisor, grace: float) -> None:
    """Restart every timer, with `grace` seconds in hand."""
    supervisor.error_for = supervisor.saturated_for = -grace
    supervisor.running_away_for = supervisor.worse_for = 0.0
    for i in range(8):
        supervisor.swings[i] = -grace


@kernel
def tolerate_position(supervisor: Supervisor, state: Array, axes: Array) -> None:
    """Let a vehicle that is outside the fence be driven back in."""
    outside = norm(_outside(supervisor.fence, state, axes))
    supervisor.allowed_outside = outside + _FENCE_SLACK if outside > 0 else 0.0


@kernel
def inspect(supervisor: Supervisor, now: Situation, last: Command, axes: Array) -> Fault:
    """The gravest fault that is due and not yet answered."""
    limits, motion = supervisor.limits, load_motion(now.state)
    tilt = tilt_of(motion.attitude)
    if tilt > limits.max_tilt:
        return _found(supervisor, Fault.TILT, tilt)
    if supervisor.mode < Mode.HOLD:
        outside = _outside(supervisor.fence, now.state, axes)
        if norm(outside) > supervisor.allowed_outside:
            return _found(supervisor, Fault.DEPTH if outside.z < 0 else Fault.FENCE, norm(outside))
        slack = _FENCE_SLACK if norm(outside) > 0 else _FENCE_SLACK / 3
        supervisor.allowed_outside = min(supervisor.allowed_outside, norm(outside) + slack)
        speed = norm(times(load(now.velocity, 0), load(axes, 0)))
        if speed > limits.max_speed:
            return _found(supervisor, Fault.SPEED, speed)

    distance = norm(load(now.error, 0))
    error = max(distance / limits.max_error, abs(now.error[YAW]) / limits.max_heading_error)
    _follow_error(supervisor, distance, last.saturated and now.error[2] > _SAG * distance, now.dt)
    supervisor.error_for = _timed(supervisor.error_for, error > 1, now.dt)
    supervisor.saturated_for = _timed(supervisor.saturated_for, last.saturated, now.dt)
    if supervisor.error_for > limits.error_time:
        return _found(supervisor, Fault.ERROR, error)
    if supervisor.saturated_for > limits.saturation_time:
        return _found(supervisor, Fault.SATURATION, supervisor.saturated_for)
    return Fault.OSCILLATION if _oscillates(supervisor, now, last) else Fault.NONE


@kernel
def runs_away(supervisor: Supervisor, now: Situation, law: Array, baseline: Array) -> bool:
    """Whether the law widens an error, by its own thrust and against the baseline's advice."""
    limits, error = supervisor.limits, load(now.error, 0)
    back = error * (1 / (norm(error) + 1e-9))
    feedback = load(law, 0) - load(now.needed, 0)
    net, change = feedback + load(now.disturbance, 0), feedback - load(supervisor.mean_demand, 0)
    away = (
        norm(error) > _SMALL_ERROR * limits.max_error
        and dot(load(now.error_rate, 0), back) > 0
        and max(dot(net, back), 2 * dot(change, back)) < -_RUNAWAY_DEMAND * limits.swing_demand
        and dot(load(baseline, 0) - load(law, 0), back) > limits.swing_demand
    )
    supervisor.running_away_for = _timed(supervisor.running_away_for, away, now.dt)
    return supervisor.running_away_for > _RUNAWAY_TIME


def expect_nothing(supervisor: Supervisor) -> None:
    """Until the law has been watched for some seconds, a large error may just be the weather's."""
    supervisor.watched_for, supervisor.expected_error = 0.0, supervisor.limits.max_error


@kernel
def has_degraded(supervisor: Supervisor) -> bool:
    """Whether a learning law that tracked well a short while ago is now far off."""
    patience = _WORSE_TIME * supervisor.limits.error_time
    return supervisor.law_learns and supervisor.worse_for > patience


@kernel
def respond(supervisor: Supervisor, fault: Fault, law_drives: bool, flying: bool = False) -> None:
    if fault == Fault.TILT:
        mode = Mode.HOLD if flying and supervisor.mode < Mode.HOLD else Mode.STOP
    elif fault in (Fault.SPEED, Fault.DEPTH, Fault.FENCE, Fault.BLOCKED):
        mode = Mode.HOLD
    elif fault == Fault.LAW_FAILED or law_drives:
        mode, supervisor.law_dismissed = Mode.FALLBACK, True
    else:
        mode = Mode.HOLD if supervisor.mode < Mode.HOLD else Mode.STOP
    if law_drives and (fault == Fault.TILT or fault == Fault.SPEED):
        supervisor.law_dismissed = True  # engaging again must not bring it back
    supervisor.mode = max(supervisor.mode, mode.value)
    forgive(supervisor, GRACE)


@kernel
def _follow_error(supervisor: Supervisor, error: float, overloaded: bool, dt: float) -> None:
    """An `overloaded` vehicle would sag under any law."""
    s, limit = supervisor, supervisor.limits.max_error
    s.watched_for += dt
    s.usual_error += min(dt / min(s.watched_for, _USUAL_TIME), 1.0) * (error - s.usual_error)
    if s.watched_for > _USUAL_TIME:
        s.expected_error = min(s.usual_error, s.expected_error + _FORGETTING * limit * dt)
    worse = not overloaded and error > max(_FAR * limit, _FAR_WORSE * s.expected_error)
    s.worse_for = _timed(s.worse_for, worse, dt)


@kernel
def _found(supervisor: Supervisor, fault: Fault, value: float) -> Fault:
    supervisor.value = value
    return fault


@kernel
def _timed(elapsed: float, condition: bool, dt: float) -> float:
    """Counts up while `condition` holds and back towards zero while it does not."""
    return elapsed + dt if condition or elapsed < 0 else max(elapsed - dt, 0.0)


@kernel
def _outside(fence: Fence, state: Array, axes: Array) -> Vec3:
    beyond = Vec3(_beyond(fence, state, 0), _beyond(fence, state, 1), _beyond(fence, state, 2))
    return times(beyond, load(axes, 0))


@kernel
def _beyond(fence: Fence, state: Array, axis: int) -> float:
    low, high = fence_bounds(fence, axis)
    return float(state[axis] - min(max(state[axis], low), high))


@kernel
def _oscillates(supervisor: Supervisor, now: Situation, last: Command) -> bool:
    """Counts crossings from one threshold to its opposite that follow each other closely."""
    limits, found = supervisor.limits, False
    share = blend(1.0, now.dt)
    for i in range(8):
        axis = i % 4
        if i < 4:
            signal = now.error_rate[axis] / (
                limits.swing_yaw_rate if axis == YAW else limits.swing_speed
            )
        else:
            feedback = last.achieved[axis] - now.needed[axis]
            supervisor.mean_demand[axis] += share * (feedback - supervisor.mean_demand[axis])
            signal = (feedback - supervisor.mean_demand[axis]) / limits.swing_demand
            signal *= YAW_LEVER if axis == YAW else 1.0
        supervisor.swing_age[i] += now.dt
        if supervisor.swing_age[i] > (limits.swing_time if i < 4 else limits.swing_demand_time):
            supervisor.swings[i] = 0.0
        if abs(signal) > 1 and signal * supervisor.swing_side[i] <= 0:
            supervisor.swing_side[i], supervisor.swing_age[i] = signal, 0.0
            supervisor.swings[i] += 1
        found = found or supervisor.swings[i] > _SWINGS
    return found
