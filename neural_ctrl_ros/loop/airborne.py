"""The part of the step that only a flying vehicle has."""

from neural_ctrl_ros.loop.journal import FINISHED, LANDED, TOOK_OFF, note
from neural_ctrl_ros.loop.parts import Loop
from neural_ctrl_ros.loop.transitions import settle, trip
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.rotations import tilt_of
from neural_ctrl_ros.maths.vectors import fill
from neural_ctrl_ros.safety.faults import Fault, Mode
from neural_ctrl_ros.safety.flight import takes_off, touches_down
from neural_ctrl_ros.safety.supervisor import forgive
from neural_ctrl_ros.vehicles.motion import GRAVITY, load_motion

_LEVEL = 0.3  # times supervisor.max_tilt, below which an upset is over


@kernel
def watch_flight(loop: Loop) -> None:
    """Take off, touch down, recover from an upset, and end a hold with a landing."""
    m, now, flight = loop.memory, loop.memory.now, loop.memory.flight
    if flight.grounded:
        _wait_on_ground(loop)
        return
    tilt, limit = tilt_of(load_motion(now.state).attitude), m.supervisor.limits.max_tilt
    flight.trimmed, holding = True, m.supervisor.mode == Mode.HOLD
    flight.held_for = flight.held_for + now.dt if holding else 0.0
    if flight.upset:
        flight.upset = tilt > _LEVEL * limit
        settle(loop, True)
    elif tilt > limit:
        flight.upset, m.supervisor.value = True, tilt
        trip(loop, Fault.TILT)
    elif flight.held_for > flight.plan.hold_time:
        m.supervisor.value = flight.plan.hold_time
        trip(loop, Fault.HELD)
    elif touches_down(flight, now, m.command):
        note(m.journal, LANDED, now.time, 0.0, m.estimate.pose)


@kernel
def _wait_on_ground(loop: Loop) -> None:
    m, now = loop.memory, loop.memory.now
    settle(loop, False)
    loop.drive.restart(now.time, load_motion(now.state))
    if loop.reference.progress(now.time, now.dt, m.governor, m.supervisor.fence):
        note(m.journal, FINISHED, now.time, 0.0, m.estimate.pose)
    loop.reference.evaluate(now.time, m.asked)
    m.flight.trimmed = m.arbiter.switched = False
    if takes_off(m.flight, now, m.asked, m.supervisor.mode < Mode.HOLD):
        now.disturbance[2] = GRAVITY - m.flight.hover
        loop.drive.feel(now.time, load_motion(now.state), now.felt)
        now.felt[2] = m.flight.hover
        fill(m.arbiter.fading, 0.0)
        forgive(m.supervisor, 0.0)
        note(m.journal, TOOK_OFF, now.time, 0.0, m.estimate.pose)
