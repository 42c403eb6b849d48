"""The state of a rigid body, and its integration.

As an array a state has 13 numbers, in the order of nav_msgs/Odometry: position in the world
(east, north, up), attitude (w, x, y, z), then velocity and rates in the body (forward, left, up).

Control acts on four axes: x, y and z in the world, and yaw.
"""

from typing import Annotated, NamedTuple, Protocol

import numpy as np

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.rotations import Quat, compose, from_yaw, normalised, rotate, yaw_of
from neural_ctrl_ros.maths.vectors import ZERO, Vec3, load, store

GRAVITY = 9.81
STATE_SIZE = 13
State = Annotated[Array, STATE_SIZE]
AXES = ("x", "y", "z", "yaw")
YAW = 3
Setpoint = Annotated[Array, 3, 4]  # rows: pose, velocity and acceleration on the four axes
POSE, VELOCITY, ACCELERATION = 0, 1, 2


class Motion(NamedTuple):
    position: Vec3
    attitude: Quat
    velocity: Vec3
    rates: Vec3


class Loads(NamedTuple):
    """What acts on a body from outside."""

    force: Vec3  # body frame
    torque: Vec3  # body frame
    flow: Vec3  # velocity of the water or air, world frame
    flow_rate: Vec3  # its acceleration


class Body(Protocol):
    def accelerate(self, motion: Motion, loads: Loads) -> tuple[Vec3, Vec3]:
        """The derivatives of the body-frame velocity and rates."""


@kernel
def load_motion(state: Array) -> Motion:
    return Motion(load(state, 0), Quat(state[3], load(state, 4)), load(state, 7), load(state, 10))


@kernel
def store_motion(state: Array, motion: Motion) -> None:
    store(state, 0, motion.position)
    state[3] = motion.attitude.w
    store(state, 4, motion.attitude.v)
    store(state, 7, motion.velocity)
    store(state, 10, motion.rates)


@kernel
def on_axes(motion: Motion, pose: Array, velocity: Array) -> None:
    """Write the pose and velocity on the four control axes."""
    store(pose, 0, motion.position)
    pose[YAW] = yaw_of(motion.attitude)
    store(velocity, 0, rotate(motion.attitude, motion.velocity))
    velocity[YAW] = rotate(motion.attitude, motion.rates).z


def state_at(x: float, y: float, z: float, yaw: float = 0.0) -> Array:
    """Level and at rest."""
    state = np.zeros(STATE_SIZE)
    store_motion(state, Motion(Vec3(x, y, z), from_yaw(yaw), ZERO, ZERO))
    return state


@kernel
def integrate(body: Body, motion: Motion, loads: Loads, h: float) -> Motion:
    """One classical Runge-Kutta step under constant loads."""
    stage = result = motion
    for i in range(4):
        linear, angular = body.accelerate(stage, loads)
        slope = Motion(
            rotate(stage.attitude, stage.velocity),
            compose(stage.attitude, Quat(0.0, stage.rates * 0.5)),
            linear,
            angular,
        )
        result = _moved(result, slope, h / 6 if i == 0 or i == 3 else h / 3)
        stage = _moved(motion, slope, h / 2 if i < 2 else h)
    return Motion(result.position, normalised(result.attitude), result.velocity, result.rates)


@kernel
def _moved(motion: Motion, slope: Motion, h: float) -> Motion:
    return Motion(
        motion.position + slope.position * h,
        Quat(motion.attitude.w + slope.attitude.w * h, motion.attitude.v + slope.attitude.v * h),
        motion.velocity + slope.velocity * h,
        motion.rates + slope.rates * h,
    )
