"""Timings through ROS, each beside nodes that do nothing but answer."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import psutil

from neural_ctrl_ros.controllers.registry import DEFAULT_CONTROLLER
from neural_ctrl_ros.nodes.probe import Probe
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.stacks.catalogue import plan_stack
from neural_ctrl_ros.stacks.outputs import close_run, open_run
from neural_ctrl_ros.stacks.processes import RunningStack
from neural_ctrl_ros.stacks.stack import StackPlan
from neural_ctrl_ros.studies.speed.ahead import compile_nodes
from neural_ctrl_ros.studies.speed.timing import (
    Timing,
    latencies,
    median_of,
    paired_ratio,
    percentile,
)
from neural_ctrl_ros.support.processes import start_child, stop_children
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

_RATE = 200  # Hz
_LATENCY_TIME = 20  # s: several rounds of training
_LOCKSTEP_TIME = 60  # simulated seconds
_STARTS = 5
_VEHICLE = "bluerov2"  # the stacks' default
NAMESPACE, _BARE = f"speed_{os.getpid()}", f"speed_{os.getpid()}_bare"


def quietly(plan: StackPlan) -> RunningStack:
    return RunningStack(plan, lambda line: None)


def node_latency() -> Iterator[Timing]:
    """The controller holds a simulated vehicle in waves; the bare node gets the same odometry."""
    vehicle = load_vehicle(_VEHICLE)
    compile_nodes(vehicle, DEFAULT_CONTROLLER)
    changes = {"rate": _RATE, "sensors.rate": _RATE, "duration": _LATENCY_TIME}
    scenario = load_scenario("rov_waves", vehicle, changes)
    for label, nodes in (
        ("", ("controller",)),
        (", while training", ("controller", "imaginary_world")),
    ):
        with (
            closing(Probe(vehicle, NAMESPACE, _BARE)) as probe,
            _bare_nodes("controller"),
            quietly(_control(*nodes)) as stack,
        ):
            probe.await_subscribers([len(nodes), 1], stack.is_running)
            sides = probe.drive(Simulator(scenario, vehicle, seed=1000))
        ours, bare = (latencies(*side) for side in sides)
        for statistic, percent in (("median", 50), ("p99", 99)):
            for whose, spent in (("controller node", ours), ("bare node", bare)):
                name = f"latency {statistic}, {whose}{label}"
                yield Timing(name, 1e6 * percentile(spent, percent), "µs")
            yield paired_ratio(f"latency {statistic}, ratio{label}", ours, bare, percent, "1.25")


def lockstep_speed() -> Iterator[Timing]:
    """The bare nodes run before and after ours, so that a change of load shows in the spread."""
    compile_nodes(load_vehicle(_VEHICLE), DEFAULT_CONTROLLER)
    memory: dict[str, int] = {}
    bare = [_bare_lockstep_speed()]
    with tempfile.TemporaryDirectory() as folder:
        arguments = {
            "namespace": NAMESPACE,
            "duration": str(_LOCKSTEP_TIME),
            "seed": "1000",
            "out": folder,
        }
        plan = plan_stack("sim", arguments)
        open_run(plan)
        with quietly(plan) as stack:
            while stack.is_running():
                for name, process in stack.processes.items():
                    with suppress(psutil.Error):
                        size = psutil.Process(process.pid).memory_info().rss
                        memory[name] = max(size, memory.get(name, 0))
                time.sleep(0.5)
        ours = _LOCKSTEP_TIME / close_run(Path(folder))["wall_s"]
    bare.append(_bare_lockstep_speed())
    yield Timing("lock-step, sim stack", ours, "× real time")
    yield median_of("lock-step, bare nodes", bare, "× real time")
    yield median_of("lock-step, ratio of times", [speed / ours for speed in bare], "×", "1.25")
    for name, size in memory.items():
        yield Timing(f"memory, {name}", size / 1e6, "MB", "250")


def node_start() -> Iterator[Timing]:
    """From starting the process until another sees it listen for odometry, with the cache full."""
    vehicle, plan = load_vehicle(_VEHICLE), _control("controller")
    compile_nodes(vehicle, DEFAULT_CONTROLLER)
    spent, worked = [], []
    for _ in range(_STARTS):
        with closing(Probe(vehicle, NAMESPACE)) as probe:
            began = time.perf_counter()
            with quietly(plan) as stack:
                probe.await_subscribers([1], stack.is_running)
                spent.append(time.perf_counter() - began)
                worked.append(
                    sum(psutil.Process(stack.processes["controller"].pid).cpu_times()[:2])
                )
    yield median_of("start, controller active", spent, "s", "3")
    yield median_of("start, its processor time", worked, "s")


def _bare_lockstep_speed() -> float:
    with _bare_nodes("controller", "learner", "recorder", lockstep=True):
        simulator = _bare_node("simulator", True, subprocess.PIPE)
        return float(simulator.communicate()[0].split()[-1]) / 50


def _control(*nodes: str) -> StackPlan:
    plan = plan_stack("control", {"namespace": NAMESPACE, "authority": "full"})
    return replace(plan, nodes=[node for node in plan.nodes if node.executable in nodes])


def _bare_node(role: str, lockstep: bool, output: int) -> "subprocess.Popen[str]":
    arguments = [role, "lockstep" if lockstep else "free", "--ros-args", "-r", f"__ns:=/{_BARE}"]
    return start_child("neural_ctrl_ros.nodes.bare", arguments, output)


@contextmanager
def _bare_nodes(*roles: str, lockstep: bool = False) -> Iterator[None]:
    processes = [_bare_node(role, lockstep, subprocess.DEVNULL) for role in roles]
    try:
        yield
    finally:
        stop_children(processes)
