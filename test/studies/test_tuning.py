import math
from dataclasses import replace

import pytest

from neural_ctrl_ros.controllers.interface import Gains
from neural_ctrl_ros.controllers.registry import load_controller
from neural_ctrl_ros.loop.settings import resolve_settings
from neural_ctrl_ros.models.forward import nominal_model
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.studies.benchmark.rules import JITTER_CAP, scenarios_for
from neural_ctrl_ros.studies.tuning.learned_plants import round_model
from neural_ctrl_ros.studies.tuning.problem import Case, Outcome, Problem, failed
from neural_ctrl_ros.studies.tuning.progress_file import ProgressFile
from neural_ctrl_ros.studies.tuning.rig import Rig, run_afresh
from neural_ctrl_ros.studies.tuning.search import Search
from neural_ctrl_ros.studies.tuning.shipped import stages
from neural_ctrl_ros.studies.tuning.space import Space
from neural_ctrl_ros.support.errors import InputError, RunError
from neural_ctrl_ros.support.settings import parameter
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

ROV = load_vehicle("bluerov2")


class Toy(Gains):
    gain: float = parameter(1.0, "", tune=(0.1, 100))


def search(outcome, budget=150):
    def evaluate(candidates, cases):
        assert all(0 <= case.seed < 100 for case in cases)
        return [{case: outcome(values, case) for case in cases} for values in candidates]

    return Search(Space(Toy()), ["a", "b"], budget, 0, evaluate).run(lambda *_: None)


def error(values):
    return (1 + 20 * (values["preview"] - 0.3) ** 2) * 0.1 / values["gain"]


def test_space_is_logarithmic_where_positive_and_holds_the_start():
    assert Space(Toy()).values([0.25, 2 / 3]) == {"preview": 0.1, "gain": 10.0}
    wide = Space(Toy(gain=400.0))
    assert wide.values(wide.point(wide.start)) == wide.start


def test_search_goes_up_to_the_jitter_cap():
    result = search(lambda v, case: Outcome(error(v), 0.01, JITTER_CAP * v["gain"] / 10))
    assert 8 < result.values["gain"] <= 10
    assert result.values["preview"] == pytest.approx(0.3, abs=0.04)


def test_search_keeps_the_delay_margin():
    result = search(lambda v, c: Outcome(error(v) * (1 + c.delayed * v["gain"] / 5) ** 2, 0.01, 0))
    assert 1.2 < result.values["gain"] <= 5 * (math.sqrt(2) - 1)


@pytest.mark.parametrize("is_hard", [lambda c: c.worst, lambda c: c.whole and c.seed == 81])
def test_search_does_not_fail_on_a_rare_plant(is_hard):
    def outcome(v, case):
        lost = is_hard(case) and v["gain"] > 20
        return failed(1 - 20 / v["gain"]) if lost else Outcome(error(v), 0.01, v["gain"] / 3000)

    result = search(outcome)
    assert result.improved and 5 < result.values["gain"] <= 20


def test_search_keeps_a_start_that_validates_better_and_never_returns_a_broken_one():
    result = search(lambda v, c: Outcome(v["gain"] ** (1 if c.whole else -1) / 100, 0.01, 0), 30)
    assert not result.improved and result.values["gain"] == 1
    with pytest.raises(RunError, match=r"jitter is 2\.00%"):
        search(lambda v, case: Outcome(error(v), 0.01, 0.02), 10)


@pytest.mark.parametrize(
    ("vehicle", "law", "scenario"),
    [("bluerov2", "dncs", "rov_thruster_fault"), ("x500", "pid_dob", "quad_payload")],
)
def test_a_reused_rig_gives_what_simulate_does(vehicle, law, scenario):
    vehicle = load_vehicle(vehicle)
    preview = resolve_settings(vehicle, load_controller(law)).preview
    problem = Problem(vehicle, law, scenarios_for(vehicle, [scenario]), {"preview": preview})
    cases = [Case(scenario, 1, True), Case(scenario, 2, delayed=True), Case(scenario, 2)]
    rig = Rig(problem)
    rig.run({"preview": 0.9}, cases)
    reused = rig.run({}, cases)
    for ours, theirs in zip(reused, run_afresh(problem, {}, cases), strict=True):
        assert list(ours) == pytest.approx(list(theirs), rel=1e-9)
    figures = simulate(scenario, vehicle, law, 1).metrics
    expected = [figures[key] for key in ("rms_position_m", "rms_heading_rad", "jitter")]
    assert reused[0][:3] == pytest.approx(expected, rel=1e-3) and reused[1] != reused[2]


def test_the_worst_plant_is_slowest_and_strongest_and_events_move_with_the_length():
    problem = Problem(ROV, "pid", scenarios_for(ROV, ["rov_payload"]), {})
    scenario = problem.scenario(Case("rov_payload", 0, worst=True))
    facts = Simulator(scenario, ROV, 0).draw.facts
    assert (facts["delay_s"], facts["lag_s"], *set(facts["thruster_gains"])) == (0.14, 0.2, 1.1)
    assert scenario.payload.time == scenario.duration / 2 < 60


def test_plants_are_drawn_round_a_learned_model():
    model = nominal_model(ROV)
    learned = {"delay": 0.25, "thruster_2_gain": 0.5, "inertia_sway": 40.0, "net_buoyancy": -9.0}
    deviations = dict.fromkeys(model.deviations, 1e-3)
    model = replace(model, values=model.values | learned, deviations=deviations)
    draw = Simulator(round_model(scenarios_for(ROV)["rov_helix"], model), ROV, 3).draw
    assert draw.delay == pytest.approx(0.25, rel=0.1)
    assert draw.facts["thruster_gains"][:2] == pytest.approx([1, 0.5], rel=0.05)
    assert draw.facts["net_buoyancy_n"] == pytest.approx(-9, abs=1)
    assert draw.plant.body.hull.mass[1, 1] == pytest.approx(40, rel=0.05)


def test_progress_survives_a_torn_line_and_refuses_what_is_not_its_own(tmp_path):
    path = tmp_path / "progress"
    first = ProgressFile(path, "problem")
    first.keep("one", [0.1])
    first.keep("two", [0.2])
    with pytest.raises(InputError, match="another `tune`"):
        ProgressFile(path, "problem")
    first.close()
    path.write_bytes(path.read_bytes()[:-5])
    second = ProgressFile(path, "problem")
    assert (second.recall("one"), second.recall("two")) == ([0.1], None)
    second.close()
    for content in (path.read_bytes(), b"my notes\n", b"my notes"):
        path.write_bytes(content)
        with pytest.raises(InputError, match="delete this file"):
            ProgressFile(path, "another")
        assert path.read_bytes() == content


def test_shipped_gains_start_with_the_fall_back():
    first, baselines, rest = stages()
    assert "bluerov2/pid" in first and "x500/pid_dob" in baselines and "bluerov2/dncs" in rest
