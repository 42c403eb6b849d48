"""Whether this computer holds a loop rate, tried with the `control` stack and its recorder."""

import math
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.nodes.probe import Probe
from neural_ctrl_ros.signals.log import INTERVENTIONS, Event
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.stacks.catalogue import plan_stack
from neural_ctrl_ros.stacks.outputs import open_run
from neural_ctrl_ros.studies.speed.ahead import compile_nodes
from neural_ctrl_ros.studies.speed.cases import calm_hold
from neural_ctrl_ros.studies.speed.graph import NAMESPACE, quietly
from neural_ctrl_ros.studies.speed.timing import latencies, percentile
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

MIN_MARGIN = 2.0  # the other half of the period is left for the bridge and the estimator
_MIN_SENT = 0.95  # of the periods
_LONGEST_WAIT = 0.1  # s; or one period, if that is longer
_LEG, _LEG_TIME = 0.5, 3  # m, s; to and fro, so that the imaginary world has something to fit


@dataclass(frozen=True)
class RateVerdict:
    rate_hz: float
    holds: bool
    margin: float  # the period over the 99th percentile of the latency
    median_s: float | None  # None if it never came
    p99_s: float | None
    worst_s: float | None
    reasons: list[str]  # why not


def try_rate(vehicle_name: str, controller: str, rate: float, duration: float) -> RateVerdict:
    vehicle = load_vehicle(vehicle_name)
    scenario = calm_hold(vehicle, duration, rate)
    x, y, z, _ = scenario.start
    with tempfile.TemporaryDirectory() as folder:
        arguments = {"vehicle": vehicle_name, "controller": controller, "authority": "full"}
        plan = plan_stack("control", arguments | {"namespace": NAMESPACE, "out": folder})
        compile_nodes(vehicle, controller)
        world = Simulator(scenario, vehicle, seed=1000)
        open_run(plan)
        with closing(Probe(vehicle, NAMESPACE)) as probe, quietly(plan) as stack:

            def move(second: int) -> None:
                if stack.is_running() and second % _LEG_TIME == 1:
                    probe.send_to((x + _LEG * (second % 2), y, z))

            events = probe.listen_to_events()
            probe.await_subscribers([len(plan.nodes)], stack.is_running)
            time.sleep(1.0)  # the imaginary world builds its trainer once it has heard the law
            (exchanges,) = probe.drive(world, move)
            return judge(rate, latencies(*exchanges), len(exchanges.sent) / world.steps, events())


def judge(rate: float, spent: Array, share_sent: float, events: Sequence[Event]) -> RateVerdict:
    median, p99, worst = (percentile(spent, percent) for percent in (50, 99, 100))
    margin, reasons = 1 / rate / p99, []
    if margin < MIN_MARGIN:
        late = np.mean(spent > 1 / rate / MIN_MARGIN)
        reasons.append(f"{late:.1%} of the commands took over half a period")
    if worst > max(_LONGEST_WAIT, 1 / rate):
        reasons.append(f"the loop stalled for {worst:.2f} s" if worst < math.inf else "it stopped")
    if share_sent < _MIN_SENT:
        reasons.append(f"only {share_sent:.0%} of the odometry could be sent")
    reasons += [f"{e.kind}: {e.message}" for e in events if e.kind in INTERVENTIONS][:1]
    median_s, p99_s, worst_s = (
        value if value < math.inf else None for value in (median, p99, worst)
    )
    return RateVerdict(rate, not reasons, margin, median_s, p99_s, worst_s, reasons)
