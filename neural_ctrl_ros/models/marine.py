"""The physics that is learned of an underwater vehicle.

It is the simulator's `SubmergedBody` with diagonal inertia and damping, in a steady horizontal
current, driven by thrusters that each have a gain. Forces and inertia share a scale that motion
cannot show: the priors on inertia and gains anchor it.
"""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from neural_ctrl_ros.maths.kernels import component
from neural_ctrl_ros.maths.records import Array, Array3, Record
from neural_ctrl_ros.maths.rotations import unrotate
from neural_ctrl_ros.maths.vectors import ZERO, Vec3, load
from neural_ctrl_ros.models.findings import flow_finding
from neural_ctrl_ros.models.physics import (
    CHANGING,
    DELAY,
    LAG,
    LASTING,
    Doubt,
    Parameter,
    factor,
    timing,
)
from neural_ctrl_ros.models.residual import Residual, correction
from neural_ctrl_ros.vehicles.allocation import Allocation, Thrusts
from neural_ctrl_ros.vehicles.fossen import Hydrodynamics, SubmergedBody, multiply
from neural_ctrl_ros.vehicles.marine import MarineVehicle
from neural_ctrl_ros.vehicles.motion import GRAVITY, Loads, Motion

_AXES = ("surge", "sway", "heave", "roll", "pitch", "yaw")
_INERTIA, _LINEAR, _QUADRATIC, _LIFT, _RIGHTING, _CURRENT, _GAINS = 2, 8, 14, 20, 21, 24, 26
_CRUISE = 0.3  # m/s or rad/s
_GAIN_SPREAD = 0.15
_MISMATCH, _WORST_MISMATCH = 0.3, 1.3  # spreads
_DELAY_MISMATCH = 0.4  # commands that answer sensor noise make the delay read short
_DEAD_BAND_ERROR = 0.006  # of full thrust
_USUAL_SHARE = 0.67  # of its peers' thrust; healthy thrusters differ by less


class MarineModel(Record):
    hull: Hydrodynamics
    allocation: Allocation  # the vehicle file's
    gains: Thrusts
    current: Array3  # world frame
    delay: float
    lag: float


@component
class LearnedMarineBody(NamedTuple):
    model: MarineModel
    residual: Residual

    def accelerate(self, motion: Motion, loads: Loads) -> tuple[Vec3, Vec3]:
        """`loads.flow` is what the water does beyond the learned current."""
        hull, flow = self.model.hull, loads.flow + load(self.model.current, 0)
        linear, angular = SubmergedBody(hull).accelerate(
            motion, Loads(loads.force, loads.torque, flow, loads.flow_rate)
        )
        if not self.residual.active:
            return linear, angular
        push, twist = multiply(hull.inverse_mass, loads.force, loads.torque)
        through_water = motion.velocity - unrotate(motion.attitude, flow)
        more, more_angular = correction(self.residual, through_water, motion.rates, push, twist)
        return linear + more, angular + more_angular

    def actuator_loads(self, motion: Motion, inputs: Array) -> Loads:
        force = torque = ZERO
        m = self.model.allocation.matrix
        for i in range(self.model.allocation.count):
            thrust = self.model.gains[i] * inputs[i]
            force = force + Vec3(m[0, i], m[1, i], m[2, i]) * thrust
            torque = torque + Vec3(m[3, i], m[4, i], m[5, i]) * thrust
        return Loads(force, torque, ZERO, ZERO)

    def steer(self, start: Motion, delayed: Array, felt: Array) -> None:
        """No autopilot stands between the commands and the thrusters."""

    def set_values(self, values: Array) -> None:
        model, hull = self.model, self.model.hull
        model.delay, model.lag, hull.lift = values[DELAY], values[LAG], values[_LIFT]
        for i in range(6):
            hull.mass[i, i] = values[_INERTIA + i]
            hull.inverse_mass[i, i] = 1 / values[_INERTIA + i]
            hull.linear_damping[i, i] = values[_LINEAR + i]
            hull.quadratic_damping[i] = values[_QUADRATIC + i]
        for i in range(3):
            hull.righting[i] = values[_RIGHTING + i]
        for i in range(2):
            model.current[i] = values[_CURRENT + i]
        for i in range(model.allocation.count):
            model.gains[i] = values[_GAINS + i]


class MarinePhysics:
    least_disturbance = 0.03
    least_rate = 0.1

    def __init__(self, vehicle: MarineVehicle) -> None:
        self._allocation, self._hull = vehicle.allocation(), vehicle.hydrodynamics()
        self._thrusters = [f"thruster_{i + 1}_gain" for i in range(len(vehicle.thrusters))]
        self.typical_inputs = np.repeat([_CRUISE, _CRUISE, 0.3, 1.0], 3)
        self.disturbance = np.repeat([0.1, 0.4], 3)
        self.parameters = [
            *timing(vehicle),
            *_inertia_and_drag(self._hull),
            *_trim(self._hull, vehicle),
            Parameter("current_east", "m/s", 0.0, 0.2, -3.0, 3.0, CHANGING),
            Parameter("current_north", "m/s", 0.0, 0.2, -3.0, 3.0, CHANGING),
            *(
                Parameter(name, "", 1.0, _GAIN_SPREAD, -1.5, 3.0, CHANGING)
                for name in self._thrusters
            ),
        ]

    def dynamics(self) -> LearnedMarineBody:
        return LearnedMarineBody(MarineModel(allocation=self._allocation), Residual())

    def inputs(self, commands: Array) -> Array:
        allocation = self._allocation
        forces = commands[:, :6] @ allocation.inverse[: allocation.count].T
        usage = np.maximum(forces / allocation.highest, forces / allocation.lowest).max(axis=1)
        return forces / np.maximum(usage, 1.0)[:, None]

    def mismatch(self, inputs: Array) -> Array:
        """A thruster that is asked for little shows its dead band rather than its gain."""
        error = _DEAD_BAND_ERROR * self._allocation.highest / np.maximum(inputs.std(axis=0), 1e-9)
        gains = np.clip(error / _GAIN_SPREAD, _MISMATCH, _WORST_MISMATCH)
        return np.concatenate([[_DELAY_MISMATCH], np.full(_GAINS - 1, _MISMATCH), gains])

    def findings(self, values: Mapping[str, float], doubt: Doubt) -> list[str]:
        found = flow_finding("current", 0.05, values, doubt)
        lift, unsure = values["net_buoyancy"], doubt({"net_buoyancy": 1})
        if abs(lift - self._hull.lift) > 3 * unsure:
            found.append(f"net buoyancy {lift:+.1f} N (±{2 * unsure:.1f} N)")
        return [*found, *self._odd_thrusters(values, doubt), *self._odd_drag(values, doubt)]

    def _odd_thrusters(self, values: Mapping[str, float], doubt: Doubt) -> Iterator[str]:
        """Each against those that push in the same plane, with which it shares an inertia."""
        vertical = np.abs(self._allocation.matrix[2]) > 0.7
        for i, name in enumerate(self._thrusters):
            peers = [
                n for j, n in enumerate(self._thrusters) if j != i and vertical[j] == vertical[i]
            ]
            usual = np.median([values[peer] for peer in peers]) if peers else 0.0
            if usual > 0:
                share = values[name] / usual
                unsure = doubt({name: 1} | dict.fromkeys(peers, -share / len(peers))) / usual
                margin = unsure * (2 if unsure < _GAIN_SPREAD else 3)
                if share + margin < _USUAL_SHARE or share - margin > 1 / _USUAL_SHARE:
                    yield (
                        f"thruster {i + 1} gives {100 * share:.0f} % of what the others do "
                        f"(±{200 * unsure:.0f} %)"
                    )

    def _odd_drag(self, values: Mapping[str, float], doubt: Doubt) -> Iterator[str]:
        """As the thrust that it takes, since more drag and less thrust look alike."""
        allocation, hull = self._allocation, self._hull
        for i, axis in enumerate(_AXES[:3]):
            drags = {f"linear_drag_{axis}": 1.0, f"quadratic_drag_{axis}": _CRUISE}
            parts = (allocation.matrix[i] * allocation.inverse[:, i])[: allocation.count]
            gains = dict(zip(self._thrusters, parts.tolist(), strict=True))
            drag, gain = (sum(values[n] * w for n, w in each.items()) for each in (drags, gains))
            expected = gain * (hull.linear_damping[i, i] + _CRUISE * hull.quadratic_damping[i])
            if expected > 0:
                ratio = drag / expected
                unsure = doubt(drags | {n: -w * drag / gain for n, w in gains.items()}) / expected
                if abs(ratio - 1) > max(0.25, 3 * unsure):
                    yield (
                        f"{axis} at {_CRUISE} m/s takes {ratio:.1f} times the file's thrust "
                        f"(±{max(2 * unsure, 0.1):.1f})"
                    )


def _inertia_and_drag(hull: Hydrodynamics) -> list[Parameter]:
    inertia, linear, quadratic = [], [], []
    for i, axis in enumerate(_AXES):
        units = ("kg", "N s/m", "N s²/m²") if i < 3 else ("kg m²", "N m s", "N m s²")
        mass, slope = float(hull.mass[i, i]), float(hull.linear_damping[i, i])
        curve = max(float(hull.quadratic_damping[i]), 0.01 * mass)  # a factor cannot leave zero
        spread = 0.5 * (slope + _CRUISE * curve) + 0.1 * mass
        inertia.append(factor(f"inertia_{axis}", units[0], mass, 0.15, 4.0, LASTING))
        linear.append(
            Parameter(f"linear_drag_{axis}", units[1], slope, spread, 0.0, 30 * spread, LASTING)
        )
        quadratic.append(factor(f"quadratic_drag_{axis}", units[2], curve, 0.6, 20.0, LASTING))
    return inertia + linear + quadratic


def _trim(hull: Hydrodynamics, vehicle: MarineVehicle) -> Iterator[Parameter]:
    weight = vehicle.mass * GRAVITY
    moment = weight * math.sqrt(np.mean(vehicle.inertia) / vehicle.mass)
    for name, unit, nominal, spread in (
        ("net_buoyancy", "N", hull.lift, 0.05 * weight),
        ("righting_forward", "N m", hull.righting[0], 0.02 * moment),
        ("righting_left", "N m", hull.righting[1], 0.02 * moment),
        ("righting_up", "N m", hull.righting[2], 0.02 * moment + 0.2 * abs(hull.righting[2])),
    ):
        low, high = nominal - 20 * spread, nominal + 20 * spread
        yield Parameter(name, unit, float(nominal), spread, low, high, CHANGING)
