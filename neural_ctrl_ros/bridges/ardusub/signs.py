"""Whether each axis moves the way that it is pushed, judged while a person drives in MANUAL.

The applied wrench runs through the vehicle file's mass and drag, one axis at a time. The changes
of that velocity are correlated with the measured ones, so current and buoyancy drop out.
"""

from collections.abc import Sequence

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.vehicles.marine import MarineVehicle

AXES = ("surge", "sway", "heave", "roll", "pitch", "yaw")
_GROUPS = ([0, 1, 5], [2, 3, 4])  # the axes that share thrusters
_SLOW = 2.0  # s; what changes more slowly than this is left out
_BRISK = np.array([0.025] * 3 + [0.06] * 3)  # m/s and rad/s that count as being driven
_ENOUGH = 2.5  # s of that
_MEMORY = 20.0  # s of that
_AGREEMENT, _LEAST_GAIN = 0.6, 0.15


class AxisSigns:
    def __init__(self, vehicle: MarineVehicle) -> None:
        hull = vehicle.hydrodynamics()
        self._mass, self._linear = np.diag(hull.mass), np.diag(hull.linear_damping)
        self._quadratic, self._lag = hull.quadratic_damping.copy(), vehicle.lag
        self._stiffness = hull.righting[2] * np.array([0, 0, 0, 1, 1, 0])
        self._force, self._velocity, self._angle = np.zeros((3, 6))
        self._slow = np.full((2, 6), np.nan)  # of the expected and the measured velocity
        self.forget()

    def forget(self) -> None:
        """The evidence, but not the motion that is still dying away."""
        self._time, self._expected_power, self._measured_power = np.zeros((3, 6))
        self._products = np.zeros((6, 6))  # measured by expected
        self.confirmed: set[str] = set()

    def update(self, dt: float, wrench: Array, measured: Sequence[float], counts: bool) -> None:
        """`measured` is NaN where unknown. Feedback would hide a sign, so then nothing `counts`."""
        self._force += (wrench - self._force) * (dt / (dt + self._lag))
        drag = self._linear + self._quadratic * np.abs(self._velocity)
        push = self._force - self._stiffness * self._angle
        self._velocity = (self._mass * self._velocity + push * dt) / (self._mass + drag * dt)
        self._angle += self._velocity * dt
        both = np.array([self._velocity, measured])
        self._slow = np.where(np.isnan(self._slow), both, self._slow)
        self._slow += (both - self._slow) * (dt / (dt + _SLOW))
        expected, seen = both - self._slow
        weight = dt * ((np.abs(expected) > _BRISK) & np.isfinite(seen))
        if counts and weight.any():
            seen, kept = np.nan_to_num(seen), 1 - weight / _MEMORY
            self._time += weight
            self._expected_power = self._expected_power * kept + weight * expected**2
            self._measured_power = self._measured_power * kept + weight * seen**2
            self._products = self._products * kept + np.outer(seen, weight * expected)
            self.confirmed |= self._axes_with(1)

    def fault(self) -> str:
        """What moves the wrong way, if anything does."""
        if wrong := self._axes_with(-1):
            return f"{listed(wrong)} moves against its thrust"
        for group in _GROUPS:
            block = self._products[np.ix_(group, group)]
            if (self._time[group] > _ENOUGH).all() and np.linalg.det(block) < 0:
                return f"a thruster of {listed({AXES[i] for i in group})} seems reversed"
        return ""

    def _axes_with(self, sign: int) -> set[str]:
        product = sign * np.diag(self._products)
        clear = (
            (self._time > _ENOUGH)
            & (product > _AGREEMENT * np.sqrt(self._expected_power * self._measured_power))
            & (product > _LEAST_GAIN * self._expected_power)
        )
        return {axis for axis, yes in zip(AXES, clear, strict=True) if yes}


def listed(axes: set[str]) -> str:
    return ", ".join(axis for axis in AXES if axis in axes)
