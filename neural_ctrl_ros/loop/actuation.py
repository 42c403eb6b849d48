"""From the situation to a command: asking the laws, and choosing between them."""

import numpy as np

from neural_ctrl_ros.controllers.seat import Seat
from neural_ctrl_ros.loop.assessment import ask
from neural_ctrl_ros.loop.parts import Loop
from neural_ctrl_ros.loop.transitions import authority, law_runs, trip
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.vectors import all_finite, copy
from neural_ctrl_ros.safety.authority import Authority, choose, smooth
from neural_ctrl_ros.safety.contact import add_push, replace_blocked
from neural_ctrl_ros.safety.faults import Fault
from neural_ctrl_ros.safety.governor import look_ahead
from neural_ctrl_ros.safety.supervisor import has_degraded, runs_away
from neural_ctrl_ros.vehicles.motion import ACCELERATION, POSE, YAW, load_motion


@kernel
def actuate(loop: Loop) -> None:
    m, law, baseline = loop.memory, loop.law.exchange, loop.baseline.exchange
    motion, g = load_motion(m.now.state), m.governor.setpoint
    if law_runs(loop):
        _brief(loop, loop.law, authority(loop) != Authority.SHADOW, m.law_cut_short)
        if not all_finite(law.demand):
            trip(loop, Fault.LAW_FAILED)
    _brief(loop, loop.baseline, authority(loop) != Authority.FULL, False)
    in_full = authority(loop) == Authority.FULL
    if in_full and runs_away(m.supervisor, m.now, law.demand, baseline.demand):
        trip(loop, Fault.RUNAWAY)
    elif in_full and has_degraded(m.supervisor):
        trip(loop, Fault.DEGRADED)
    m.law_cut_short = choose(m.arbiter, authority(loop), law.demand, baseline.demand)
    if m.contact.count:
        add_push(m.contact, m.asked, m.estimate.pose, m.arbiter.demand)
    smooth(m.arbiter, m.command.achieved, m.governor.limits, m.now.dt)
    loop.drive.shape(motion, m.arbiter.demand, g, m.command)
    if law_runs(loop) and authority(loop) != Authority.FULL:
        loop.drive.shape(motion, law.demand, g, m.shadow)
    else:
        copy(m.shadow.values, m.command.values)


@kernel
def _brief(loop: Loop, seat: Seat, driving: bool, cut_short: bool) -> None:
    """Hand a law the situation, with its own preview, and get its demand."""
    m, exchange = loop.memory, seat.exchange
    exchange.now = m.now
    now, motion = exchange.now, load_motion(m.now.state)
    now.driving, now.saturated = driving, m.command.saturated or cut_short
    ask(loop, now.time + exchange.preview, m.later)
    look_ahead(m.governor, m.asked, m.later, exchange.preview, now.ahead)
    turn = now.ahead[POSE, YAW] - now.reference[POSE, YAW]
    loop.drive.resist(motion, now.ahead, turn, now.feedforward)
    if m.contact.count:
        replace_blocked(m.contact, now.ahead[ACCELERATION], m.contact.nothing)
    for axis in range(4):
        now.feedforward[axis] += now.ahead[ACCELERATION, axis]
    if exchange.predictive:
        copy(now.sent, m.command.values)
        copy(now.granted, m.command.achieved)
        for i in range(4):
            lead = exchange.preview * i / 3
            ask(loop, now.time + lead, m.later)
            look_ahead(m.governor, m.asked, m.later, lead, now.horizon[i])
    seat.consult()
    for axis in range(4):
        if m.axes[axis] == 0:
            exchange.demand[axis] = 0.0
        elif abs(exchange.demand[axis]) > 1e6:
            exchange.demand[axis] = np.nan
