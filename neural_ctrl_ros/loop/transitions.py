"""Starting, letting go, and changing the supervisor's mode."""

from neural_ctrl_ros.loop.journal import FREED, STARTED, note
from neural_ctrl_ros.loop.parts import Loop
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.vectors import copy, fill
from neural_ctrl_ros.safety.authority import Authority
from neural_ctrl_ros.safety.contact import restart_contact, resume_contact, unblock, write_trim
from neural_ctrl_ros.safety.faults import Fault, Mode
from neural_ctrl_ros.safety.flight import find_ground, flies, throttle_back
from neural_ctrl_ros.safety.governor import restart_governor
from neural_ctrl_ros.safety.supervisor import forgive, respond
from neural_ctrl_ros.trajectories.interpolation import rest_at
from neural_ctrl_ros.vehicles.motion import load_motion

SHORTEST_STEP = 1e-4  # s


@kernel
def begin(loop: Loop, stamp: float) -> None:
    """Forget the past and hold the present pose. While not engaged, every step does."""
    m, now, pose = loop.memory, loop.memory.now, loop.memory.estimate.pose
    now.time, now.dt, m.estimate.stamp = stamp, SHORTEST_STEP, stamp
    loop.drive.restart(stamp, load_motion(now.state))
    loop.drive.feel(stamp, load_motion(now.state), now.felt)
    find_ground(m.flight, now)
    release(loop)
    loop.reference.hold(pose)
    settle(loop, m.flight.trimmed)
    fill(m.arbiter.fading, 0.0)
    forgive(m.supervisor, 0.0)
    m.arbiter.switched, m.running = False, m.engaged
    if m.running:
        note(m.journal, STARTED, stamp, 0.0, pose)


@kernel
def settle(loop: Loop, keep_trim: bool) -> None:
    """Start the governor, the observers and both laws from the present motion."""
    m = loop.memory
    copy(m.refuge, m.estimate.pose)
    restart_governor(m.governor, m.estimate.pose, m.now.velocity)
    copy(m.estimate.previous_velocity, m.now.velocity)
    fill(m.now.error, 0.0)
    set_free(loop)
    if keep_trim:
        resume_contact(m.contact, m.now)
    else:
        restart_contact(m.contact, m.now)
    loop.law.exchange.must_reset = loop.baseline.exchange.must_reset = True


@kernel
def set_free(loop: Loop) -> None:
    m = loop.memory
    if m.contact.count:
        unblock(m.contact)
        loop.law.exchange.must_reset = True
        note(m.journal, FREED, m.now.time, 0.0, m.estimate.pose)


@kernel
def release(loop: Loop) -> None:
    """Write the safest command that needs no position."""
    m = loop.memory
    loop.drive.let_go(load_motion(m.now.state), m.command)
    throttle_back(m.flight, m.command)
    copy(m.shadow.values, m.command.values)


@kernel
def trip(loop: Loop, fault: Fault) -> None:
    m = loop.memory
    respond(m.supervisor, fault, authority(loop) != Authority.SHADOW, flies(m.flight))
    note(m.journal, fault.value, m.now.time, m.supervisor.value, m.estimate.pose)
    m.arbiter.switched = m.arbiter.distrusted = True
    if m.supervisor.mode == Mode.HOLD:
        if fault == Fault.BLOCKED:  # it stays blocked, so that nothing winds up in the hold either
            copy(m.refuge, m.estimate.pose)
            restart_governor(m.governor, m.estimate.pose, m.now.velocity)
            fill(m.now.error, 0.0)
            write_trim(m.contact, m.now.disturbance)
            loop.baseline.exchange.must_reset = True
        else:
            settle(loop, flies(m.flight) or fault == Fault.FENCE or fault == Fault.DEPTH)
        rest_at(m.refuge, m.asked)
        rest_at(m.refuge, m.now.reference)
    elif (fault == Fault.ERROR or fault == Fault.SATURATION) and not flies(m.flight):
        fill(m.now.disturbance, 0.0)  # it may be a snag's, and the baseline starts from it
        loop.baseline.exchange.must_reset = True


@kernel
def authority(loop: Loop) -> int:
    m = loop.memory
    return m.arbiter.authority if law_runs(loop) else Authority.SHADOW.value


@kernel
def law_runs(loop: Loop) -> bool:
    return loop.memory.supervisor.mode == Mode.NORMAL and not loop.memory.contact.count
