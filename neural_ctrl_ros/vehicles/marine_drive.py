"""The drive of a fully actuated underwater vehicle: demand in, body wrench out.

The wrench is M Rᵀ a, with R the attitude expected when the thrust arrives. Roll and pitch are
kept level by a PID of their own, as far as the frame can drive them.
"""

from typing import NamedTuple

from neural_ctrl_ros.maths.filters import DelayedLag, advance, push, settle
from neural_ctrl_ros.maths.kernels import component, kernel
from neural_ctrl_ros.maths.records import Array, Array3, Array4, Record
from neural_ctrl_ros.maths.rotations import compose, from_yaw, rotate, unrotate
from neural_ctrl_ros.maths.vectors import UP, ZERO, Vec3, cross, fill, load, shortened, store
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.allocation import Allocation, allocate, combine
from neural_ctrl_ros.vehicles.drive import Command
from neural_ctrl_ros.vehicles.fossen import SubmergedBody, multiply
from neural_ctrl_ros.vehicles.motion import VELOCITY, YAW, Loads, Motion


class Levelling(Settings):
    kp: float = parameter(4.0, "stiffness in roll and pitch", "1/s²", (0, 500))
    kd: float = parameter(2.0, "damping in roll and pitch", "1/s", (0, 100))
    ki: float = parameter(2.0, "integral gain in roll and pitch", "1/s³", (0, 500))
    max_trim: float = parameter(10.0, "bound on the integral term", "rad/s²", (0, 100))


class MarineDriveMemory(Record):
    delay: float
    lag: float
    sent: DelayedLag
    trim: Array3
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
        level = _tilt_error(motion) * gains.kp - rocking * gains.kd + load(self.memory.trim, 0)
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
def _tilt_error(motion: Motion) -> Vec3:
    """The small rotation, in the body frame, that would level the vehicle."""
    return cross(UP, unrotate(motion.attitude, UP))
