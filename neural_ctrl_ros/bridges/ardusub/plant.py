"""Our underwater plant, driven by each motor's pulse width."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neural_ctrl_ros.bridges.ardusub.outputs import Thrusters
from neural_ctrl_ros.bridges.frames import to_body, to_world
from neural_ctrl_ros.maths.kernels import bound
from neural_ctrl_ros.maths.records import Record, assign
from neural_ctrl_ros.simulation.marine_plant import MarinePlant
from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.simulation.sensors import Sensor, sense
from neural_ctrl_ros.simulation.simulator import feasible_draw
from neural_ctrl_ros.vehicles.motion import GRAVITY, State, state_at
from neural_ctrl_ros.vehicles.vehicle import Vehicle


class _Memory(Record):
    truth: State
    measured: State
    sensor: Sensor
    sensed: bool


class _Swimmer(NamedTuple):
    plant: MarinePlant
    rng: np.random.Generator
    memory: _Memory


def _advance(swimmer: _Swimmer, time: float, h: float, free: bool) -> None:
    memory = swimmer.memory
    if free:
        swimmer.plant.swim(memory.truth, swimmer.rng, time, h)
    if sense(memory.sensor, swimmer.rng, time + h, memory.truth, memory.measured):
        memory.sensed = True


class SubPlant:
    """It is held at the surface until a motor first runs. The scenario's delay is not added."""

    def __init__(self, vehicle: Vehicle, scenario: Scenario, seed: int) -> None:
        self.thrusters = Thrusters(vehicle)
        plant_rng, noise_rng = np.random.default_rng(seed).spawn(2)
        self.draw = draw = feasible_draw(scenario, vehicle, plant_rng)[0]
        assert isinstance(draw.plant, MarinePlant)
        self.propulsion, self._curve = draw.plant.propulsion, self.thrusters.curve()
        self._memory = _Memory(truth=state_at(*scenario.start[:2], 0.0, scenario.start[3]))
        assign(self._memory.sensor.settings, scenario.sensors)
        self._memory.sensor.next_dropout = scenario.sensors.dropout_interval
        self._advance = bound(
            _advance, _Swimmer(draw.plant, noise_rng, self._memory), 0.0, 0.0, True
        )
        self.truth, self.measured = self._memory.truth, self._memory.measured
        self.time = 0.0
        self.pulses: Sequence[int] = ()
        self.specific_force: tuple[float, ...] = (0.0, 0.0, GRAVITY)
        self._velocity: tuple[float, ...] = (0.0, 0.0, 0.0)
        self._free = False
        self._changes = sorted(draw.changes, key=lambda item: -item[0])

    def advance(self, pulses: Sequence[int], h: float) -> None:
        count = self.thrusters.count
        if pulses[:count] != self.pulses:
            self.pulses = pulses[:count]
            forces = self.thrusters.forces_of_pwm(self.pulses, self._curve)
            self.propulsion.asked[:count] = forces
            self._free |= any(forces)
        while self._changes and self._changes[-1][0] <= self.time:
            self._changes.pop()[1]()
        self._advance(self.time, h, self._free)
        self.time += h
        state = self.truth.tolist()
        east, north, up = to_world(state[3:7], state[7:10])
        if state[2] > 0 and up > 0:  # afloat
            up *= 0.9
            self.truth[7:10] = to_body(state[3:7], (east, north, up))
        before, self._velocity = self._velocity, (east, north, up)
        felt = ((east - before[0]) / h, (north - before[1]) / h, (up - before[2]) / h + GRAVITY)
        self.specific_force = to_body(state[3:7], felt)

    @property
    def velocity(self) -> tuple[float, ...]:
        """In the world."""
        return self._velocity

    def navigation(self) -> tuple[float, ...] | None:
        """The newest measurement, once."""
        sensed, self._memory.sensed = self._memory.sensed, False
        return tuple(self.measured.tolist()) if sensed else None
