"""The motor command that hovers, read off the stock controller, so that engaging makes no bump."""

import math

from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.bridges.frames import to_world
from neural_ctrl_ros.bridges.qball.protocol import StateFrame, Status
from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.vehicles.motion import GRAVITY
from neural_ctrl_ros.vehicles.multirotor import MultirotorVehicle

_ALOFT = 0.2  # m above the height at rest
_STEADY = 0.15  # m/s
_WATCH = 1.5  # s of steady hover before the command is known
_GAP = 0.2  # s
_BANDWIDTH = 1.0  # rad/s
_PLAUSIBLE = (0.6, 1.6)  # times the vehicle file's


class Hover:
    def __init__(self, vehicle: MultirotorVehicle) -> None:
        self._clearance = vehicle.clearance
        self._nominal = self.command = vehicle.mass * GRAVITY / vehicle.full_thrust
        self._stamp, self._height, self._steady_for = -math.inf, math.nan, 0.0

    def is_aloft(self, height: float) -> bool:
        return height > self._clearance + _ALOFT

    def observe(self, stamp: float, state: Array, frame: StateFrame) -> None:
        """While the stock controller flies."""
        dt, self._stamp, self._height = stamp - self._stamp, stamp, state[2]
        climb = to_world(state[3:7], state[7:10])[2]
        flying = frame.has(Status.FLYING) and self.is_aloft(state[2])
        if not (flying and abs(climb) < _STEADY and 0 < dt < _GAP):
            self._steady_for = 0.0
            return
        self._steady_for += dt
        lift = sum(frame.motors) / 4 * float(to_world(state[3:7], (0, 0, 1))[2])
        self.command += max(dt / self._steady_for, blend(_BANDWIDTH, dt)) * (lift - self.command)

    def check(self) -> Check:
        if not self.is_aloft(self._height):
            fix = f"take off with the stock controller, to above {self._clearance + _ALOFT:g} m"
            return Check("hover", False, f"it is at z = {self._height:.2f} m: {fix}")
        if self._steady_for < _WATCH:
            return Check("hover", False, f"let the stock controller hover for {_WATCH:g} s")
        detail = f"at a command of {self.command:.3f}; the vehicle file gives {self._nominal:.3f}"
        if _PLAUSIBLE[0] < self.command / self._nominal < _PLAUSIBLE[1]:
            return Check("hover", True, detail)
        return Check("hover", False, f"{detail}: check its mass, and the function's motors input")
