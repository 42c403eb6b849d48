"""Which axes are known to move the right way: from this dive, or from an earlier one's code."""

from collections.abc import Callable, Iterator, Sequence
from zlib import crc32

import numpy as np

from neural_ctrl_ros.bridges.ardusub.signs import AXES, AxisSigns, listed
from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.vehicles.marine import MarineVehicle

_HORIZONTAL, _VERTICAL = {"surge", "sway"}, {"heave", "yaw"}
_TEST_ACCELERATIONS = (0.35, 0.35, 0.35, 1.0, 1.0, 1.0)  # m/s² and rad/s²
_TEST_PATTERN = (-1, 1, 1, -1, -1, 1, 1, -1, 0)  # it ends where it began
_TEST_ORDER = (2, 0, 1, 5, 3, 4)  # heave first, before a buoyant vehicle has surfaced


class Confirmation:
    """For one set of motor directions. Surge and sway are needed only while there is a position."""

    def __init__(
        self,
        vehicle: MarineVehicle,
        directions: Sequence[int],
        code: str,
        has_position: Callable[[], bool],
    ) -> None:
        self.signs = AxisSigns(vehicle)
        self._vehicle, self._directions, self._has_position = vehicle, directions, has_position
        choices = (_VERTICAL, _VERTICAL | _HORIZONTAL)
        self._earlier = next((axes for axes in choices if self._code(axes) == code), set())
        self._told: set[str] = set()

    @property
    def axes(self) -> set[str]:
        return self.signs.confirmed | self._earlier

    @property
    def covers_position(self) -> bool:
        return self.axes >= _HORIZONTAL

    def check(self) -> Check:
        if fault := self.signs.fault():
            return Check("axis signs", False, f"{fault}: check each MOT_n_DIRECTION")
        if missing := self._needed() - self.axes:
            fix = "drive to and fro along each in MANUAL, or call test_axes"
            return Check("axis signs", False, f"{listed(missing)} not confirmed yet: {fix}")
        code = self._code(self._needed())
        return Check("axis signs", True, f"confirmed; next time give bridge.signs:={code}")

    def news(self) -> str:
        """For the pilot, once."""
        needed = self._needed()
        if needed <= self._told or not needed <= self.signs.confirmed or self.signs.fault():
            return ""
        self._told |= needed
        return f"axes ok, bridge.signs:={self._code(needed)}"

    def test_pulses(self) -> Iterator[Array]:
        """The wrenches that test each axis afresh. Which come next depends on what was seen."""
        sizes = np.diag(self._vehicle.hydrodynamics().mass) * _TEST_ACCELERATIONS
        driven = self._vehicle.allocation().driven
        self.signs.forget()
        for axis in _TEST_ORDER:
            if driven[axis] and AXES[axis] not in _HORIZONTAL - self._needed():
                pulses = [sign * sizes * (np.arange(6) == axis) for sign in _TEST_PATTERN]
                yield from pulses
                if AXES[axis] in self._needed() - self.signs.confirmed and not self.signs.fault():
                    yield from pulses  # earlier motion may have hidden it

    def _needed(self) -> set[str]:
        return _VERTICAL | _HORIZONTAL if self._has_position() else _VERTICAL

    def _code(self, axes: set[str]) -> str:
        """Ties a confirmation to this vehicle file and these motor directions."""
        facts = f"{self._vehicle.name} {self._directions} {listed(axes)}"
        return f"s{crc32(facts.encode()):08x}"
