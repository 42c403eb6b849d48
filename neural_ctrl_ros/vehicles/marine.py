"""The vehicle file of an underwater vehicle. Positions are from the centre of gravity."""

from typing import Literal

import numpy as np
from pydantic import Field, field_validator, model_validator

from neural_ctrl_ros.maths.records import Array, as_record
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.allocation import MAX_THRUSTERS, Allocation, make_allocation
from neural_ctrl_ros.vehicles.fossen import Hydrodynamics, SubmergedBody
from neural_ctrl_ros.vehicles.marine_drive import Levelling, MarineDrive, MarineDriveMemory
from neural_ctrl_ros.vehicles.motion import GRAVITY
from neural_ctrl_ros.vehicles.thrusters import MAX_CURVES, CurveTable, curve_at, thrust_of
from neural_ctrl_ros.vehicles.vehicle import Channels, NonNegative, Point, Positive, Vehicle

Six = tuple[NonNegative, NonNegative, NonNegative, NonNegative, NonNegative, NonNegative]


class Thruster(Settings):
    position: Point = parameter(..., "forward, left, up", "m")
    direction: Point = parameter(..., "of the force at positive throttle")

    @field_validator("direction")
    @classmethod
    def _has_length(cls, direction: Point) -> Point:
        if max(map(abs, direction)) < 1e-9:
            raise ValueError("should not be zero")
        return direction


class ThrustCurve(Settings):
    voltage: float = parameter(..., "supply voltage of this row", "V", (1, 1000))
    dead_band: float = parameter(..., "throttle below which there is no thrust", "", (0, 0.5))
    forward: tuple[Positive, NonNegative] = parameter(..., "a and b of a x + b x²", "N")
    reverse: tuple[Positive, NonNegative] = parameter(..., "likewise, in reverse", "N")
    peak_current: float = parameter(..., "at full throttle", "A", (0, 1000))


class MarineVehicle(Vehicle):
    kind: Literal["marine"] = "marine"
    buoyancy: float = parameter(..., "weight of the displaced water", "N", (0, 1e6))
    centre_of_buoyancy: Point = parameter(..., "forward, left, up", "m")
    added_mass: Six = parameter(..., "surge, sway, heave, roll, pitch, yaw", "kg, kg m²")
    linear_damping: Six = parameter(..., "in the same order", "N s/m, N m s")
    quadratic_damping: Six = parameter(..., "in the same order", "N s²/m², N m s²")
    thrusters: list[Thruster] = Field(min_length=1, max_length=MAX_THRUSTERS)
    thrust_curves: list[ThrustCurve] = Field(min_length=1, max_length=MAX_CURVES)
    voltage: float = parameter(..., "supply voltage that the controller assumes", "V", (1, 1000))
    levelling: Levelling = Levelling()

    @model_validator(mode="after")
    def _buoyancy_is_a_force(self) -> "MarineVehicle":
        """In kilograms, it would have the feed-forward drive upwards with all its thrust."""
        if self.mass / 2 < self.buoyancy < self.mass * 2:
            raise ValueError(
                f"buoyancy is {self.buoyancy:g}, as if in kilograms: give newtons, "
                f"such as {self.mass * GRAVITY:.4g} if it neither floats nor sinks"
            )
        return self

    def hydrodynamics(self) -> Hydrodynamics:
        mass = np.array([self.mass] * 3 + [*self.inertia]) + self.added_mass
        return Hydrodynamics(
            mass=np.diag(mass),
            inverse_mass=np.diag(1 / mass),
            linear_damping=np.diag(self.linear_damping),
            quadratic_damping=self.quadratic_damping,
            lift=self.buoyancy - self.mass * GRAVITY,
            righting=self.buoyancy * np.array(self.centre_of_buoyancy),
        )

    def curve_table(self) -> CurveTable:
        table = CurveTable(count=len(self.thrust_curves))
        for i, row in enumerate(sorted(self.thrust_curves, key=lambda row: row.voltage)):
            table.voltages[i] = row.voltage
            table.rows[i] = (row.dead_band, *row.forward, *row.reverse, row.peak_current)
        return table

    def allocation(self) -> Allocation:
        directions = np.array([thruster.direction for thruster in self.thrusters])
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        moments = np.cross([thruster.position for thruster in self.thrusters], directions)
        curve = curve_at(self.curve_table(), self.voltage)
        return make_allocation(
            np.hstack([directions, moments]).T, thrust_of(curve, -1.0), thrust_of(curve, 1.0)
        )

    def drive(self) -> MarineDrive:
        return MarineDrive(
            SubmergedBody(self.hydrodynamics()),
            self.allocation(),
            as_record(self.levelling),
            MarineDriveMemory(delay=self.delay, lag=self.lag),
        )

    def drivable_axes(self) -> set[str]:
        surge, sway, heave, _, _, yaw = self.allocation().driven
        driven = {"x": surge and sway, "y": surge and sway, "z": heave, "yaw": yaw}
        return {axis for axis, can in driven.items() if can}

    def channels(self, commands: Array) -> Channels:
        allocation, count = self.allocation(), len(self.thrusters)
        return Channels(
            tuple(f"thruster {i + 1}" for i in range(count)),
            ("N",) * count,
            commands[:, :6] @ allocation.inverse[:count].T,
            np.full(count, allocation.lowest),
            np.full(count, allocation.highest),
        )
