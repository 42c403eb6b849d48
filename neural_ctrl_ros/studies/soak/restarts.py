"""A run through the ROS graph, with a node killed among bad messages, all drawn from a seed."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from neural_ctrl_ros.controllers.registry import SHIPPED, load_controller
from neural_ctrl_ros.models.file import save_model
from neural_ctrl_ros.models.forward import nominal_model
from neural_ctrl_ros.nodes.transport import claim_domain
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.stacks.catalogue import plan_stack
from neural_ctrl_ros.stacks.processes import RunningStack
from neural_ctrl_ros.stacks.stack import StackPlan
from neural_ctrl_ros.studies.soak.bad_input import BAD_INPUTS
from neural_ctrl_ros.studies.soak.kills import restart_controller, restart_helper, restart_simulator
from neural_ctrl_ros.studies.soak.trial import Trial
from neural_ctrl_ros.support.errors import InputError, RunError
from neural_ctrl_ros.support.files import shipped
from neural_ctrl_ros.vehicles.catalogue import load_vehicle
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_HELPERS = ("imaginary_world", "trajectory", "recorder")
_VICTIMS = ("controller", *_HELPERS, "controller", "simulator")  # in turn
_SCENARIOS = {
    "marine": ("rov_helix", {}),
    "multirotor": ("quad_hover", {"start": (0, 0, 30, 0)}),  # room to sink in an outage
}
_BAD_INPUTS_A_RUN = 3


@dataclass
class Outcome:
    number: int
    vehicle: str
    controller: str
    faults: list[str] = field(default_factory=list)  # as far as it came
    commands: int = 0
    failure: str = ""


def run_once(seed: int, number: int, folder: Path) -> Outcome:
    """Leaves what the nodes printed, and any bag, in the new `folder`."""
    rng = np.random.default_rng([seed, number])
    vehicle = load_vehicle(str(rng.choice(list(shipped("vehicles")))))
    law = str(rng.choice([n for n in SHIPPED if vehicle.kind in load_controller(n).kinds]))
    victim, outcome = _VICTIMS[number % len(_VICTIMS)], Outcome(number, vehicle.name, law)
    name, changes = _SCENARIOS[vehicle.kind]
    world = Simulator(load_scenario(name, vehicle, changes), vehicle, int(rng.integers(2**31)))
    folder.mkdir()
    plan = _plan(vehicle, law, victim, folder, rng)
    with (
        claim_domain(),
        (folder / "nodes.log").open("w", buffering=1) as log,
        RunningStack(plan, partial(print, file=log)) as stack,
        closing(Trial(plan, stack, vehicle, world, rng)) as trial,
    ):
        try:
            for fault, action in _script(trial, victim):
                outcome.faults += [fault] if fault else []
                action()
                trial.check_commands()
        except (InputError, RunError, TimeoutError) as error:
            outcome.failure = f"{error}; the faults were {', '.join(outcome.faults) or 'to come'}"
        outcome.commands = len(trial.driver.commands)
    return outcome


def _plan(
    vehicle: Vehicle, law: str, victim: str, folder: Path, rng: np.random.Generator
) -> StackPlan:
    """The controller, the victim, and each other node one time in four: starts are the cost."""
    model = nominal_model(vehicle)
    assert model is not None
    save_model(folder / "start.npz", model)
    arguments = {
        "vehicle": vehicle.name,
        "controller": law,
        "authority": str(rng.choice(["full", "full", "limited", "shadow"])),
        "model": str(folder / "start.npz"),
        "path": "circle",
        "namespace": "restarts",
        "use_sim_time": "true",
        "out": str(folder),
    }
    present = {"controller", victim}
    if victim == "simulator":
        scenario = {"scenario": _SCENARIOS[vehicle.kind][0], "duration": "600"}
        plan = plan_stack("sim", arguments | scenario)
    else:
        plan = plan_stack("control", arguments)
        present |= {name for name in _HELPERS if rng.random() < 0.25}
    own = {"simulator": {"wait_for": "controller"}, "trajectory": {"autostart": True}}
    nodes = [
        replace(node, parameters=node.parameters | own.get(node.executable, {}))  # type: ignore[operator]
        for node in plan.nodes
        if node.executable in present
    ]
    return replace(plan, nodes=nodes)


def _script(trial: Trial, victim: str) -> list[tuple[str, Callable[[], object]]]:
    killing = f"{victim} killed"
    if victim == "simulator":
        return [(killing, partial(restart_simulator, trial))]
    script: list[tuple[str, Callable[[], object]]] = [
        (fault.__name__.replace("_", " "), partial(fault, trial))
        for fault in (trial.choose(*BAD_INPUTS) for _ in range(_BAD_INPUTS_A_RUN))
    ]
    kill = restart_controller if victim == "controller" else partial(restart_helper, name=victim)
    script.insert(int(trial.rng.integers(1, len(script) + 1)), (killing, partial(kill, trial)))
    flight = ("", partial(trial.fly, 0.6))
    return [("", trial.start), *(step for fault in script for step in (fault, flight))]
