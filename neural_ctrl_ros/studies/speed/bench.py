"""How long `bench` takes, and what more workers gain."""

from collections.abc import Iterator
from time import perf_counter

from neural_ctrl_ros.studies.benchmark.rules import scenarios_for
from neural_ctrl_ros.studies.benchmark.suite import Suite, entries_for
from neural_ctrl_ros.studies.benchmark.workers import start_workers
from neural_ctrl_ros.studies.speed.timing import Timing
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

_SEEDS = 20


def bench_time() -> Iterator[Timing]:
    """One seed of the whole suite, in this process and then on every core."""
    vehicle = load_vehicle("bluerov2")
    suite = Suite(vehicle, scenarios_for(vehicle), entries_for(vehicle), range(1000, 1001))
    suite.compile()
    spent = {}
    for jobs in (1, 0):
        with start_workers(jobs) as workers:
            list(workers.map(suite.compile, [()] * workers.count))  # they start only once
            began = perf_counter()
            list(suite.run(workers))
            spent[jobs] = perf_counter() - began
    name = f"bench, {_SEEDS} seeds on {workers.count} cores, from one seed"
    yield Timing(name, _SEEDS * spent[0] / 60, "min", "10 on two cores")
    yield Timing("bench, gain over one worker", spent[1] / spent[0], "×", f"near {workers.count}")
