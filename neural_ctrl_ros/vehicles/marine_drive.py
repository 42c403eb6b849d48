"""The drive of a fully actuated underwater vehicle: demand in, body wrench out.

The wrench is M Rᵀ a, with R the attitude expected when the thrust arrives. Roll and pitch are
kept level by a PID of their own, as far as the frame can drive them. Its damping acts on the
rate expected when the thrust arrives: with the measured one, delay leaves little stiffness to use.
"""

from typing import NamedTuple

from neural_ctrl_ros.maths.filters import DelayedLag, advance, blend, push, settle
from neural_ctrl_ros.maths.kernels import component, kernel
from neural_ctrl_ros.maths.records import Array, Array3, Array4, Record
from neural_ctrl_ros.maths.rotations import compose, from_yaw, rotate, unrotate
from neural_ctrl_ros.maths.vectors import UP, ZERO, Vec3, cross, fill, load, norm, shortened, store
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.allocation import Allocation, allocate, combine
from neural_ctrl_ros.vehicles.drive import Command
from neural_ctrl_ros.vehicles.fossen import SubmergedBody, multiply
from neural_ctrl_ros.vehicles.motion import VELOCITY, YAW, Loads, Motion


class Levelling(Settings):
    kp: float = parameter(4.0, "stiffness in roll and pitch", "1/s²", (0, 500))
    kd: float = parameter(2.0, "damping in roll and pitch", "1/s", (0, 100))
    ki: float = parameter(2.0, "integral gain in roll and pitch", "1/s³", (0, 500))
    stiffening: float = parameter(
        0.0, "growth of kp with the tilt, against the Munk moment", "1/rad", (0, 100)
    )
    max_trim: float = parameter(10.0, "bound on the integral term", "rad/s²", (0, 100))


class MarineDriveMemory(Record):
    delay: float
    lag: float
    sent: DelayedLag
    trim: Array3
    pending: Array3  # the change of rate that torques already sent will still make
    nothing: Array4


@component
class MarineDrive(NamedTuple):
    body: SubmergedBody
    allocation: Allocation
    levelling: Levelling
    memory: MarineDriveMemory

    def restart(self, time: float, motion: Motion) -> None:
        settle(self.memory.sent, time, self.memory.nothing)
        fill(self.memory.trim, 0.0)
        fill(self.memory.pending, 0.0)

    def resist(self, motion: Motion, setpoint: Array, turn: float, demand: Array) -> None:
        attitude = compose(from_yaw(turn), motion.attitude)
        velocity = unrotate(attitude, load(setpoint[VELOCITY], 0))
        rates = unrotate(attitude, UP * setpoint[VELOCITY, YAW])
        linear, angular = self.body.accelerate(
            Motion(ZERO, attitude, velocity, rates), Loads(ZERO, ZERO, ZERO, ZERO)
        )
        store(demand, 0, rotate(attitude, linear + cross(rates, velocity)) * -1.0)
        demand[YAW] = -angular.z

    def feel(self, time: float, motion: Motion, felt: Array) -> None:
        advance(self.memory.sent, time, self.memory.lag, felt)

    def shape(self, motion: Motion, demand: Array, setpoint: Array, command: Command) -> None:
        gains, wrench = self.levelling, command.values
        turn = setpoint[VELOCITY, YAW] * (self.memory.delay + self.memory.lag)
        attitude = compose(from_yaw(turn), motion.attitude)
        rocking = motion.rates - unrotate(motion.attitude, UP * setpoint[VELOCITY, YAW])
        rocking = rocking + load(self.memory.pending, 0)
        error = _tilt_error(motion)
        stiffness = gains.kp * (1 + gains.stiffening * norm(error))
        level = error * stiffness - rocking * gains.kd + load(self.memory.trim, 0)
        force, torque = multiply(
            self.body.hull.mass,
            unrotate(attitude, load(demand, 0)),
            Vec3(level.x, level.y, demand[YAW]),
        )
        store(wrench, 0, force)
        store(wrench, 3, torque)
        command.saturated = allocate(self.allocation, wrench, command.thrusts) > 1
        combine(self.allocation, command.thrusts, wrench)
        linear, angular = multiply(self.body.hull.inverse_mass, load(wrench, 0), load(wrench, 3))
        store(command.achieved, 0, rotate(attitude, linear))
        command.achieved[YAW] = angular.z

    def commit(self, time: float, dt: float, motion: Motion, command: Command) -> None:
        push(self.memory.sent, time + self.memory.delay, command.achieved)
        _anticipate(self.memory, self.body.hull.inverse_mass, command.values, dt)
        if not command.saturated:
            error, driven = _tilt_error(motion), self.allocation.driven
            growth = Vec3(error.x * driven[3], error.y * driven[4], 0.0) * (self.levelling.ki * dt)
            trim = load(self.memory.trim, 0) + growth
            store(self.memory.trim, 0, shortened(trim, self.levelling.max_trim))

    def let_go(self, motion: Motion, command: Command) -> None:
        fill(command.values, 0.0)
        fill(command.thrusts, 0.0)
        fill(command.achieved, 0.0)
        command.saturated = False


@kernel
def _anticipate(memory: MarineDriveMemory, inverse_mass: Array, wrench: Array, dt: float) -> None:
    """The torque still on its way, as one low-pass with the mean age of the delay and the lag."""
    span = memory.delay + memory.lag
    age = (memory.delay**2 / 2 + memory.lag * span) / span
    _, angular = multiply(inverse_mass, load(wrench, 0), load(wrench, 3))
    steady, pending = (angular - load(memory.trim, 0)) * span, load(memory.pending, 0)
    store(memory.pending, 0, pending + (steady - pending) * blend(1 / age, dt))


@kernel
def _tilt_error(motion: Motion) -> Vec3:
    """The small rotation, in the body frame, that would level the vehicle."""
    return cross(UP, unrotate(motion.attitude, UP))
