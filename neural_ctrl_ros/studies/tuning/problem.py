"""What is tuned, and the runs that it is judged on."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from neural_ctrl_ros.signals.metrics import SETTLING_TIME
from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.studies.benchmark.rules import event_times
from neural_ctrl_ros.support.settings import changed, flatten
from neural_ctrl_ros.vehicles.vehicle import Vehicle

SHORT_RUN = 30.0  # s
_SHORT_SETTLING = 7.5  # s
# The worst plant has the top of each of these ranges: the most lag, and the most gain.
_WORST = ("delay", "lag", "attitude_lag", "thruster_gain", "thrust_gain")


class Case(NamedTuple):
    """One run, but for the gains."""

    scenario: str
    seed: int
    whole: bool = False  # as long as the scenario says, and not shortened
    worst: bool = False  # with the slowest and strongest actuators that can be drawn
    delayed: bool = False  # with the extra delay


class Outcome(NamedTuple):
    position: float  # RMS, m
    heading: float  # RMS, rad
    jitter: float
    lost: float = 0.0  # the share of the run that was left when it failed


def failed(lost: float) -> Outcome:
    return Outcome(1.0, 1.0, 0.0, max(lost, 1e-3))


@dataclass(frozen=True)
class Problem:
    vehicle: Vehicle
    controller: str
    scenarios: dict[str, Scenario]
    gains: dict[str, Any]  # all of the law's, at the start

    def scenario(self, case: Case) -> Scenario:
        scenario = self.scenarios[case.scenario]
        changes: dict[str, Any] = {}
        if not case.whole and scenario.duration > SHORT_RUN:
            share = SHORT_RUN / scenario.duration
            changes = {f"{name}.time": time * share for name, time in event_times(scenario).items()}
            changes["duration"] = SHORT_RUN
        if case.worst:
            ranges = flatten(scenario)
            for name in _WORST:
                if span := ranges.get(f"plant.{name}"):
                    changes[f"plant.{name}"] = span[1]
        return changed(scenario, changes, case.scenario) if changes else scenario

    def settling_time(self, case: Case) -> float:
        duration = self.scenarios[case.scenario].duration
        if case.whole or duration <= SHORT_RUN:
            return min(SETTLING_TIME, duration / 2)
        return _SHORT_SETTLING
