"""A plant with its delay and sensors, stepped at the loop's rate.

Time here is that of the odometry's stamps, so the whole delay sits between a command and the
actuators. The share of it spent in sensing is how far the clock runs ahead of the stamps.
"""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np

from neural_ctrl_ros.maths.kernels import bound, component
from neural_ctrl_ros.maths.records import Array, Record, assign
from neural_ctrl_ros.maths.vectors import copy
from neural_ctrl_ros.signals.log import Log
from neural_ctrl_ros.simulation.scenario import Draw, Plant, Scenario
from neural_ctrl_ros.simulation.sensors import Sensor, sense
from neural_ctrl_ros.support.errors import InputError, RunError
from neural_ctrl_ros.trajectories.fence import FAR, Fence
from neural_ctrl_ros.trajectories.paths import plan
from neural_ctrl_ros.vehicles.drive import COMMAND_SIZE, Command, CommandValues
from neural_ctrl_ros.vehicles.motion import State, load_motion, state_at
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_PHYSICS_STEP = 0.005  # s, at most
_QUEUE = 1024  # a second of commands at the highest rate
_MAX_USAGE = 0.9
_MAX_DRAWS = 200
_ABSURD = 1e12  # in a state, on its way to infinity


class DivergenceError(RunError):
    """The state is no longer a number. `plant` is what was drawn, and `log` what was run."""

    def __init__(self, time: float, plant: dict[str, Any], log: Log | None = None) -> None:
        super().__init__(time, plant)
        self.time, self.plant, self.log = time, plant, log

    def __str__(self) -> str:
        return (
            f"the simulated vehicle diverged at {self.time:.2f} s: check the units of its inertia, "
            "damping and positions, and those in the scenario"
        )


class WorldMemory(Record):
    truth: State
    odometry: State
    command: CommandValues  # held until it is replaced
    queue: Annotated[Array, _QUEUE, COMMAND_SIZE]
    sensor: Sensor
    step: int
    period_ns: int
    substeps: int
    delay_substeps: int
    measured: bool


@component
class World(NamedTuple):
    plant: Plant
    rng: np.random.Generator
    memory: WorldMemory

    def stamp(self) -> float:
        return self.memory.step * self.memory.period_ns / 1e9

    def elapse(self) -> bool:
        """Apply the held command for one period, and return whether odometry comes of it."""
        m = self.memory
        h = m.period_ns / 1e9 / m.substeps
        copy(m.queue[m.step % _QUEUE], m.command)
        for i in range(m.substeps):
            sent = (m.step * m.substeps + i - m.delay_substeps) // m.substeps
            self.plant.move(m.truth, m.queue[sent % _QUEUE], self.rng, self.stamp() + i * h, h)
        m.step += 1
        m.measured = sense(m.sensor, self.rng, self.stamp(), m.truth, m.odometry)
        return m.measured


class Simulator:
    """One seed of a scenario. It starts one period in, since a stamp of zero means 'now'."""

    def __init__(self, scenario: Scenario, vehicle: Vehicle, seed: int) -> None:
        if seed < 0:
            raise InputError(f"the seed is {seed}: it should not be negative")
        plant_rng, noise_rng = np.random.default_rng(seed).spawn(2)
        self.draw, self.redraws = feasible_draw(scenario, vehicle, plant_rng)
        self.period_ns = round(1e9 / scenario.rate)
        self.steps = round(scenario.duration * scenario.rate)
        self.sensing_delay = self.draw.delay * scenario.sensors.delay_share
        substeps = math.ceil(1 / scenario.rate / _PHYSICS_STEP - 1e-9)
        self.memory = memory = WorldMemory(
            truth=state_at(*scenario.start),
            period_ns=self.period_ns,
            substeps=substeps,
            delay_substeps=round(self.draw.delay * scenario.rate * substeps),
        )
        assign(memory.sensor.settings, scenario.sensors)
        memory.sensor.next_dropout = scenario.sensors.dropout_interval
        self.truth, self.odometry, self.command = memory.truth, memory.odometry, memory.command
        self._drive, self._neutral = vehicle.drive(), Command()
        self.let_go()
        memory.queue[:] = self.command
        self._changes = sorted(
            ((round(time * scenario.rate), change) for time, change in self.draw.changes),
            key=lambda item: -item[0],
        )
        self.kernel = World(self.draw.plant, noise_rng, memory)
        self._elapse = bound(World.elapse, self.kernel)
        self.step = 0
        self.measured = False
        self.advance()

    @property
    def facts(self) -> dict[str, Any]:
        """What was drawn."""
        return self.draw.facts | {"redraws": self.redraws}

    @property
    def has_diverged(self) -> bool:
        return is_absurd(self.truth)

    @property
    def next_change(self) -> int:
        """The step at which something next happens to the plant."""
        return self._changes[-1][0] if self._changes else self.steps + 1

    def apply_changes(self) -> None:
        while self.next_change <= self.step and self._changes:
            self._changes.pop()[1]()

    def advance(self) -> None:
        self.apply_changes()
        self.measured = self._elapse()
        self.step += 1

    def let_go(self) -> None:
        """What an autopilot does when commands stop."""
        self._drive.let_go(load_motion(self.truth), self._neutral)
        self.command[:] = self._neutral.values
        if self.draw.failsafe:
            self.draw.failsafe(self.truth, self.command)


def is_absurd(state: Array) -> bool:
    return not math.hypot(*state.tolist()) < _ABSURD


def feasible_draw(
    scenario: Scenario, vehicle: Vehicle, rng: np.random.Generator
) -> tuple[Draw, int]:
    """Draw again while even a perfect controller would run short of thrust."""
    path = plan(scenario.path, np.array(scenario.start), vehicle.limits, Fence(max_depth=FAR))
    least = math.inf
    for redraws in range(_MAX_DRAWS):
        draw = scenario.draw(vehicle, path, rng)
        if draw.usage <= _MAX_USAGE:
            return draw, redraws
        least = min(least, draw.usage)
    raise InputError(
        f"the scenario needs at least {least:.0%} of {vehicle.name}'s thrust in {_MAX_DRAWS} "
        f"draws, and the limit is {_MAX_USAGE:.0%}: slow the path or calm the surroundings"
    )
