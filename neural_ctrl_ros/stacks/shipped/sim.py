"""The `sim` stack: the control stack on our own simulator, with the scenario's path started."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.stacks.common import plan_around_controller
from neural_ctrl_ros.stacks.node_settings import SimulatorSettings
from neural_ctrl_ros.stacks.stack import (
    SUMMARY_FILE,
    Authority,
    NodePlan,
    Stack,
    StackArguments,
    StackPlan,
)
from neural_ctrl_ros.stacks.texts import path_from_text, under
from neural_ctrl_ros.support.defaults import redeclared
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import parameter, validated
from neural_ctrl_ros.trajectories.fence import Fence
from neural_ctrl_ros.trajectories.paths import plan
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

_DEFAULT_SCENARIOS = {"marine": "rov_helix", "multirotor": "quad_figure_eight"}
_LEAST_LATENCY = 1.5  # s; a round may need a second of later samples, if odometry drops out


class SimArguments(StackArguments):
    """Names under `scenario.` change the scenario."""

    scenario: str = parameter("", "a shipped one or a file; else rov_helix or quad_figure_eight")
    seed: int = redeclared(SimulatorSettings, "seed", 0)
    realtime: bool = redeclared(SimulatorSettings, "realtime", False)
    authority: Authority = redeclared(StackArguments, "authority", "full")
    namespace: str = parameter("sim", "the namespace, apart from any real vehicle's")
    use_sim_time: bool = parameter(True, "take the time from /clock; lock-step needs it")
    duration: float = parameter(0.0, "simulated time; 0 is the scenario's", "s", (0, 1e7))


def plan_sim(arguments: SimArguments, extra: dict[str, Any]) -> StackPlan:
    if not (arguments.realtime or arguments.use_sim_time):
        raise InputError("lock-step runs on simulated time: add realtime:=true to use the wall's")
    vehicle, extra = load_vehicle(arguments.vehicle), dict(extra)
    name = arguments.scenario or _DEFAULT_SCENARIOS[vehicle.kind]
    changes = under("scenario.", extra)
    if arguments.duration:
        changes["duration"] = arguments.duration
    scenario = load_scenario(name, vehicle, changes)
    shape = path_from_text(arguments.path) if arguments.path else scenario.path

    lockstep = {"lockstep": not arguments.realtime}
    own: dict[str, dict[str, Any]] = {
        "controller": lockstep,
        "imaginary_world": lockstep,
        "recorder": lockstep,
        "trajectory": {"path": arguments.path or shape.model_dump_json(), "autostart": True},
    }
    stack = plan_around_controller("sim", arguments, extra, own)
    if not arguments.realtime:
        _check_lockstep(stack)
    fence = validated(Fence, under("fence.", dict(stack.resolved["controller"])), "fence")
    plan(shape, np.array(scenario.start), vehicle.limits, fence)  # refuse before anything starts
    simulator = {
        "vehicle": arguments.vehicle,
        "scenario": name,
        "changes": json.dumps(changes),
        "seed": arguments.seed,
        "realtime": arguments.realtime,
        "wait_for": ",".join(node.executable for node in stack.nodes),
        "summary_file": str(stack.out / SUMMARY_FILE) if stack.out else "",
        "use_sim_time": arguments.use_sim_time,
    }
    return replace(
        stack,
        nodes=[NodePlan("simulator", simulator, essential=True), *stack.nodes],
        resolved=stack.resolved | {"scenario": scenario.model_dump(mode="json")},
    )


def _check_lockstep(stack: StackPlan) -> None:
    """Refuse what would leave the simulator and another node waiting for each other."""
    latency = stack.resolved["learner"]["latency"]
    if latency < _LEAST_LATENCY:
        raise InputError(
            f"learner.latency is {latency:g} s: lock-step needs {_LEAST_LATENCY:g} or more"
        )
    if any(node.parameters.get("require_engage") for node in stack.nodes):
        raise InputError("lock-step cannot wait to be engaged: add realtime:=true")


STACK = Stack(
    "the control stack on the built-in simulator, flying a scenario",
    SimArguments,
    plan_sim,
    {"simulator": SimulatorSettings},
)
