"""Working out the situation that the laws see, and letting the supervisor judge it."""

from neural_ctrl_ros.loop.estimate import observe
from neural_ctrl_ros.loop.journal import FINISHED, STUCK, note
from neural_ctrl_ros.loop.parts import Loop
from neural_ctrl_ros.loop.transitions import set_free, trip
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.vectors import copy, load, norm
from neural_ctrl_ros.safety.contact import comes_free, keep_trim, replace_blocked, sticks
from neural_ctrl_ros.safety.faults import Fault, Mode
from neural_ctrl_ros.safety.governor import govern, leash, pin
from neural_ctrl_ros.safety.supervisor import GRACE, inspect
from neural_ctrl_ros.trajectories.interpolation import rest_at
from neural_ctrl_ros.vehicles.motion import ACCELERATION, POSE, VELOCITY, load_motion

_LEASH = 1.25  # times the supervisor's error limits


@kernel
def assess(loop: Loop) -> None:
    """Work out the situation, and let the supervisor judge it."""
    m, now, pose = loop.memory, loop.memory.now, loop.memory.estimate.pose
    g, limits = m.governor.setpoint, m.supervisor.limits
    if loop.reference.progress(now.time, now.dt, m.governor, m.supervisor.fence):
        note(m.journal, FINISHED, now.time, 0.0, pose)
    ask(loop, now.time, m.asked)
    govern(m.governor, m.asked, now.dt)
    for axis in range(4):
        if m.axes[axis] == 0:
            pin(m.governor, axis, pose[axis])
            loop.reference.memory.held[axis] = m.refuge[axis] = pose[axis]
    leash(
        m.governor,
        pose,
        _LEASH * limits.max_error,
        _LEASH * limits.max_heading_error,
        now.error,
    )

    loop.reference.evaluate(now.time, m.later)
    judged_by_path = loop.reference.is_following(now.time) or m.supervisor.mode >= Mode.HOLD
    loop.drive.resist(load_motion(now.state), g, 0.0, m.estimate.resistance)
    observe(m.estimate, now)
    _give_way(loop)
    for axis in range(4):
        m.target[axis] = m.later[POSE, axis] if judged_by_path and m.axes[axis] else g[POSE, axis]
        now.error_rate[axis] = (g[VELOCITY, axis] - now.velocity[axis]) * m.axes[axis]
        now.needed[axis] = g[ACCELERATION, axis] + m.estimate.resistance[axis]
    for row in range(3):
        copy(now.reference[row], g[row])
    if m.supervisor.mode == Mode.STOP:
        return
    fault = inspect(m.supervisor, now, m.command, m.axes)
    if fault == Fault.NONE and m.supervisor.mode < Mode.HOLD and _is_left_behind(loop):
        fault = Fault.BLOCKED
    if fault != Fault.NONE:
        trip(loop, fault)


@kernel
def _give_way(loop: Loop) -> None:
    """While the vehicle is blocked the law rests, and the setpoint does not pull that way."""
    m = loop.memory
    now, contact, pose = m.now, m.contact, m.estimate.pose
    stuck = sticks(contact, now, m.asked, pose, m.axes, m.command.saturated)
    if not contact.count:
        return
    g = m.governor.setpoint
    keep_trim(contact, now.disturbance)
    replace_blocked(contact, now.error, contact.nothing)
    replace_blocked(contact, g[VELOCITY], now.velocity)
    replace_blocked(contact, g[ACCELERATION], contact.nothing)
    for axis in range(4):
        g[POSE, axis] = pose[axis] + now.error[axis]
    if stuck:
        loop.baseline.exchange.must_reset = m.arbiter.switched = m.arbiter.distrusted = True
        if contact.count == 1:
            note(m.journal, STUCK, now.time, contact.since, pose)
    elif m.supervisor.mode == Mode.STOP or (
        now.measured and comes_free(contact, now, m.asked, pose, m.axes)
    ):
        set_free(loop)


@kernel
def _is_left_behind(loop: Loop) -> bool:
    """Whether the reference has gone on without a blocked vehicle, for too long to catch up."""
    m, contact, limits = loop.memory, loop.memory.contact, loop.memory.supervisor.limits
    gap = norm(load(m.asked[POSE], 0) - load(m.estimate.pose, 0))
    away = contact.count > 0 and gap > limits.max_error
    contact.away_for = contact.away_for + m.now.dt if away else 0.0
    return contact.away_for > limits.error_time + GRACE


@kernel
def ask(loop: Loop, time: float, setpoint: Array) -> None:
    m = loop.memory
    if m.supervisor.mode >= Mode.HOLD:
        rest_at(m.refuge, setpoint)
        if m.supervisor.mode == Mode.STOP:
            setpoint[POSE, 2] = m.governor.setpoint[POSE, 2]
            setpoint[VELOCITY, 2] = -m.flight.plan.descent_speed
    else:
        loop.reference.evaluate(time, setpoint)
    for axis in range(4):
        if m.axes[axis] == 0:
            setpoint[POSE, axis] = m.governor.setpoint[POSE, axis]
            setpoint[VELOCITY, axis] = setpoint[ACCELERATION, axis] = 0.0
