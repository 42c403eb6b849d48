"""A law in plain Python. It may call anything: numpy here, or CasADi, or PyTorch.

neural-ctrl sim rov_helix --vehicle bluerov2 --controller examples/python_law.py
"""

import numpy as np

from neural_ctrl_ros.controllers.interface import Controller, Gains, Situation
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.support.settings import parameter
from neural_ctrl_ros.vehicles.vehicle import Vehicle


class PoleGains(Gains):
    pole: float = parameter(1.0, "where all three poles lie", "rad/s", (0, 20), tune=(0.3, 5))


class TriplePole:
    """A PID on each axis, whose gains place the closed loop's poles together."""

    def __init__(self, gains: PoleGains, vehicle: Vehicle) -> None:
        self.gains = gains  # replaced when a parameter changes
        self.trim = np.zeros(4)

    def reset(self, now: Situation) -> None:
        self.trim = -now.disturbance

    def step(self, now: Situation, demand: Array) -> None:
        w = self.gains.pole
        if not now.driving:
            self.trim = -now.disturbance
        elif not now.saturated:
            self.trim += w**3 * now.error * now.dt
        demand[:] = now.feedforward + 3 * w**2 * now.error + 3 * w * now.error_rate + self.trim


CONTROLLER = Controller("triple_pole", "PID by pole placement", ("marine",), PoleGains, TriplePole)
