"""The vehicle file of a multirotor. Positions are from the centre of gravity."""

from typing import Literal

import numpy as np
from pydantic import Field, model_validator

from neural_ctrl_ros.maths.records import Array, as_record
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.airframe import Airframe, FlyingBody
from neural_ctrl_ros.vehicles.allocation import MAX_THRUSTERS, Allocation, make_allocation
from neural_ctrl_ros.vehicles.attitude import attitude_loop
from neural_ctrl_ros.vehicles.motion import AXES, GRAVITY
from neural_ctrl_ros.vehicles.multirotor_drive import (
    ATTITUDE,
    THRUST,
    YAW_RATE,
    Envelope,
    MultirotorDrive,
    MultirotorDriveMemory,
)
from neural_ctrl_ros.vehicles.vehicle import Channels, Point, Vehicle

_TILT_RANGE = np.pi / 4
_LEAST_THRUST_TO_WEIGHT = 1.15


class Rotor(Settings):
    position: Point = parameter(..., "forward, left, up", "m")
    spin: Literal["ccw", "cw"] = parameter(..., "as seen from above")


class MultirotorVehicle(Vehicle):
    kind: Literal["multirotor"] = "multirotor"
    command: Literal["attitude", "wrench"] = parameter(
        "attitude", "attitude and thrust for an autopilot, or a wrench for a mixer"
    )
    attitude_lag: float = parameter(0.15, "how late the tilt follows", "s", (0.04, 1))
    rotors: list[Rotor] = Field(min_length=4, max_length=MAX_THRUSTERS)
    rotor_thrust: float = parameter(..., "of one rotor at full command", "N", (0.01, 1e5))
    rotor_torque: float = parameter(..., "reaction torque over thrust", "m", (0.001, 1))
    rotor_radius: float = parameter(..., "for the ground effect", "m", (0.01, 10))
    clearance: float = parameter(..., "height of the origin on the ground", "m", (0.01, 10))
    linear_drag: float = parameter(0.1, "drag over mass and airspeed", "1/s", (0, 10))
    quadratic_drag: float = parameter(0.02, "likewise over its square", "1/m", (0, 10))
    envelope: Envelope = Envelope()

    @model_validator(mode="after")
    def _can_fly(self) -> "MultirotorVehicle":
        allocation = self.allocation()
        if not allocation.driven[2:].all() or allocation.inverse[: len(self.rotors), 2].min() <= 0:
            raise ValueError(
                "rotors: they cannot hover and turn about every axis: put them around the centre "
                "of gravity, with neighbours of opposite spin"
            )
        ratio = self.full_thrust * self.envelope.max_thrust / (self.mass * GRAVITY)
        if ratio < _LEAST_THRUST_TO_WEIGHT:
            raise ValueError(
                f"rotor_thrust lifts {ratio:.2f} times the weight, and "
                f"{_LEAST_THRUST_TO_WEIGHT} is the least: give newtons for one rotor"
            )
        if ratio * self.envelope.min_thrust / self.envelope.max_thrust > 0.5:
            raise ValueError("envelope.min_thrust lifts over half the weight: lower it")
        return self

    @property
    def takes_attitude(self) -> bool:
        return self.command == "attitude"

    @property
    def ground_clearance(self) -> float:
        return self.clearance

    @property
    def full_thrust(self) -> float:
        return self.rotor_thrust * len(self.rotors)

    def airframe(self) -> Airframe:
        return Airframe(
            mass=self.mass,
            inertia=self.inertia,
            linear_drag=self.linear_drag * self.mass,
            quadratic_drag=self.quadratic_drag * self.mass,
        )

    def allocation(self) -> Allocation:
        x, y, _ = np.transpose([rotor.position for rotor in self.rotors])
        reaction = [self.rotor_torque * (1 if r.spin == "cw" else -1) for r in self.rotors]
        matrix = np.array([0 * x, 0 * x, np.ones_like(x), y, -x, reaction])
        return make_allocation(matrix, 0.0, self.rotor_thrust)

    def drive(self) -> MultirotorDrive:
        memory = MultirotorDriveMemory(
            takes_attitude=self.takes_attitude,
            delay=self.delay,
            lag=self.lag,
            loop=attitude_loop(self.attitude_lag, self.lag),
        )
        return MultirotorDrive(
            FlyingBody(self.airframe()), self.allocation(), as_record(self.envelope), memory
        )

    def drivable_axes(self) -> set[str]:
        return set(AXES)

    def channels(self, commands: Array) -> Channels:
        if not self.takes_attitude:
            count = len(self.rotors)
            return Channels(
                tuple(f"rotor {i + 1}" for i in range(count)),
                ("N",) * count,
                commands[:, :6] @ self.allocation().inverse[:count].T,
                np.zeros(count),
                np.full(count, self.rotor_thrust),
            )
        w, x, y, z = commands[:, ATTITUDE:YAW_RATE].T
        roll = np.arctan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y))
        pitch = np.arcsin(np.clip(2 * (w * y - x * z), -1, 1))
        return Channels(
            ("thrust", "roll", "pitch"),
            ("N", "rad", "rad"),
            np.column_stack([commands[:, THRUST], roll, pitch]),
            np.array([0.0, -_TILT_RANGE, -_TILT_RANGE]),
            np.array([self.full_thrust, _TILT_RANGE, _TILT_RANGE]),
        )
