import json
import math

import numpy as np
import psutil
import pytest
from ros_graph import neural_ctrl

from neural_ctrl_ros.signals.log import Event
from neural_ctrl_ros.studies.speed import bench
from neural_ctrl_ros.studies.speed.busy import other_cores_busy
from neural_ctrl_ros.studies.speed.loop_rate import judge
from neural_ctrl_ros.studies.speed.timing import latencies, paired_ratio

MS = 1_000_000
QUICK = np.full(1000, 0.001)
SLOW_LAW = """
import time
from neural_ctrl_ros.controllers.interface import Controller, Gains
class Slow:
    def __init__(self, gains, vehicle): ...
    def reset(self, now): ...
    def step(self, now, demand):
        time.sleep(0.012)
        demand[:] = 4 * now.error + 4 * now.error_rate - now.disturbance
CONTROLLER = Controller("slow", "sleeps", ("multirotor",), Gains, Slow)
"""


def test_a_sample_without_an_answer_waits_for_the_next_answer():
    sent = [1_800_000_000 * 10**9 + 5 * MS * i for i in range(4)]
    answered = {sent[0]: sent[0] + MS, sent[2]: sent[2] + 2 * MS, sent[2] + 1: sent[3]}
    assert latencies(sent, answered).tolist() == [0.001, 0.007, 0.002, math.inf]


def test_one_burst_of_stalls_counts_in_full_and_widens_the_spread():
    bare = np.random.default_rng(0).uniform(1, 1.1, 4000)
    steady = paired_ratio("", 1.2 * bare, bare, 99, "")
    assert (steady.value, *steady.spread) == pytest.approx((1.2, 1.2, 1.2))
    stalled = paired_ratio("", np.where(np.arange(4000) < 60, 5.5, bare), bare, 99, "")
    assert stalled.value > 5 and stalled.spread[0] < 1.01 and stalled.spread[1] > 5


def test_a_quick_loop_holds_its_rate_with_the_margin():
    verdict = judge(100, QUICK, 1.0, [Event(1.0, 0, "model", "")])
    assert verdict.holds and verdict.margin == pytest.approx(10) and not verdict.reasons


@pytest.mark.parametrize(
    ("spent", "sent", "events", "reason"),
    [
        (np.r_[QUICK[20:], [0.006] * 20], 1.0, [], "2.0% of the commands"),
        (np.r_[QUICK, 0.3], 1.0, [], "stalled for 0.30 s"),
        (np.r_[QUICK, math.inf], 1.0, [], "stopped"),
        (QUICK, 0.8, [], "only 80%"),
        (QUICK, 1.0, [Event(1.0, 0, "fallback", "the law overran")], "the law overran"),
    ],
)
def test_each_way_of_missing_the_rate_is_named(spent, sent, events, reason):
    verdict = judge(100, spent, sent, events)
    assert not verdict.holds and [reason in text for text in verdict.reasons] == [True]


def test_the_busy_cores_are_freed_afterwards():
    def spinners():
        return [p for p in psutil.Process().children() if "while 1: pass" in p.cmdline()]

    with other_cores_busy():
        assert spinners()
    assert not spinners()


@pytest.mark.slow
def test_a_law_that_takes_longer_than_the_period_fails_the_check(ros_domain, tmp_path):
    law = tmp_path / "slow_law.py"
    law.write_text(SLOW_LAW)
    result = neural_ctrl("speed", "--rate", 100, "--vehicle", "x500", "--controller", law, "--json")
    verdict = json.loads(result.stdout)
    assert result.returncode == 1 and not verdict["holds"] and verdict["reasons"]


@pytest.mark.slow
def test_the_time_of_a_benchmark_is_scaled_to_its_seeds(monkeypatch):
    entries, scenarios = bench.entries_for, bench.scenarios_for
    monkeypatch.setattr(bench, "entries_for", lambda vehicle: entries(vehicle, ["pid"]))
    monkeypatch.setattr(bench, "scenarios_for", lambda vehicle: scenarios(vehicle, ["rov_waves"]))
    monkeypatch.setattr(bench, "perf_counter", iter([0, 30, 100, 115]).__next__)
    assert [timing.value for timing in bench.bench_time()] == [5, 2]
