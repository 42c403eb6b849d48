"""Between a body wrench and what ArduSub's channels and motors carry, through a vehicle file."""

import math
from collections.abc import Container, Sequence

import numpy as np

from neural_ctrl_ros.bridges.ardusub.mixer import FRAMES, NEUTRAL, SPAN, mix, unmix
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.marine import MarineVehicle
from neural_ctrl_ros.vehicles.thrusters import Curve, curve_at, throttle_for, thrust_of
from neural_ctrl_ros.vehicles.vehicle import Vehicle

# The part of our wrench that each channel drives, and its sign.
_DRIVEN_BY_CHANNEL = ((4, -1), (3, 1), (2, 1), (5, -1), (0, 1), (1, -1))
_BISECTIONS = 12
_PLAUSIBLE = (0.6, 1.4)  # times the file's voltage; beyond it the sensor is taken to be wrong


class Thrusters:
    """`directions` are MOT_n_DIRECTION.

    A thruster is stronger above 1500 µs, unless its number, counted from 1, is in `stronger_below`.
    """

    def __init__(
        self,
        vehicle: Vehicle,
        directions: Sequence[float] = (),
        stronger_below: Container[int] = (),
    ) -> None:
        if not isinstance(vehicle, MarineVehicle) or len(vehicle.thrusters) not in FRAMES:
            raise InputError(
                f"{vehicle.name} is not for ArduSub: name a marine vehicle with 6 or 8 thrusters"
            )
        self.count = count = len(vehicle.thrusters)
        self.frame, self._vehicle, self._table = FRAMES[count], vehicle, vehicle.curve_table()
        allocation = vehicle.allocation()
        self.matrix, self._inverse = allocation.matrix[:, :count], allocation.inverse[:count]
        self.directions = [-1 if value < 0 else 1 for value in directions[:count]] or [1] * count
        self._strong = [  # the sign of the force that the curve calls forward
            -sign if i + 1 in stronger_below else sign for i, sign in enumerate(self.directions)
        ]
        self._check_geometry()

    def curve(self, voltage: float = math.nan) -> Curve:
        nominal = self._vehicle.voltage
        plausible = _PLAUSIBLE[0] < voltage / nominal < _PLAUSIBLE[1]
        return Curve(*map(float, curve_at(self._table, voltage if plausible else nominal)))

    def usage(self, wrench: Sequence[float], curve: Curve) -> float:
        """The largest force that it asks of a thruster, over the strongest that one can give."""
        return float(np.abs(self._inverse @ wrench[:6]).max() / thrust_of(curve, 1.0))

    def forces_of_pwm(self, pulses: Sequence[float], curve: Curve) -> list[float]:
        return self._forces(self._throttles_of_pwm(pulses), curve)

    def channels_of_pwm(self, pulses: Sequence[float]) -> list[int]:
        return unmix(self.frame, self._throttles_of_pwm(pulses))

    def forces_of_channels(
        self, channels: Sequence[float], curve: Curve, coupling: float = 0.0
    ) -> list[float]:
        """While armed in MANUAL. `coupling` is MOT_FV_CPLNG_K."""
        return self._forces(mix(self.frame, channels[:6], coupling).tolist(), curve)

    def wrench(self, forces: Sequence[float] | Array) -> Array:
        """Of one set of forces, or of rows of them."""
        return np.asarray(forces) @ self.matrix.T

    def pulses(self, channels: Sequence[float], coupling: float = 0.0) -> Array:
        return NEUTRAL + SPAN * mix(self.frame, channels, coupling) * self.directions

    def channels(self, wrench: Sequence[float], curve: Curve) -> list[int]:
        """The overrides that give `wrench`, or the most of it that there is in its direction."""
        asked = self._inverse @ wrench[:6]
        forward, reverse = thrust_of(curve, 1.0), thrust_of(curve, -1.0)
        for _ in range(4):
            forces = asked.tolist()
            throttles = self._throttles(forces, 0, curve)
            for group, blind in enumerate(self.frame.blind):
                part = slice(4 * group, 4 * group + 4)
                forces[part], throttles[part] = self._balance(forces[part], 4 * group, blind, curve)
            along = [force * strong for force, strong in zip(forces, self._strong, strict=True)]
            if (usage := max(max(along) / forward, min(along) / reverse)) <= 1:
                break
            asked /= usage * 1.002
        return unmix(self.frame, throttles)

    def _balance(
        self, forces: list[float], first: int, blind: tuple[int, ...], curve: Curve
    ) -> tuple[list[float], list[float]]:
        """Add forces that cancel each other, until the mixer can reach the four throttles.

        What it cannot reach grows with the amount added, and steps where a thruster crosses its
        dead band. Interpolating at the end puts such a thruster inside the band.
        """

        def tried(amount: float) -> tuple[float, float, list[float]]:
            shifted = [force + amount * sign for force, sign in zip(forces, blind, strict=True)]
            throttles = self._throttles(shifted, first, curve)
            return (
                sum(u * sign for u, sign in zip(throttles, blind, strict=True)),
                amount,
                throttles,
            )

        bound = max(map(abs, forces)) + 0.01
        low, high = tried(-bound), tried(bound)
        for _ in range(_BISECTIONS):
            middle = tried((low[1] + high[1]) / 2)
            low, high = (middle, high) if middle[0] < 0 else (low, middle)
        share = low[0] / (low[0] - high[0])
        return (
            [force + low[1] * sign for force, sign in zip(forces, blind, strict=True)],
            [a + share * (b - a) for a, b in zip(low[2], high[2], strict=True)],
        )

    def _throttles(self, forces: list[float], first: int, curve: Curve) -> list[float]:
        pairs = zip(forces, self._strong[first:], strict=False)
        return [strong * throttle_for(curve, strong * force) for force, strong in pairs]

    def _throttles_of_pwm(self, pulses: Sequence[float]) -> list[float]:
        """An output that is off reads 0 µs."""
        return [
            sign * (pulse - NEUTRAL) / SPAN if pulse else 0.0
            for pulse, sign in zip(pulses, self.directions, strict=False)
        ]

    def _forces(self, throttles: list[float], curve: Curve) -> list[float]:
        pairs = zip(throttles, self._strong, strict=True)
        return [strong * thrust_of(curve, strong * throttle) for throttle, strong in pairs]

    def _check_geometry(self) -> None:
        for factors, (part, sign) in zip(self.frame.factors.T, _DRIVEN_BY_CHANNEL, strict=True):
            wrong = np.flatnonzero((factors != 0) & (self.matrix[part] * sign * factors <= 0))
            if len(wrong):
                raise InputError(
                    f"{self._vehicle.name}: thruster {wrong[0] + 1} is not where ArduSub's frame "
                    "has it: list the thrusters in ArduSub's order, as the shipped files do"
                )
