"""Timings that need no ROS."""

import subprocess
import sys
import time
from collections.abc import Iterator
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec

import numpy as np

from neural_ctrl_ros.controllers.registry import controller_names, load_controller
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.studies.speed.cases import stamps
from neural_ctrl_ros.studies.speed.timing import Timing, median_of
from neural_ctrl_ros.trajectories.paths import plan

CASES = {"marine": ("bluerov2_heavy", "rov_helix"), "multirotor": ("x500", "quad_wind")}
_STEPS = 2000


def step_times() -> Iterator[Timing]:
    """`ControlLoop.step` in closed loop on a path: wrapper, supervisor, baseline and law."""
    worst_first = 0.0
    for name in controller_names():
        vehicle, scenario_name = CASES[load_controller(name).kinds[0]]
        loop = ControlLoop(vehicle, name)
        scenario = load_scenario(scenario_name, loop.vehicle)
        world = Simulator(scenario, loop.vehicle, seed=1000)
        loop.follow(
            plan(scenario.path, np.array(scenario.start), loop.vehicle.limits, loop.settings.fence)
        )
        spent = np.empty(_STEPS)
        for i, stamp in enumerate(stamps(world, _STEPS)):
            began = time.perf_counter()
            loop.step(stamp, world.odometry)
            spent[i] = time.perf_counter() - began
            world.command[:] = loop.command
        loop.close()
        worst_first = max(worst_first, spent[0] - spent[99])
        target = "100" if loop.controller.predictive else "20"
        yield Timing(f"step, {name}", 1e6 * float(np.median(spent)), "µs", target)
    yield Timing("first step less the hundredth, worst law", 1e3 * worst_first, "ms", "5")


def simulation_rates() -> Iterator[Timing]:
    for vehicle, scenario in CASES.values():
        runs = [simulate(scenario, vehicle, "pid", seed) for seed in range(1000, 1005)]
        rate = float(np.median([len(run.log.commands) / run.metrics["wall_s"] for run in runs]))
        yield Timing(f"simulation, {vehicle} under pid", rate, "steps/s")
    if find_spec("rotorpy"):
        theirs = _rotorpy_rate()
        yield Timing(f"simulation, RotorPy {version('rotorpy')}", theirs, "steps/s")
        yield Timing("simulation, quadrotor over RotorPy", rate / theirs, "×", "500 or more")


def learner_cost() -> Iterator[Timing]:
    vehicle, scenario = CASES["marine"]
    simulate(load_scenario(scenario, changes={"duration": 1}), vehicle, imagine=True)
    began = time.process_time()
    run = simulate(scenario, vehicle, seed=1000, imagine=True)
    share = (time.process_time() - began) / run.metrics["simulated_s"]
    yield Timing("imaginary world, load", share, "cores", "0.5")
    first = next(event.time for event in run.log.events if event.kind == "model")
    yield Timing("imaginary world, first model in the loop", first, "s", "10 of motion")


def _rotorpy_rate() -> float:
    """Its dynamics, controller and path alone, at 50 Hz: no sensors, wind or logging."""
    airframe = import_module("rotorpy.vehicles.hummingbird_params").quad_params
    vehicle = import_module("rotorpy.vehicles.multirotor").Multirotor(airframe)
    controller = import_module("rotorpy.controllers.quadrotor_control").SE3Control(airframe)
    path = import_module("rotorpy.trajectories.circular_traj").ThreeDCircularTraj()
    state, began = vehicle.initial_state | {"x": path.update(0.0)["x"]}, time.perf_counter()
    for i in range(_STEPS // 2):
        state = vehicle.step(state, controller.update(i / 50, state, path.update(i / 50)), 1 / 50)
    return _STEPS // 2 / (time.perf_counter() - began)


def help_time() -> Iterator[Timing]:
    spent = []
    for _ in range(5):
        began = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "neural_ctrl_ros", "--help"], capture_output=True, check=True
        )
        spent.append(time.perf_counter() - began)
    yield median_of("start, --help", spent, "s", "0.3")
