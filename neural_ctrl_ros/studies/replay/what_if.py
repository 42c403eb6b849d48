"""The vehicle as it would have moved under other commands: an estimate.

Two copies of the model take each step. One starts from the recorded state under the recorded
command, and by what it misses the next recorded state, it recovers the disturbance, the sensors'
noise and all that the model lacks. The other takes the new command, and is given that same miss.
So the recorded commands give back the recorded run, and only the change rests on the model.
"""

import numpy as np

from neural_ctrl_ros.logs.inputs.script import Script
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.maths.kernels import compiled
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.rotations import Quat, compose, normalised, rotate, unrotate
from neural_ctrl_ros.maths.vectors import UP
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.safety.screening import read_motion
from neural_ctrl_ros.signals.log import Series
from neural_ctrl_ros.studies.tuning.learned_plants import ALOFT, simulator_of
from neural_ctrl_ros.vehicles.motion import STATE_SIZE, Motion, load_motion, store_motion

_RATE = 200.0  # Hz
_LONGEST_STEP = 1.0  # s; after a longer one, it starts again from the recorded state


class ModelledVehicle:
    """`as_logged` is the model for the recorded commands, if those had passed part of the delay."""

    def __init__(
        self, script: Script, model: ForwardModel, as_logged: ForwardModel | None = None
    ) -> None:
        self._script, self._commands = script, np.full_like(script.commands, np.nan)
        self._recorded, self._changed = (
            simulator_of(m, _RATE) for m in (as_logged or model, model)
        )
        ticks = np.round((script.times - script.times[0]) * _RATE)
        rewinds = np.cumsum(np.diff(ticks, prepend=0) < -_LONGEST_STEP * _RATE)
        reached = np.maximum.accumulate(ticks + rewinds * 1e10)  # a step may be behind the last
        self._ticks = np.diff(reached, append=reached[-1]).astype(int).tolist()
        self._apart = self._in_world = False
        self._state = state = np.zeros(STATE_SIZE)
        self._carry = compiled(_carry, state, True, state, state)

    def state(self, row: int) -> Array:
        measured, recorded, changed = self._script.states[row], self._recorded, self._changed
        if not self._apart:
            changed.truth[:] = recorded.truth
        self._state[:] = measured
        self._carry(self._state, self._in_world, recorded.truth, changed.truth)
        return np.where(np.isnan(measured), np.nan, self._state)

    def answer(self, row: int, loop: ControlLoop) -> None:
        """While the loop does not drive, the vehicle does what it did."""
        sent, ticks, memory = self._script.commands[row], self._ticks[row], loop.memory
        unbroken = ticks <= _LONGEST_STEP * _RATE
        self._apart = unbroken and memory.running and not memory.flight.grounded
        self._in_world = bool(memory.twist_in_world)
        if np.isfinite(sent).all():
            self._recorded.command[:] = sent
        self._changed.command[:] = loop.command if self._apart else self._recorded.command
        self._commands[row] = self._changed.command if memory.engaged else np.nan
        for _ in range(ticks if unbroken else 0):
            self._recorded.advance()
            self._changed.advance()

    def acted(self, first: int, end: int) -> Series:
        return Series(self._script.times[first:end], self._commands[first:end])


def _carry(state: Array, in_world: bool, recorded: Array, changed: Array) -> None:
    """Move `state` by what parts `changed` from `recorded`, and start both afresh from there."""
    for i in range(STATE_SIZE):
        if not abs(state[i]) < 1e8:  # what is not measured follows the model
            state[i] = recorded[i] - (ALOFT if i == 2 else 0.0)
    seen, a, b = read_motion(state, in_world), load_motion(recorded), load_motion(changed)
    turn = compose(b.attitude, Quat(a.attitude.w, a.attitude.v * -1.0))
    attitude = normalised(compose(turn, seen.attitude))
    faster = rotate(b.attitude, b.velocity) - rotate(a.attitude, a.velocity)
    velocity = unrotate(attitude, rotate(seen.attitude, seen.velocity) + faster)
    position, rates = seen.position + (b.position - a.position), seen.rates + (b.rates - a.rates)
    store_motion(
        recorded, Motion(seen.position + UP * ALOFT, seen.attitude, seen.velocity, seen.rates)
    )
    store_motion(changed, Motion(position + UP * ALOFT, attitude, velocity, rates))
    if in_world:
        velocity, rates = rotate(attitude, velocity), rotate(attitude, rates)
    store_motion(state, Motion(position, attitude, velocity, rates))
