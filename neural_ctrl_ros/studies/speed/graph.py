"""Timings through ROS, each beside nodes that do nothing but answer."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

from neural_ctrl_ros.nodes.probe import Probe
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.stacks.catalogue import plan_stack
from neural_ctrl_ros.stacks.outputs import close_run, open_run
from neural_ctrl_ros.stacks.processes import RunningStack
from neural_ctrl_ros.stacks.stack import StackPlan
from neural_ctrl_ros.studies.speed.timing import Timing
from neural_ctrl_ros.support.processes import start_child, stop_children
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

_RATE = 200  # Hz
_LATENCY_TIME = 20  # s: several rounds of training
_LOCKSTEP_TIME = 60  # simulated seconds
_OURS, _BARE = f"speed_{os.getpid()}", f"speed_{os.getpid()}_bare"


def node_latency() -> Iterator[Timing]:
    """The controller holds a simulated vehicle in waves; the bare node gets the same odometry."""
    vehicle = load_vehicle("bluerov2")
    changes = {"rate": _RATE, "sensors.rate": _RATE, "duration": _LATENCY_TIME}
    scenario = load_scenario("rov_waves", vehicle, changes)
    for label, nodes in (
        ("", ("controller",)),
        (", while training", ("controller", "imaginary_world")),
    ):
        with (
            closing(Probe(_OURS, _BARE)) as probe,
            _bare_nodes("controller"),
            _quiet(_control(*nodes)) as stack,
        ):
            probe.await_subscribers(len(nodes), stack.is_running)
            ours, bare = probe.latencies(Simulator(scenario, vehicle, seed=1000))
        for statistic, percent in (("median", 50), ("p99", 99)):
            mine, theirs = (1e6 * float(np.percentile(spent, percent)) for spent in (ours, bare))
            yield Timing(f"latency {statistic}, controller node{label}", mine, "µs")
            yield Timing(f"latency {statistic}, bare node{label}", theirs, "µs")
            yield Timing(f"latency {statistic}, ratio{label}", mine / theirs, "×", "1.25")


def lockstep_speed() -> Iterator[Timing]:
    memory: dict[str, int] = {}
    with tempfile.TemporaryDirectory() as folder:
        arguments = {
            "namespace": _OURS,
            "duration": str(_LOCKSTEP_TIME),
            "seed": "1000",
            "out": folder,
        }
        plan = plan_stack("sim", arguments)
        open_run(plan)
        with _quiet(plan) as stack:
            while stack.is_running():
                for name, process in stack.processes.items():
                    with suppress(psutil.Error):
                        memory[name] = psutil.Process(process.pid).memory_info().rss or memory[name]
                time.sleep(0.5)
        ours = _LOCKSTEP_TIME / close_run(Path(folder))["wall_s"]
    with _bare_nodes("controller", "learner", "recorder", lockstep=True):
        simulator = _bare_node("simulator", True, subprocess.PIPE)
        bare = float(simulator.communicate()[0].split()[-1]) / 50
    yield Timing("lock-step, sim stack", ours, "× real time")
    yield Timing("lock-step, bare nodes", bare, "× real time")
    yield Timing("lock-step, ratio of times", bare / ours, "×", "1.25")
    for name, size in memory.items():
        yield Timing(f"memory, {name}", size / 1e6, "MB", "250")


def node_start() -> Iterator[Timing]:
    """From starting the process until it listens for odometry, on the second of two starts."""
    plan = _control("controller")
    for _ in range(2):
        with closing(Probe(_OURS, _BARE)) as probe:
            began = time.perf_counter()
            with _quiet(plan) as stack:
                probe.await_subscribers(1, stack.is_running, bare=0)
                spent = time.perf_counter() - began
    yield Timing("start, controller active", spent, "s", "3")


def _control(*nodes: str) -> StackPlan:
    plan = plan_stack("control", {"namespace": _OURS, "authority": "full"})
    return replace(plan, nodes=[node for node in plan.nodes if node.executable in nodes])


def _quiet(plan: StackPlan) -> RunningStack:
    return RunningStack(plan, lambda line: None)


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
