"""The verdict on a long run, and a few runs with nodes killed."""

import json
from dataclasses import replace

import pytest
from ros_graph import neural_ctrl

from neural_ctrl_ros.models.forward import nominal_model
from neural_ctrl_ros.signals.log import Series
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.studies.soak.drift import judge
from neural_ctrl_ros.studies.soak.samples import Sample


@pytest.fixture(scope="module")
def steady():
    """A run whose error is 1 cm throughout."""
    log = simulate("rov_helix", "bluerov2", "pid").log
    poses = log.truth.values[:, :4] + [0.01, 0, 0, 0]
    return replace(log, reference=Series(log.truth.times, poses))


def samples(log, growth=0.0, delay=0.0, residual=0.0, until=120):
    """The arguments are changes over the whole run."""
    values = nominal_model(log.vehicle).values
    return [
        Sample(
            time,
            {"controller": 200 + growth * time / 120} if time < until else {},
            {},
            values | {"delay": values["delay"] + delay * time / 120},
            1 + residual * time / 120,
        )
        for time in range(120)
    ]


def test_a_steady_run_passes(steady):
    result = judge(steady, samples(steady), 120)
    assert result.failures == [] and result.megabytes == {"controller": [200] * 10}
    assert result.errors["RMS, cm"][3:] == pytest.approx([1.0] * 7)


@pytest.mark.parametrize(
    ("change", "failure"),
    [
        ({"growth": 12}, "controller grew by 7 MB"),
        ({"until": 100}, "controller did not last"),
        ({"delay": 0.1}, "delay drifted"),
        ({"residual": 5}, "residual's weights rose"),
    ],
)
def test_what_grows_or_drifts_is_named(steady, change, failure):
    (found,) = judge(steady, samples(steady, **change), 120).failures
    assert failure in found


def test_a_growing_error_and_a_short_bag_are_named(steady):
    times, poses = steady.reference.times, steady.reference.values.copy()
    poses[:, 0] += 0.01 * (times > 80)
    log = replace(steady, reference=Series(times[:-7], poses[:-7]))
    assert judge(log, samples(log), 120).failures == [
        "the bag lacks 7 steps of the reference",
        "the RMS error rose from 1 to 2",
    ]


@pytest.mark.slow
def test_a_killed_trajectory_node_and_a_killed_recorder_rejoin():
    result = neural_ctrl("restarts", "--first", 2, "--runs", 2, "--json")
    assert result.returncode == 0, result.stderr
    faults = {fault for run in json.loads(result.stdout) for fault in run["faults"]}
    assert {"trajectory killed", "recorder killed"} < faults


@pytest.mark.slow
def test_a_short_endurance_run_measures_every_node_and_loses_nothing():
    result = json.loads(neural_ctrl("endurance", "--hours", 0.05, "--rate", 20, "--json").stdout)
    assert len(result["megabytes"]) == 5 and "delay" in result["model"]
    assert not any("bag lacks" in failure for failure in result["failures"])
    assert max(result["errors"]["RMS, cm"][2:7]) < 2
