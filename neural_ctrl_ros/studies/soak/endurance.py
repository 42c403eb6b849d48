"""Hours of one path, flown again and again through the ROS graph in lock-step."""

import json
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path

import numpy as np
import psutil

from neural_ctrl_ros.models.file import load_model
from neural_ctrl_ros.nodes.peer import Peer
from neural_ctrl_ros.nodes.progress import progress_in
from neural_ctrl_ros.nodes.runner import Finished
from neural_ctrl_ros.nodes.transport import claim_domain
from neural_ctrl_ros.stacks.catalogue import plan_stack
from neural_ctrl_ros.stacks.outputs import open_run
from neural_ctrl_ros.stacks.processes import RunningStack
from neural_ctrl_ros.stacks.stack import StackPlan
from neural_ctrl_ros.studies.soak.samples import SAMPLES_FILE, Sample
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

_SAMPLES = 200
_SCENARIOS = {"marine": "rov_figure_eight", "multirotor": "quad_figure_eight"}


def plan_endurance(vehicle: str, hours: float, rate: float, seed: int, out: Path) -> StackPlan:
    """The plant does not change, so whatever drifts is the software."""
    arguments = {
        "vehicle": vehicle,
        "scenario": _SCENARIOS[load_vehicle(vehicle).kind],
        "duration": hours * 3600,
        "seed": seed,
        "namespace": "endurance",
        "out": out,
        "scenario.rate": rate,
        "scenario.sensors.rate": rate,
        "scenario.plant.battery_drain": 0,
    }
    return plan_stack("sim", {name: str(value) for name, value in arguments.items()})


def endure(plan: StackPlan, say: Callable[[str], None], show: Callable[[int, int], None]) -> None:
    """Leaves a bag and `SAMPLES_FILE` in the plan's folder. `show` is given simulated seconds."""
    assert plan.out
    open_run(plan)
    with (
        claim_domain(),
        RunningStack(plan, say) as stack,
        closing(Peer(plan.namespace, lambda: _check(stack))) as peer,
        (plan.out / SAMPLES_FILE).open("w", buffering=1) as samples,
        suppress(Finished),
    ):
        simulator, due = f"/{plan.namespace}/simulator", 0.0
        while True:
            _check(stack)
            peer.executor.spin_once(0.1)
            finished, news = peer.events("finished"), progress_in(peer.diagnostics, simulator)
            peer.all_events.clear()
            peer.diagnostics.clear()
            if finished:
                peer.until(lambda: peer.trigger("trajectory/start").success)
            if news:
                _, time, duration = news
                show(round(time), round(duration))
                if due <= time < duration:
                    due = time + duration / _SAMPLES
                    print(json.dumps(asdict(_sample(plan, stack, time))), file=samples)
    stack.check_recording()


def _check(stack: RunningStack) -> None:
    if not stack.is_running():
        raise Finished


def _sample(plan: StackPlan, stack: RunningStack, time: float) -> Sample:
    assert plan.out
    alive = {name: psutil.Process(p.pid) for name, p in stack.processes.items() if p.poll() is None}
    file, vehicle = plan.out / "model.npz", plan.resolved["arguments"]["vehicle"]
    model = load_model(file, load_vehicle(vehicle)) if file.exists() else None
    return Sample(
        time,
        {name: each.memory_info().rss / 1e6 for name, each in alive.items()},
        {name: sum(each.cpu_times()[:2]) for name, each in alive.items()},
        model.values if model else {},
        float(np.linalg.norm(model.output)) if model else 0.0,
    )
