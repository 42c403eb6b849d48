"""The drive of a multirotor: demand in; attitude and thrust, or a wrench, out.

The demand is thrust per unit mass, so 9.81 m/s² upwards in a hover. Its vertical part is limited
first and its tilt second. The heading is left to the attitude loop, which is given the
reference's: a law's demand in yaw is not used.

For a wrench the attitude loop runs here, on the attitude and rates expected after the delay.
"""

import math
from typing import NamedTuple

from neural_ctrl_ros.maths.filters import DelayedLag, advance, blend, push, settle
from neural_ctrl_ros.maths.kernels import component, kernel
from neural_ctrl_ros.maths.records import Array, Array3, Array4, Record
from neural_ctrl_ros.maths.rotations import Quat, compose, from_rotation_vector, rotate, yaw_of
from neural_ctrl_ros.maths.vectors import (
    UP,
    ZERO,
    Vec3,
    fill,
    load,
    over,
    shortened,
    store,
    times,
)
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.airframe import FlyingBody, holding_demand
from neural_ctrl_ros.vehicles.allocation import Allocation, combine
from neural_ctrl_ros.vehicles.attitude import (
    AttitudeLoop,
    attitude_for,
    integrate_trim,
    rate_error,
    spin_demand,
)
from neural_ctrl_ros.vehicles.drive import Command
from neural_ctrl_ros.vehicles.mixer import mix
from neural_ctrl_ros.vehicles.motion import ACCELERATION, GRAVITY, POSE, VELOCITY, YAW, Motion

THRUST, TORQUE, ATTITUDE, YAW_RATE = 2, 3, 6, 10  # where each starts in a command's values
_STEEPEST = 0.5  # cosine of the tilt past which thrust is taken away rather than added
_HOVER_BANDWIDTH = 1.0  # rad/s


class Envelope(Settings):
    max_tilt: float = parameter(0.785, "largest commanded tilt", "rad", (0.05, 1.0))
    min_thrust: float = parameter(0.12, "least thrust in the air, over full", "", (0.01, 0.4))
    max_thrust: float = parameter(0.95, "most thrust, over full", "", (0.5, 1))
    blind_descent: float = parameter(
        0.4, "downward acceleration when position is lost", "m/s²", (0.05, 3)
    )


class MultirotorDriveMemory(Record):
    takes_attitude: bool
    delay: float
    lag: float
    sent: DelayedLag  # angular acceleration about three axes, then thrust per unit mass
    signals: Array4
    axis: Array3  # the body's up at the last step
    climb: float  # the vertical speed then
    spent: float  # low-passed vertical demand
    gained: float  # what came of it
    blind: bool  # the last command was `let_go`'s
    loop: AttitudeLoop
    spin: Array3  # the angular acceleration that the rotors would give without the delay
    pending: Array3  # the change of rates that is still in the delay
    rate_error: Array3


@component
class MultirotorDrive(NamedTuple):
    body: FlyingBody
    allocation: Allocation
    envelope: Envelope
    memory: MultirotorDriveMemory

    def restart(self, time: float, motion: Motion) -> None:
        """The thrust that hovers is a property of the vehicle, and is kept."""
        m = self.memory
        store(m.signals, 0, ZERO)
        m.signals[3] = hover_demand(m)
        settle(m.sent, time, m.signals)
        store(m.axis, 0, rotate(motion.attitude, UP))
        m.climb = rotate(motion.attitude, motion.velocity).z
        for values in (m.loop.trim, m.spin, m.pending):
            fill(values, 0.0)

    def resist(self, motion: Motion, setpoint: Array, turn: float, demand: Array) -> None:
        store(demand, 0, holding_demand(self.body.frame, load(setpoint[VELOCITY], 0)))
        demand[YAW] = 0.0

    def feel(self, time: float, motion: Motion, felt: Array) -> None:
        m = self.memory
        dt, axis = time - m.sent.time, rotate(motion.attitude, UP)
        advance(m.sent, time, m.lag, m.signals)
        store(felt, 0, (load(m.axis, 0) + axis) * (m.signals[3] / 2))
        felt[YAW] = 0.0
        store(m.axis, 0, axis)
        velocity = rotate(motion.attitude, motion.velocity)
        if dt > 0:
            store(m.pending, 0, load(m.pending, 0) - load(m.signals, 0) * dt)
        if dt > 0 and not m.blind:
            gained = (velocity.z - m.climb) / dt + holding_demand(self.body.frame, velocity).z
            share = blend(_HOVER_BANDWIDTH, dt)
            m.spent += share * (felt[2] - m.spent)
            m.gained += share * (gained - m.gained)
        m.climb, m.blind = velocity.z, False

    def shape(self, motion: Motion, demand: Array, setpoint: Array, command: Command) -> None:
        m, envelope = self.memory, self.envelope
        full = self.allocation.count * self.allocation.highest / self.body.frame.mass
        least, most = envelope.min_thrust * full, envelope.max_thrust * full
        up = min(max(demand[2], least), most)
        reach = min(up * math.tan(envelope.max_tilt), math.sqrt(most * most - up * up))
        limited = shortened(Vec3(demand[0], demand[1], 0.0), reach) + UP * up
        store(command.achieved, 0, limited)
        command.achieved[YAW] = setpoint[ACCELERATION, YAW]
        command.saturated = limited.x != demand[0] or limited.y != demand[1] or up != demand[2]

        # Thrust arrives before the tilt does, so it is chosen for the tilt that it will meet.
        upright = rotate(_later(motion, m.delay + m.lag), UP).z
        thrust = min(max(up * upright / max(upright, _STEEPEST) ** 2, least), most)
        yaw_rate = setpoint[VELOCITY, YAW]
        target = attitude_for(limited, setpoint[POSE, YAW] + yaw_rate * m.delay)
        _write(self, motion, thrust, target, yaw_rate, command)

    def commit(self, time: float, dt: float, motion: Motion, command: Command) -> None:
        m, frame = self.memory, self.body.frame
        asked = over(load(command.values, TORQUE), load(frame.inertia, 0))
        store(m.signals, 0, asked)
        m.signals[3] = command.values[THRUST] / frame.mass
        push(m.sent, time + m.delay, m.signals)
        if m.signals[3] == 0:  # on the ground, whose push the estimate has taken for thrust
            m.spent = m.gained = 0.0
        if not m.takes_attitude:
            change = (asked - load(m.spin, 0)) * blend(1 / m.lag, dt)
            store(m.spin, 0, load(m.spin, 0) + change)
            kept = 1 - blend(_HOVER_BANDWIDTH, dt)  # steps of unequal length leave a residue
            store(m.pending, 0, load(m.pending, 0) * kept + asked * dt - change * m.lag)
            integrate_trim(m.loop, load(m.rate_error, 0), dt)

    def let_go(self, motion: Motion, command: Command) -> None:
        """Level, with a little less than the thrust that was last seen to hover."""
        m = self.memory
        m.blind = True
        thrust = hover_demand(m) * (1 - self.envelope.blind_descent / GRAVITY)
        _write(self, motion, thrust, attitude_for(UP, yaw_of(motion.attitude)), 0.0, command)
        fill(command.achieved, 0.0)
        command.achieved[2], command.saturated = thrust, False


@kernel
def hover_demand(memory: MultirotorDriveMemory) -> float:
    """The vertical demand that holds this vehicle up, as seen in the last second or two."""
    ratio = memory.spent / memory.gained if memory.gained > 0.2 * GRAVITY else 1.0
    return GRAVITY * min(max(ratio, 0.4), 2.5)


@kernel
def commanded_attitude(values: Array) -> Quat:
    return Quat(values[ATTITUDE], load(values, ATTITUDE + 1))


@kernel
def _later(motion: Motion, lead: float) -> Quat:
    return compose(motion.attitude, from_rotation_vector(motion.rates * lead))


@kernel
def _write(
    drive: MultirotorDrive,
    motion: Motion,
    thrust: float,
    target: Quat,
    yaw_rate: float,
    command: Command,
) -> None:
    m, frame, values = drive.memory, drive.body.frame, command.values
    fill(values, 0.0)
    torque = ZERO
    if not m.takes_attitude:
        rates = motion.rates + load(m.pending, 0)
        error = rate_error(m.loop, _later(motion, m.delay), rates, target, yaw_rate)
        store(m.rate_error, 0, error)
        torque = times(spin_demand(m.loop, error, load(m.spin, 0)), load(frame.inertia, 0))
    mix(drive.allocation, thrust * frame.mass, torque, command.thrusts)
    if m.takes_attitude:
        values[THRUST], values[ATTITUDE], values[YAW_RATE] = thrust * frame.mass, target.w, yaw_rate
        store(values, ATTITUDE + 1, target.v)
    else:
        combine(drive.allocation, command.thrusts, values)
