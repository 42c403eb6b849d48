"""Taking in odometry: screening it, riding through its gaps, and absorbing its jumps."""

import numpy as np

from neural_ctrl_ros.loop.estimate import is_jump, predict, remember, take
from neural_ctrl_ros.loop.journal import RECOVERED, note
from neural_ctrl_ros.loop.parts import Loop
from neural_ctrl_ros.loop.transitions import SHORTEST_STEP, begin
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.rotations import from_yaw, rotate
from neural_ctrl_ros.maths.vectors import copy, load, norm, store, times
from neural_ctrl_ros.safety.contact import turn_contact
from neural_ctrl_ros.safety.faults import Fault
from neural_ctrl_ros.safety.flight import flies, lean
from neural_ctrl_ros.safety.screening import (
    blank_horizontal,
    is_frozen,
    is_usable,
    read_motion,
    surprise,
)
from neural_ctrl_ros.vehicles.motion import POSE, VELOCITY, YAW, load_motion

_REORDERING = 0.5  # s; a stamp further back than this is a new timeline
_JITTER = 0.03  # s of lateness that is no gap yet
_QUIET = 2.0  # s before another dropped message of the same kind is noted
_IMPOSSIBLE = 4.0  # times supervisor.max_speed


@kernel
def measure(loop: Loop, stamp: float, age: float) -> bool:
    m, now, estimate = loop.memory, loop.memory.now, loop.memory.estimate
    limits, interval = m.supervisor.limits, stamp - estimate.stamp
    if m.axes[0] == 0 and m.axes[1] == 0:
        blank_horizontal(m.odometry)
    speed = norm(times(load(m.odometry, 7), load(m.axes, 0)))
    if not (is_usable(m.odometry) and abs(stamp) < 1e12) or (
        speed > _IMPOSSIBLE * limits.max_speed
    ):
        return _reject(loop, Fault.NOT_FINITE, estimate.stamp, 0.0)
    if m.heard and -_REORDERING < interval <= 0:
        return _reject(loop, Fault.REPEATED, stamp, 0.0)
    if m.heard and is_frozen(m.odometry, estimate.raw, m.axes):
        return _reject(loop, Fault.FROZEN, stamp, 0.0)
    if age > limits.max_age:
        return _reject(loop, Fault.LATE, stamp, age)
    copy(estimate.raw, m.odometry)
    if m.heard and interval < 0:
        m.running = _reject(loop, Fault.TIME_WENT_BACK, stamp, -interval)
    elif m.running and interval > limits.max_gap + 1.5 * estimate.period:
        m.running = _reject(loop, Fault.STALE, stamp, interval)
    if m.running and stamp < now.time - estimate.period / 2:  # no filter can go back to it
        now.measured = False
        _pass_time(loop, now.time)
        return True
    if m.trouble != Fault.NONE:
        m.trouble = Fault.NONE
        note(m.journal, RECOVERED, stamp, 0.0, estimate.pose)

    take(estimate, now, read_motion(m.odometry, m.twist_in_world))
    now.measured = m.heard = True
    if m.running:
        _pass_time(loop, stamp)
        _absorb_jump(loop, interval)
    else:
        begin(loop, stamp)
    remember(estimate, now, stamp, limits.max_gap)
    return True


@kernel
def coast(loop: Loop, time: float) -> bool:
    m, now, estimate = loop.memory, loop.memory.now, loop.memory.estimate
    silence = time - estimate.stamp
    overdue = estimate.period + max(estimate.period / 2, _JITTER)
    if not (m.heard and overdue <= silence < np.inf):
        return False
    now.measured = False
    if silence > m.supervisor.limits.max_gap + 1.5 * estimate.period:
        m.running = _reject(loop, Fault.STALE, time, silence)
    elif m.trouble == Fault.NONE:
        _reject(loop, Fault.GAP, time, silence)
    if flies(m.flight):
        lean(now, m.command, max(time - now.time, 0.0))
    _pass_time(loop, time)
    if m.running:
        predict(estimate, now)
    return True


@kernel
def _reject(loop: Loop, fault: Fault, time: float, value: float) -> bool:
    """Note a fault of the odometry, once for as long as it lasts."""
    m = loop.memory
    if m.trouble == fault or m.trouble == Fault.STALE:
        return False
    if fault < Fault.GAP:  # every second message may be a bad one
        if abs(m.now.time - m.noted_at[fault.value - 1]) < _QUIET:
            return False
        m.noted_at[fault.value - 1] = m.now.time
    m.trouble = fault.value
    note(m.journal, fault.value, time, value, m.estimate.pose)
    return False


@kernel
def _pass_time(loop: Loop, time: float) -> None:
    now = loop.memory.now
    now.dt = max(time - now.time, SHORTEST_STEP)  # odometry may arrive behind a prediction
    now.time = time
    loop.drive.feel(time, load_motion(now.state), now.felt)


@kernel
def _absorb_jump(loop: Loop, interval: float) -> None:
    """Move the reference with an estimator's reset, so that the error does not see it."""
    m, now, e = loop.memory, loop.memory.now, loop.memory.estimate
    surprise(e.measured_pose, e.measured_velocity, e.pose, now.velocity, interval, m.jump)
    for axis in range(4):
        m.jump[axis] *= m.axes[axis]
    limits = m.supervisor.limits
    if is_jump(e, m.jump, limits.max_jump, limits.max_heading_jump):
        loop.reference.shift(m.jump)
        m.flight.rest += m.jump[2]
        for axis in range(4):
            m.refuge[axis] += m.jump[axis]
            m.contact.anchor[axis] += m.jump[axis]
            m.governor.setpoint[POSE, axis] += m.jump[axis]
            m.governor.setpoint[VELOCITY, axis] += now.velocity[axis] - e.previous_velocity[axis]
        copy(e.previous_velocity, now.velocity)
        if abs(m.jump[YAW]) > limits.max_heading_jump:  # the trim was in the old frame
            store(now.disturbance, 0, rotate(from_yaw(m.jump[YAW]), load(now.disturbance, 0)))
            turn_contact(m.contact, m.jump[YAW])
            loop.law.exchange.must_reset = loop.baseline.exchange.must_reset = True
        else:
            m.arbiter.switched = True
        note(m.journal, Fault.JUMP.value, now.time, 0.0, m.jump)
