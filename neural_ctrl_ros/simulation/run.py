"""A closed-loop run without ROS: what the `sim` stack does, in one process."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from neural_ctrl_ros.controllers.registry import DEFAULT_CONTROLLER
from neural_ctrl_ros.learning.in_process import attach_learner
from neural_ctrl_ros.learning.learner import Learner, LearnerSettings
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.maths.kernels import bound
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.safety.faults import Mode
from neural_ctrl_ros.signals.log import Log, Series
from neural_ctrl_ros.signals.metrics import metrics
from neural_ctrl_ros.simulation import rollout as columns
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.rollout import Rollout
from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.simulation.simulator import DivergenceError, Simulator, is_absurd
from neural_ctrl_ros.trajectories.paths import plan
from neural_ctrl_ros.trajectories.playback import START_LEAD
from neural_ctrl_ros.vehicles.vehicle import Vehicle


@dataclass(frozen=True)
class Run:
    log: Log
    metrics: dict[str, Any]
    plant: dict[str, Any]  # what was drawn
    model: ForwardModel | None  # what the imaginary world ended with, if it ran


def simulate(
    scenario: Scenario | str | Path,
    vehicle: Vehicle | str | Path,
    controller: str = DEFAULT_CONTROLLER,
    seed: int = 0,
    parameters: Mapping[str, Any] = {},
    *,
    gains_file: str = "",
    imagine: bool | None = None,
    model: ForwardModel | None = None,
    learner: LearnerSettings | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> Run:
    """Run one seed. Raises `DivergenceError` if the plant cannot be integrated.

    Unless `imagine` says otherwise, the imaginary world trains if the law uses its results. It
    starts from `model`. `on_progress` is called with the simulated time, once a second of it.
    """
    loop = ControlLoop(vehicle, controller, parameters, gains_file)
    try:
        if not isinstance(scenario, Scenario):
            scenario = load_scenario(scenario, loop.vehicle)
        flight = _Flight(scenario, loop, seed)
        if loop.adopts if imagine is None else imagine:
            flight.learner = attach_learner(loop, learner, model)
        return flight.fly(on_progress)
    finally:
        loop.close()


class _Flight:
    """Runs the compiled rollout from one thing that needs Python to the next."""

    def __init__(self, scenario: Scenario, loop: ControlLoop, seed: int) -> None:
        self.learner: Learner | None = None
        self._scenario, self._loop = scenario, loop
        self._world = world = Simulator(scenario, loop.vehicle, seed)
        self._trace = np.zeros((world.steps, columns.WIDTH))
        self._roll = bound(Rollout.run_to, Rollout(world.kernel, loop.kernel, self._trace), 0)
        self._learned: list[tuple[float, dict[str, float]]] = []
        self._rounds: list[dict[str, Any]] = []
        self._fed = 0  # rows of the trace that the learner has
        self._training_time = 0.0

    def fly(self, on_progress: Callable[[float], None] | None) -> Run:
        loop, world, each_second = self._loop, self._world, round(self._scenario.rate)
        self._start()
        began = time.perf_counter()
        while world.step <= world.steps:
            world.apply_changes()
            if world.step >= self._step_at(loop.next_due):
                loop.hand_over()
            second = math.ceil(world.step / each_second) * each_second
            stops = [second, world.steps, world.next_change - 1, self._step_at(loop.next_due) - 1]
            if self.learner:
                stops.append(self._step_at(self.learner.next_round))
            self._run_to(max(min(stops), world.step))
            if loop.memory.journal.count:
                loop.read_journal()
            if self.learner and world.step > self._step_at(self.learner.next_round):
                self._train(self.learner)
            if world.step > second:
                self._learned.append((second / self._scenario.rate, loop.learned()))
                if on_progress:
                    on_progress(loop.time)
        wall = time.perf_counter() - began - (0.0 if loop.adopts else self._training_time)
        log = self._log()
        model = self.learner.knowledge if self.learner else None
        return Run(log, metrics(log) | {"wall_s": wall}, world.facts, model)

    def _run_to(self, last_step: int) -> None:
        world, first = self._world, self._world.step
        world.step = self._roll(last_step)
        if world.has_diverged:
            self._trace = self._trace[: world.step - 1]
            states = self._trace[first - 1 :, columns.TRUTH : columns.ODOMETRY]
            step = next((first + i for i, row in enumerate(states) if is_absurd(row)), world.step)
            raise DivergenceError(step * world.period_ns / 1e9, world.facts, self._log())

    def _start(self) -> None:
        loop = self._loop
        loop.record_configuration()
        self._run_to(1)
        loop.read_journal()
        path = plan(self._scenario.path, loop.pose.copy(), loop.vehicle.limits, loop.settings.fence)
        if loop.mode < Mode.HOLD:
            loop.follow(path, loop.time + START_LEAD)
        if self.learner:
            self._train(self.learner)
            if opening := self.learner.opening():
                loop.offer(opening)

    def _step_at(self, stamp: float) -> int:
        """The first step at or after `stamp`."""
        world = self._world
        return math.ceil(min(stamp * 1e9 / world.period_ns - 1e-4, world.steps + 1))

    def _train(self, learner: Learner) -> None:
        began, rows = time.perf_counter(), slice(self._fed, self._world.step - 1)
        odometry, commands = self._odometry(rows), self._commands(rows)
        learner.add_states(odometry.times, odometry.values)
        learner.add_commands(commands.times, commands.values)
        self._fed = rows.stop
        while learner.ready():
            update = learner.train()
            self._rounds.append(update.summary())
            self._loop.offer(update)
        self._training_time += time.perf_counter() - began

    def _series(
        self, first: int, last: int, flag: int | None = None, rows: slice = slice(None)
    ) -> Series:
        trace = self._trace[rows]
        chosen = slice(None) if flag is None else trace[:, flag] > 0
        return Series(trace[chosen, columns.TIME], trace[chosen, first:last])

    def _odometry(self, rows: slice = slice(None)) -> Series:
        return self._series(columns.ODOMETRY, columns.COMMAND, columns.MEASURED, rows)

    def _commands(self, rows: slice = slice(None)) -> Series:
        return self._series(columns.COMMAND, columns.SHADOW, None, rows)

    def _log(self) -> Log:
        loop = self._loop
        in_full = loop.settings.authority == "full"
        return Log(
            loop.vehicle,
            loop.controller.name,
            odometry=self._odometry(),
            commands=self._commands(),
            reference=self._series(columns.TARGET, columns.WIDTH, columns.STEPPED),
            truth=self._series(columns.TRUTH, columns.ODOMETRY),
            shadow=None if in_full else self._series(columns.SHADOW, columns.TARGET),
            events=list(loop.events),
            learned=self._learned,
            rounds=self._rounds,
        )
