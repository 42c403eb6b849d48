"""The vehicle as the log has it, whatever the replayed law commands."""

from collections.abc import Callable

import numpy as np

from neural_ctrl_ros.logs.inputs.script import Script
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.loop.parts import Loop
from neural_ctrl_ros.maths.kernels import bound
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.signals.attitudes import to_world
from neural_ctrl_ros.signals.log import Series
from neural_ctrl_ros.vehicles.marine import MarineVehicle
from neural_ctrl_ros.vehicles.motion import load_motion
from neural_ctrl_ros.vehicles.multirotor_drive import ATTITUDE, YAW_RATE

EXACT = 1e-9  # the largest difference between two commands that are the same


class RecordedVehicle:
    """The loop is told what was really sent. Else its observers would take the difference for a
    disturbance, and wind up."""

    def __init__(self, script: Script) -> None:
        self._script, self._demands = script, _demands(script)
        self._recommit: dict[ControlLoop, Callable[[], None]] = {}

    def state(self, row: int) -> Array:
        return self._script.states[row]

    def answer(self, row: int, loop: ControlLoop) -> None:
        sent = self._script.commands[row]
        if np.abs(loop.command - sent).max() > EXACT and np.isfinite(self._demands[row]).all():
            loop.command[:], loop.memory.command.achieved[:] = sent, self._demands[row]
            if loop not in self._recommit:
                self._recommit = {loop: bound(_recommit, loop.kernel)}
            self._recommit[loop]()

    def acted(self, first: int, end: int) -> Series:
        log, times = self._script.log, self._script.times
        return (log.applied or log.commands).between(times[max(first - 1, 0)], times[end - 1])


def _recommit(loop: Loop) -> None:
    """The later of two commands with one stamp is the one that arrives."""
    m = loop.memory
    loop.drive.commit(m.now.time, 0.0, load_motion(m.now.state), m.command)


def _demands(script: Script) -> Array:
    """The accelerations that the recorded commands stood for."""
    vehicle, commands = script.vehicle, script.commands
    last_heard = np.maximum.accumulate(np.arange(len(commands)) * script.measured)
    attitudes = script.states[last_heard, 3:7]
    if isinstance(vehicle, MarineVehicle):
        in_body = commands[:, :6] / np.diag(vehicle.hydrodynamics().mass)
        return np.column_stack([to_world(attitudes, in_body[:, :3]), in_body[:, 5]])
    attitudes = commands[:, ATTITUDE:YAW_RATE] if vehicle.takes_attitude else attitudes
    return np.pad(to_world(attitudes, commands[:, :3] / vehicle.mass), ((0, 0), (0, 1)))
