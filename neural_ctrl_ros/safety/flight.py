"""A vehicle that flies: waiting on the ground, taking off, touching down, and being upset.

On the ground the laws are held in reset and the thrust is zero, so nothing winds up and nothing
lifts. When a climb is asked for the thrust ramps up, and the laws take over at lift-off.
"""

import math

from neural_ctrl_ros.controllers.interface import Situation
from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Record
from neural_ctrl_ros.maths.rotations import compose, from_rotation_vector, rotate, unrotate
from neural_ctrl_ros.maths.vectors import UP, cross, load, norm
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.drive import Command
from neural_ctrl_ros.vehicles.motion import (
    GRAVITY,
    POSE,
    VELOCITY,
    YAW,
    Motion,
    load_motion,
    store_motion,
)

NEAR = 0.1  # m of doubt about the ground's height
_DRIFT = 1.0  # m by which the height of a standing vehicle may wander
_STILL = 0.15  # m/s
_STEP_UP, _CLIMB = 0.05, 0.05  # m above the resting height, or m/s, that asks for a take-off
_FALLING = 0.5  # m/s
_UNLOADED = 0.55  # of the thrust that hovered
_TOUCHDOWN_TIME = 0.5  # s
_OVERSPOOL = 0.5  # how far past the nominal hover the ramp goes for a heavy vehicle
_LATENCY = 0.1  # s from a command to its effect in the odometry
_CUT_TIME = 0.5  # s in which the thrust falls to zero on the ground
_HOVER_BANDWIDTH = 0.5  # rad/s
_TILT_BANDWIDTH = 6.0  # rad/s: about an autopilot's


class FlightPlan(Settings):
    ground: float = parameter(0.0, "z of the ground, for a vehicle that flies", "m", (-1e5, 1e5))
    spool_time: float = parameter(2.0, "from no thrust to a hover's, at take-off", "s", (1, 20))
    hold_time: float = parameter(10.0, "how long a hold lasts before it lands", "s", (0, 3600))
    descent_speed: float = parameter(0.5, "of that landing", "m/s", (0.1, 3))


class Flight(Record):
    plan: FlightPlan
    clearance: float  # of the origin, on the ground; zero for a vehicle that does not fly
    grounded: bool
    cut: float  # the share of `let_go`'s thrust that is taken away
    rested: bool  # it has touched down, at the height `rest`
    rest: float
    stood: bool  # at the last step, without thrust and at the height `stood_at`, which may drift
    stood_at: float
    carried: bool  # it has moved without our thrust since it was last seen on the ground
    trimmed: bool  # the disturbance estimate belongs to this flight
    upset: bool
    hover: float
    unloaded_for: float
    held_for: float


@kernel
def flies(flight: Flight) -> bool:
    return flight.clearance > 0


@kernel
def find_ground(flight: Flight, now: Situation) -> None:
    """At a fresh start. The odometry's z at rest may be the ground's, or the clearance above it."""
    if flight.grounded and flight.stood:
        flight.rested, flight.rest, flight.stood = True, flight.stood_at, False
    height = now.state[2] - flight.plan.ground
    low = -NEAR < height < flight.clearance + NEAR
    back = flight.rested and flight.grounded and abs(now.state[2] - flight.rest) < NEAR
    flight.grounded = flies(flight) and (low or back) and norm(load(now.velocity, 0)) < 2 * _STILL
    flight.cut, flight.rested = 1.0 if flight.grounded else 0.0, flight.grounded and back
    if not flight.rested:  # else a pilot's slow climb would take the ground along
        flight.rest = now.state[2]
    flight.hover, flight.upset, flight.carried = GRAVITY, False, False
    flight.unloaded_for = 0.0


@kernel
def takes_off(flight: Flight, now: Situation, asked: Array, allowed: bool) -> bool:
    """One step on the ground. True once the vehicle is in the air."""
    z, climb = now.state[2], now.velocity[2]
    wanted = (
        allowed
        and now.measured
        and (asked[POSE, 2] > max(flight.rest, z) + _STEP_UP or asked[VELOCITY, 2] > _CLIMB)
    )
    change = -now.dt / flight.plan.spool_time if wanted else now.dt / _CUT_TIME
    flight.cut = min(max(flight.cut + change, -_OVERSPOOL), 1.0)
    flight.carried |= flight.cut == 1 and (abs(climb) > _STILL or abs(z - flight.rest) > _DRIFT)
    flight.stood, flight.stood_at = flight.cut == 1 and not flight.carried, z
    falling = climb < -_FALLING and z < flight.rest  # it was not on the ground after all
    lifting = wanted and (flight.cut == -_OVERSPOOL or (flight.cut < 0.5 and climb > _STILL))
    if falling or lifting:
        # The ramp went on while the climb grew enough to be seen.
        ramp = flight.plan.spool_time
        excess = (math.sqrt(2 * _STILL * ramp / GRAVITY) + _LATENCY) / ramp
        flight.hover = GRAVITY * (max(1 - flight.cut - excess, 0.5) if lifting else 1.0)
        flight.grounded, flight.cut, flight.unloaded_for = False, 0.0, 0.0
    return not flight.grounded


@kernel
def touches_down(flight: Flight, now: Situation, last: Command) -> bool:
    """One step in the air. It has landed if it is asked down and stays put at its least thrust."""
    if now.error[2] > -_STEP_UP:
        flight.hover += blend(_HOVER_BANDWIDTH, now.dt) * (now.felt[2] - flight.hover)
    unloaded = now.error[2] < -_STEP_UP and now.felt[2] < _UNLOADED * flight.hover
    resting = unloaded and last.saturated and now.measured and abs(now.velocity[2]) < _STILL
    flight.unloaded_for = flight.unloaded_for + now.dt if resting else 0.0
    if flight.unloaded_for > _TOUCHDOWN_TIME:
        flight.grounded, flight.rested, flight.carried = True, True, False
        flight.rest, flight.cut = now.state[2], 1 - min(now.felt[2] / flight.hover, 1.0)
    return flight.grounded


@kernel
def throttle_back(flight: Flight, command: Command) -> None:
    """Take the share `cut` from the thrust and torque of a command."""
    kept = 1 - flight.cut
    for i in range(6):
        command.values[i] *= kept
    for i in range(len(command.thrusts)):
        command.thrusts[i] *= kept
    command.achieved[2] *= kept


@kernel
def lean(now: Situation, last: Command, dt: float) -> None:
    """Without odometry, take it that the tilt follows the last command."""
    motion, thrust = load_motion(now.state), load(last.achieved, 0)
    if thrust.z <= 0:
        return
    turn = cross(rotate(motion.attitude, UP), thrust) * (1 / norm(thrust))
    q = compose(from_rotation_vector(turn * blend(_TILT_BANDWIDTH, dt)), motion.attitude)
    rates = unrotate(q, turn * _TILT_BANDWIDTH + UP * now.velocity[YAW])
    store_motion(now.state, Motion(motion.position, q, unrotate(q, load(now.velocity, 0)), rates))
