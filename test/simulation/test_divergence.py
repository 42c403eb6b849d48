"""A plant that diverges ends a run, and nothing scores the steps before it as a success."""

import pickle

import pytest
from ros_graph import neural_ctrl

from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.simulation.simulator import DivergenceError
from neural_ctrl_ros.studies.benchmark.rules import scenarios_for
from neural_ctrl_ros.studies.benchmark.statistics import summarise
from neural_ctrl_ros.studies.benchmark.suite import Suite, entries_for
from neural_ctrl_ros.studies.benchmark.workers import start_workers
from neural_ctrl_ros.studies.tuning.problem import Case, Problem
from neural_ctrl_ros.studies.tuning.rig import Rig, run_afresh
from neural_ctrl_ros.support.settings import changed
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

ROV = load_vehicle("bluerov2")
STIFF = changed(ROV, {"linear_damping": [4, 6, 5, 300, 1, 1]}, "stiff")  # it lasts a few steps
SCENARIOS = scenarios_for(STIFF, ["rov_payload"])


@pytest.mark.parametrize("imagine", [False, True])
def test_simulate_says_when_the_plant_diverged(imagine):
    with pytest.raises(DivergenceError, match=r"diverged at 0\.\d\d s: check the units") as raised:
        simulate("rov_payload", STIFF, "pid", 1, imagine=imagine)
    assert 0.02 < raised.value.time <= 0.12
    assert raised.value.log.truth.times[-1] < 1.1
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_the_benchmark_counts_it_as_a_failure_with_the_capped_error():
    suite = Suite(STIFF, SCENARIOS, entries_for(STIFF, ["pid"]), range(2))
    suite.compile()
    with start_workers(1) as workers:
        runs = list(suite.run(workers))
    (row,) = summarise(runs)[0]
    assert (row["failures"], row["unrecovered"]) == (2, 2)
    assert row["rms_position_m"] == pytest.approx(100) and "diverged" in runs[0]["failure"]


def test_the_tuner_counts_the_rest_of_the_run_as_lost():
    problem, cases = Problem(STIFF, "pid", SCENARIOS, {}), [Case("rov_payload", 1)]
    for (outcome,) in (Rig(problem).run({}, cases), run_afresh(problem, {}, cases)):
        assert outcome.lost > 0.99


def test_the_tuner_loses_less_by_a_late_divergence():
    rig, case = Rig(Problem(ROV, "pid", SCENARIOS, {})), Case("rov_payload", 1, whole=True)
    assert rig.run({}, [case])[0].lost == 0
    simulator = rig._trials[case].simulator
    simulator.draw.changes.append((90.0, lambda: simulator.truth.fill(float("nan"))))
    assert rig.run({}, [case])[0].lost == pytest.approx(0.25, abs=0.01)


@pytest.mark.slow
@pytest.mark.usefixtures("ros_domain")
def test_the_sim_stack_ends_with_the_same_message(tmp_path):
    (file := tmp_path / "stiff.yaml").write_text(STIFF.model_dump_json())
    result = neural_ctrl("up", "sim", f"vehicle:={file}", "controller:=pid", "duration:=2")
    assert result.returncode == 1 and "diverged at 0." in result.stderr.splitlines()[-1]
