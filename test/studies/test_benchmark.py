import json
import math

import numpy as np
import pytest
from scipy import stats

from neural_ctrl_ros.signals.log import Series
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.studies.benchmark.ablation import in_world
from neural_ctrl_ros.studies.benchmark.other_drag import on_other_drag
from neural_ctrl_ros.studies.benchmark.report import write_report
from neural_ctrl_ros.studies.benchmark.rules import scenarios_for
from neural_ctrl_ros.studies.benchmark.scoring import recovery_time
from neural_ctrl_ros.studies.benchmark.statistics import summarise
from neural_ctrl_ros.studies.benchmark.suite import Suite, entries_for, parse_seeds
from neural_ctrl_ros.studies.benchmark.workers import start_workers
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import changed
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

ROV = load_vehicle("bluerov2")


def made_up(scenario, controller, errors):
    others = ("rms_position_start_m", "rms_heading_rad", "jitter", "effort")
    return [
        {"vehicle": "v", "scenario": scenario, "controller": controller, "seed": seed}
        | {"rms_position_m": error, "failure": "", "plant": {"redraws": 1}}
        | dict.fromkeys(others, 0.01)
        for seed, error in enumerate(errors)
    ]


def test_ratios_are_paired_and_against_each_scenarios_best_baseline():
    pid, ours = np.random.default_rng(0).lognormal(-4, 0.3, (2, 12))
    runs = [
        *made_up("a", "pid", pid),
        *made_up("a", "lqr", 2 * pid),
        *made_up("a", "ours", ours),
        *made_up("b", "pid", 9 * pid),
        *made_up("b", "lqr", 4 * pid)[::-1],
        *made_up("b", "ours", ours),
    ]
    rows, overall = summarise(runs)
    a, b = (row for row in rows if row["controller"] == "ours")
    expected = np.exp(stats.ttest_rel(np.log(pid), np.log(ours)).confidence_interval())
    assert (a["best_baseline"], b["best_baseline"]) == ("pid", "lqr")
    assert a["rms_position_m"] == pytest.approx(stats.gmean(ours))
    assert (a["worst_seed"], a["redraws"]) == (ours.argmax(), 12)
    assert a["times_lower_interval"] == pytest.approx(expected)
    assert b["times_lower_interval"] == pytest.approx(4 * expected)
    assert overall[2]["times_lower_interval"] == pytest.approx(2 * expected)


def test_one_seed_without_a_baseline_has_no_interval_and_names_stay_text(tmp_path):
    write_report(tmp_path, made_up("a|b", "<i>x</i>", [0.02]), "neural-ctrl bench")
    (row,) = json.loads((tmp_path / "rows.json").read_text())
    assert row["times_lower"] is row["rms_position_m_interval"] is None
    assert r"a\|b" in (tmp_path / "table.md").read_text()
    assert "<i>x</i>" not in (tmp_path / "report.html").read_text()


def test_recovery_is_when_the_error_is_back_for_good():
    times = np.arange(0, 120, 0.02)
    bump = np.where(times > 60.3, 0.09 * np.exp(60.3 - times), 0.0)
    assert recovery_time(Series(times, 0.01 + bump), 30, 60) == pytest.approx(
        0.3 + math.log(9), abs=0.03
    )
    assert recovery_time(Series(times, 0.01 + 0 * times), 30, 60) == 0
    assert recovery_time(Series(times, np.where(times > 60, 0.03, 0.01)), 30, 60) is None


def test_entries_take_parameters_and_gains_files_and_add_frozen_twins(tmp_path):
    file = tmp_path / "g.yaml"
    file.write_text("controller: pid\ngains: {position.kp: 1.25}")
    own, dncs, frozen = entries_for(ROV, [f"pid:gains={file}", "dncs:preview=0.2"])
    assert own.parameters["position"]["kp"] == 1.25 and dncs.parameters == {"preview": 0.2}
    assert frozen.label == "dncs:preview=0.2:learning=false"
    assert frozen.parameters == {"preview": 0.2, "learning": False}
    assert len(entries_for(ROV, ["dncs"], frozen=False)) == 1
    assert len(entries_for(ROV, ["dncs", "dncs:learning=false"])) == 2
    with pytest.raises(InputError, match="preview"):
        entries_for(ROV, ["pid:previe=0.1"])


@pytest.mark.parametrize("text", ["5:5", "9:3", "-1:4", "a", "", "1:2:3"])
def test_bad_seeds_are_refused(text):
    with pytest.raises(InputError, match="--seeds"):
        parse_seeds(text)


def test_runs_are_those_of_sim_and_failures_stay_in_the_figures():
    entries = entries_for(ROV, ["pid", "pid:position.kp=400"])
    with start_workers(1) as workers:
        suite = Suite(ROV, scenarios_for(ROV, ["rov_payload"]), entries, parse_seeds("1000"))
        good, wild = summarise(list(suite.run(workers)))[0]
    alone = simulate("rov_payload", ROV, "pid", 1000).metrics
    assert (good["rms_position_m"], good["jitter"]) == pytest.approx(
        (alone["rms_position_m"], alone["jitter"])
    )
    assert (good["failures"], wild["failures"]) == (0, 1) and wild["times_lower"] != 1
    assert good["recovery_s"] is not None


def test_other_drag_slows_only_what_cannot_be_followed():
    usual = scenarios_for(ROV, ["rov_waves", "rov_figure_eight"])
    usual["rov_figure_eight"] = changed(usual["rov_figure_eight"], {"water.current": 0.4}, "")
    (name, waves), (_, eight) = on_other_drag(usual, ROV).items()
    assert name == "rov_waves:drag=bluerov2_heavy" and waves.plant.drag_from == "bluerov2_heavy"
    assert eight.path.speed < usual["rov_figure_eight"].path.speed
    with pytest.raises(InputError, match="--other-drag"):
        on_other_drag({}, load_vehicle("x500"))


@pytest.mark.parametrize(("name", "scenario"), [("bluerov2", "rov_helix"), ("x500", "quad_wind")])
def test_the_true_model_helps_from_the_start(name, scenario):
    vehicle = load_vehicle(name)
    brief, runs = load_scenario(scenario, vehicle, {"duration": 12}), {}
    for world in ("true", "off"):
        chosen, options = in_world(world, brief, vehicle, 3)
        runs[world] = simulate(chosen, vehicle, seed=3, **options)
    assert runs["off"].model is None
    assert runs["true"].model.values["delay"] == pytest.approx(runs["true"].plant["delay_s"], 0.1)
    assert runs["true"].metrics["rms_position_m"] < runs["off"].metrics["rms_position_m"]
    with pytest.raises(InputError, match="world"):
        entries_for(vehicle, ["pid:world=perfect"])
