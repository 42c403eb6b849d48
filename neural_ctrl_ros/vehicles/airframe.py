"""A rigid body in air, with drag that is the same in every direction.

With u the velocity through the air, in the body frame:

    m v̇ = F − m ω × v − (c₁ + c₂ |u|) u + m g        J ω̇ = τ − ω × J ω
"""

from typing import NamedTuple

from neural_ctrl_ros.maths.kernels import component, kernel
from neural_ctrl_ros.maths.records import Array3, Record
from neural_ctrl_ros.maths.rotations import unrotate
from neural_ctrl_ros.maths.vectors import UP, Vec3, cross, load, norm, over, times
from neural_ctrl_ros.vehicles.motion import GRAVITY, Loads, Motion


class Airframe(Record):
    mass: float
    inertia: Array3
    linear_drag: float  # c₁, N s/m
    quadratic_drag: float  # c₂, N s²/m²


@component
class FlyingBody(NamedTuple):
    frame: Airframe

    def accelerate(self, motion: Motion, loads: Loads) -> tuple[Vec3, Vec3]:
        frame, omega, inertia = self.frame, motion.rates, load(self.frame.inertia, 0)
        through_air = motion.velocity - unrotate(motion.attitude, loads.flow)
        linear = (
            (loads.force - drag_of(frame, through_air)) * (1 / frame.mass)
            - unrotate(motion.attitude, UP * GRAVITY)
            - cross(omega, motion.velocity)
        )
        return linear, over(loads.torque - cross(omega, times(inertia, omega)), inertia)


@kernel
def drag_of(frame: Airframe, through_air: Vec3) -> Vec3:
    """The force that it takes to overcome the drag, in the frame of `through_air`."""
    return through_air * (frame.linear_drag + frame.quadratic_drag * norm(through_air))


@kernel
def holding_demand(frame: Airframe, through_air: Vec3) -> Vec3:
    """The thrust per unit mass that balances weight and drag, in the world frame."""
    return drag_of(frame, through_air) * (1 / frame.mass) + UP * GRAVITY
