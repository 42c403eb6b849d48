"""The fault campaign: a part of it, and proof that each of its rules can be broken."""

import json
import subprocess
import sys

import numpy as np
import pytest

from neural_ctrl_ros.studies.faults import rules
from neural_ctrl_ros.studies.faults.campaign import MISHAPS, Campaign, Outcome, perform, run_seed
from neural_ctrl_ros.support.errors import InputError


def faults(*arguments):
    command = [sys.executable, "-m", "neural_ctrl_ros", "faults", "--jobs", "1", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def performed(vehicle, controller, scenario, mishaps, pinned={}):
    entrant = Campaign(range(1), [vehicle], [controller]).entrants[0]
    trial, trace = perform(entrant, Outcome(3, vehicle, controller, scenario, mishaps), pinned)
    return entrant.vehicle, trial, trace


@pytest.mark.slow
def test_mixed_faults_break_no_rule_on_any_vehicle_under_any_law():
    result = faults("--seeds", "0:200", "--json")
    runs = json.loads(result.stdout)
    assert [run for run in runs if run["breaches"]] == [] and result.returncode == 0
    assert {name for run in runs for name in run["mishaps"]} == {m.__name__ for m in MISHAPS}
    assert len({(run["vehicle"], run["controller"]) for run in runs}) == 40


@pytest.mark.slow
def test_the_supervisor_leaves_healthy_runs_alone():
    result = faults("--seeds", "1000:1040", "--healthy")
    assert result.returncode == 0 and "40 runs" in result.stdout, result.stdout


def test_a_seed_gives_the_same_run_again():
    entrant = Campaign(range(1), ["bluerov2"], ["dncs"]).entrants[0]
    outcomes = [run_seed(entrant, seed) for seed in range(8)]
    assert not any(outcome.breaches for outcome in outcomes)
    assert run_seed(entrant, 5) == outcomes[5] != outcomes[6]


def test_a_law_for_another_kind_of_vehicle_is_refused():
    with pytest.raises(InputError, match="dncs cannot drive x500"):
        Campaign(range(1), ["x500"], ["dncs"])


@pytest.mark.parametrize(("name", "scenario"), [("bluerov2", "rov_helix"), ("x500", "quad_wind")])
def test_the_rules_find_a_bad_or_stale_command(name, scenario):
    vehicle, trial, trace = performed(name, "pid", scenario, {"stale_model": 5})
    settings = trial.loop.settings
    assert not rules.command_past_limit(trace, vehicle)
    assert not rules.stale_command(trace, vehicle, settings, 0.02)
    trace.silence[500:] = 1.0
    assert "10.02 s" in rules.stale_command(trace, vehicle, settings, 0.02)
    for value in (np.nan, 500.0):
        trace.commands[99, 2] = value
        assert "2.00 s" in rules.command_past_limit(trace, vehicle)


def test_the_rules_find_the_lunge_of_a_vehicle_that_does_not_give_way():
    def lunge(pinned):
        _, trial, trace = performed("bluerov2", "dncs", "rov_helix", {"grip": 10}, pinned)
        return rules.lunge(trace, trial.loop.settings, trial.releases[0])

    stubborn = {"supervisor.saturation_time": 600, "supervisor.error_time": 600}
    assert lunge({}) < 1 < lunge(stubborn | {"contact.max_push": 100})


def test_the_rules_find_a_law_that_is_worse_than_the_baseline():
    case = ("bluerov2", "pid", "rov_figure_eight", {"stale_model": 5})
    limp = {"position.kp": 0.01, "position.kd": 0.1, "position.ki": 0, "supervisor.error_time": 600}
    _, trial, trace = performed(*case, limp)
    baseline = performed(*case, {"authority": "shadow"})[2]
    assert rules.time_worse_off(trace, trial.loop.settings, baseline) > rules.WORSE_TIME
    assert rules.time_worse_off(baseline, trial.loop.settings, baseline) == 0
