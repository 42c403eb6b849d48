"""A closed-loop run without ROS: what the `sim` stack does, in one process."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from neural_ctrl_ros.controllers.registry import DEFAULT_CONTROLLER
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.maths.kernels import bound
from neural_ctrl_ros.signals.log import Log, Series
from neural_ctrl_ros.signals.metrics import metrics
from neural_ctrl_ros.simulation import rollout as columns
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.rollout import Rollout
from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.trajectories.paths import plan
from neural_ctrl_ros.trajectories.playback import START_LEAD
from neural_ctrl_ros.vehicles.vehicle import Vehicle


@dataclass(frozen=True)
class Run:
    log: Log
    metrics: dict[str, Any]
    plant: dict[str, Any]  # what was drawn


def simulate(
    scenario: Scenario | str | Path,
    vehicle: Vehicle | str | Path,
    controller: str = DEFAULT_CONTROLLER,
    seed: int = 0,
    parameters: Mapping[str, Any] = {},
    *,
    gains_file: str = "",
    on_progress: Callable[[float], None] | None = None,
) -> Run:
    """Run one seed. `on_progress` is called with the simulated time, about once a second of it."""
    loop = ControlLoop(vehicle, controller, parameters, gains_file)
    if not isinstance(scenario, Scenario):
        scenario = load_scenario(scenario, loop.vehicle)
    try:
        return _run(scenario, loop, Simulator(scenario, loop.vehicle, seed), on_progress)
    finally:
        loop.close()


def _run(
    scenario: Scenario,
    loop: ControlLoop,
    simulator: Simulator,
    on_progress: Callable[[float], None] | None,
) -> Run:
    trace = np.zeros((simulator.steps, columns.WIDTH))
    run_to = bound(Rollout.run_to, Rollout(simulator.kernel, loop.kernel, trace), 0)
    learned: list[tuple[float, dict[str, float]]] = []
    each_second = round(scenario.rate)
    loop.record_configuration()

    simulator.step = run_to(1)
    loop.read_journal()
    path = plan(scenario.path, loop.pose.copy(), loop.vehicle.limits, loop.settings.fence)
    if loop.memory.supervisor.mode < 2:
        loop.follow(path, loop.time + START_LEAD)
    began = time.perf_counter()
    while simulator.step <= simulator.steps:
        simulator.apply_changes()
        second = math.ceil(simulator.step / each_second) * each_second
        simulator.step = run_to(min(second, simulator.next_change - 1, simulator.steps))
        loop.read_journal()
        if simulator.step > second:
            learned.append((loop.time, loop.learned()))
            if on_progress:
                on_progress(loop.time)
    wall = time.perf_counter() - began

    def series(first: int, last: int, flag: int | None = None) -> Series:
        rows = slice(None) if flag is None else trace[:, flag] > 0
        return Series(trace[rows, columns.TIME], trace[rows, first:last])

    log = Log(
        loop.vehicle,
        loop.controller.name,
        odometry=series(columns.ODOMETRY, columns.COMMAND, columns.MEASURED),
        commands=series(columns.COMMAND, columns.SHADOW),
        reference=series(columns.TARGET, columns.WIDTH, columns.STEPPED),
        truth=series(columns.TRUTH, columns.ODOMETRY),
        shadow=None
        if loop.settings.authority == "full"
        else series(columns.SHADOW, columns.TARGET),
        events=list(loop.events),
        learned=learned,
    )
    return Run(
        log, metrics(log) | {"wall_s": wall}, simulator.draw.facts | {"redraws": simulator.redraws}
    )
