"""The one control step, compiled. The node, the simulator and the studies all run this."""

from neural_ctrl_ros.loop.actuation import actuate
from neural_ctrl_ros.loop.airborne import watch_flight
from neural_ctrl_ros.loop.assessment import assess
from neural_ctrl_ros.loop.intake import coast, measure
from neural_ctrl_ros.loop.parts import Loop
from neural_ctrl_ros.loop.transitions import release
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.vectors import copy
from neural_ctrl_ros.safety.faults import Mode
from neural_ctrl_ros.safety.flight import flies
from neural_ctrl_ros.vehicles.motion import POSE, load_motion

COMMANDED, NOTED = 1, 2  # the bits of a step's result


@kernel
def tick(loop: Loop, time: float, arrived: bool, age: float) -> int:
    """One step: on the odometry in `memory` if it has `arrived`, or else on prediction."""
    m = loop.memory
    commanded = measure(loop, time, age) if arrived else coast(loop, time)
    if commanded:
        if m.running and flies(m.flight):
            watch_flight(loop)
        if _in_control(loop):
            assess(loop)
        if _in_control(loop):
            actuate(loop)
        else:
            release(loop)
            loop.reference.evaluate(m.now.time, m.asked)
            copy(m.target, m.asked[POSE] if m.running else m.estimate.pose)
        loop.drive.commit(m.now.time, m.now.dt, load_motion(m.now.state), m.command)
        m.steps += 1
    return COMMANDED * commanded + NOTED * (m.journal.count > 0)


@kernel
def _in_control(loop: Loop) -> bool:
    m = loop.memory
    if flies(m.flight):  # its stop is a landing
        return m.running and not (m.flight.grounded or m.flight.upset)
    return m.running and m.supervisor.mode != Mode.STOP
