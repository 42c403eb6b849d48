"""Runs for the tuner, without the cost of building a loop and a plant for each.

Building takes several times as long as a short run does. So a rig builds each once, and puts the
bytes of their records back before a run. A law in plain Python, or one that trains in the
imaginary world, keeps its state elsewhere, and goes through `simulate`.
"""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from neural_ctrl_ros.controllers.registry import load_controller
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.maths.kernels import bound
from neural_ctrl_ros.signals.log import INTERVENTIONS, Log, Series
from neural_ctrl_ros.signals.metrics import jitter_of, tracking_error, usage_of
from neural_ctrl_ros.simulation import rollout as columns
from neural_ctrl_ros.simulation.rollout import Rollout
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.simulation.simulator import DivergenceError, Simulator
from neural_ctrl_ros.studies.benchmark.rules import EXTRA_DELAY, UNHURRIED
from neural_ctrl_ros.studies.tuning.problem import Case, Outcome, Problem, failed
from neural_ctrl_ros.studies.tuning.space import Values
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import changed, flatten
from neural_ctrl_ros.trajectories.paths import plan
from neural_ctrl_ros.trajectories.playback import START_LEAD
from neural_ctrl_ros.trajectories.trajectory import Trajectory

_kept = threading.local()  # a Dask worker may have several threads


def run_cases(
    key: str, problem: Problem, candidates: Sequence[Values], cases: Sequence[Case]
) -> list[list[Outcome]]:
    """The outcomes of each candidate. A worker keeps its rig for as long as `key` is the same."""
    if getattr(_kept, "key", None) != key:
        law = load_controller(problem.controller).law_for(problem.vehicle.kind)
        reusable = issubclass(law, tuple) and not hasattr(law, "adopt")
        _kept.run = Rig(problem).run if reusable else lambda *job: run_afresh(problem, *job)
        _kept.key = key
    return [_kept.run(values, cases) for values in candidates]


def run_afresh(problem: Problem, values: Values, cases: Sequence[Case]) -> list[Outcome]:
    outcomes = []
    for case in cases:
        scenario = problem.scenario(case)
        if case.delayed:
            longer = [delay + EXTRA_DELAY for delay in flatten(scenario)["plant.delay"]]
            scenario = changed(scenario, {"plant.delay": longer}, case.scenario)
        gains = problem.gains | values | UNHURRIED
        try:
            log = simulate(scenario, problem.vehicle, problem.controller, case.seed, gains).log
        except DivergenceError as error:
            outcomes.append(failed(1 - error.time / scenario.duration))
            continue
        except InputError:
            if problem.gains | values == problem.gains:
                raise
            outcomes.append(failed(1.0))  # the law refuses this combination of gains
            continue
        trips = [event.time for event in log.events if event.kind in INTERVENTIONS]
        settled = problem.settling_time(case)
        outcomes.append(failed(1 - trips[0] / scenario.duration) if trips else _score(log, settled))
    return outcomes


class Rig:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._loop = loop = ControlLoop(problem.vehicle, problem.controller, problem.gains)
        self._state = (loop.kernel, loop._law.law, loop._baseline.law)
        self._as_built = _remember(self._state)
        steps = max(round(s.duration * s.rate) for s in problem.scenarios.values())
        self._trace = np.zeros((steps, columns.WIDTH))
        self._trials: dict[Case, _Trial] = {}

    def run(self, values: Values, cases: Sequence[Case]) -> list[Outcome]:
        self._as_built()
        try:
            self._loop.set_parameters(self._problem.gains | values)
        except InputError:  # the law refuses this combination of gains
            return [failed(1.0)] * len(cases)
        as_tuned = _remember(self._state)
        outcomes = []
        for case in cases:
            as_tuned()
            self._loop.reset()
            self._loop.events.clear()
            outcomes.append(self._run(case))
        return outcomes

    def _run(self, case: Case) -> Outcome:
        loop, problem, drawn = self._loop, self._problem, case._replace(delayed=False)
        if drawn not in self._trials:
            self._trials[drawn] = _Trial(problem, drawn, loop, self._trace)
        trial = self._trials[drawn]
        if lost := trial.run(loop, EXTRA_DELAY * case.delayed):
            return failed(lost)
        trace = self._trace[: trial.simulator.steps]
        times, stepped = trace[:, columns.TIME], trace[:, columns.STEPPED] > 0
        truth = Series(times, trace[:, columns.TRUTH : columns.ODOMETRY])
        commands = Series(times, trace[:, columns.COMMAND : columns.SHADOW])
        reference = Series(times[stepped], trace[stepped, columns.TARGET : columns.TARGET + 4])
        log = Log(problem.vehicle, problem.controller, truth, commands, reference)
        return _score(log, problem.settling_time(case))


class _Trial:
    """One plant, compiled together with the rig's loop."""

    def __init__(self, problem: Problem, case: Case, loop: ControlLoop, trace: Any) -> None:
        self._scenario = problem.scenario(case)
        self.simulator = simulator = Simulator(self._scenario, problem.vehicle, case.seed)
        self._as_drawn = _remember(simulator.kernel)
        self._noise = simulator.kernel.rng.bit_generator.state
        self._run_to = bound(Rollout.run_to, Rollout(simulator.kernel, loop.kernel, trace), 0)
        self._path: Trajectory | None = None

    def run(self, loop: ControlLoop, extra_delay: float) -> float:
        """Stops at a failure, and returns the share of the run that was left."""
        scenario, world, steps = self._scenario, self.simulator.kernel, self.simulator.steps
        self._as_drawn()
        world.rng.bit_generator.state = self._noise
        world.memory.delay_substeps += round(extra_delay * scenario.rate * world.memory.substeps)
        changes = sorted(self.simulator.draw.changes, key=lambda change: change[0])
        stops = [(round(time * scenario.rate) - 1, change) for time, change in changes]

        def run_to(last: int) -> float:
            step = int(world.memory.step)
            while step <= min(last, steps):
                step = self._run_to(min(last, steps))
                loop.read_journal()
                tripped = any(event.kind in INTERVENTIONS for event in loop.events)
                if tripped or self.simulator.has_diverged:
                    return max(steps + 1 - step, 1) / steps
                loop.events.clear()
            return 0.0

        if lost := run_to(1):
            return lost
        if self._path is None:  # from the first odometry, which the gains do not affect
            limits, fence = loop.vehicle.limits, loop.settings.fence
            self._path = plan(scenario.path, loop.pose.copy(), limits, fence)
        loop.follow(self._path, loop.time + START_LEAD)
        for last, change in stops:
            if lost := run_to(last):
                return lost
            change()
        return run_to(steps)


def _score(log: Log, settling_time: float) -> Outcome:
    """As `metrics` does it, but from any time on, and without the figures that tuning ignores."""
    assert log.vehicle
    error, times = tracking_error(log), log.commands.times
    start = times[0] + settling_time
    squares = np.mean(np.square(error.values[error.times >= start - 1e-6]), axis=0)
    jitter = jitter_of(usage_of(log.vehicle, log.commands, start, times[-1]))
    outcome = Outcome(math.sqrt(squares[:3].sum()), math.sqrt(squares[3]), jitter)
    return outcome if np.isfinite(outcome).all() else failed(0.0)


def _remember(component: Any) -> Callable[[], None]:
    """A function that puts every record in `component` back as it is now."""
    saved = [(view, view.copy()) for view in _bytes_of(component)]

    def restore() -> None:
        for view, content in saved:
            view[:] = content

    return restore


def _bytes_of(component: Any) -> Iterator[Any]:
    if isinstance(component, np.void):
        yield np.asarray(component).reshape(1).view(np.uint8)
    elif isinstance(component, tuple):
        for part in component:
            yield from _bytes_of(part)
