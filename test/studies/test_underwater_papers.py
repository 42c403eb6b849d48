from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from neural_ctrl_ros.studies.papers import auv_policies, auv_rig, backstepping_adp, dncs, dncs_rig
from neural_ctrl_ros.studies.papers.catalogue import reproduce
from neural_ctrl_ros.studies.papers.report import papers_report
from neural_ctrl_ros.support.errors import InputError

reproduced = cache(reproduce)


def measured(paper, scenario, metric):
    rows = [row for row in reproduced(paper).figures if row.scenario == scenario]
    return {row.controller: row.measured for row in rows if row.metric.startswith(metric)}


@pytest.mark.parametrize(
    "scenario", ["yaw and depth: yaw", "yaw and depth: z", "helix: x", "helix: y", "helix: z"]
)
def test_dncs_ranks_as_published_but_a_stiff_pd_beats_it(scenario):
    iae = measured("dncs", scenario, "IAE")
    assert iae["stiff PD"] < iae["dncs"] < iae["self_tuned_pd"] < iae["lqr"]
    assert iae["dncs, diagonal P₂"] > 1.5 * iae["dncs"]


def test_dncs_is_near_the_published_figures():
    rows = [row for row in reproduced("dncs").figures if row.controller == "dncs"]
    assert len(rows) == 10
    assert all(1 / 3 < row.measured / row.published < 3 for row in rows)


def test_dncs_without_learning_has_no_feedback():
    data = dncs.run_dncs(True, weight_rate=0.0, gain_rate=0.0)
    error = np.abs(data[:, :3, dncs_rig.TARGET] - data[:, :3, dncs_rig.POSITION])
    assert (dncs_rig.SAMPLE * error.sum(axis=0) > 50).all()


def test_the_paper_gains_diverge_at_a_5_ms_step():
    assert not np.abs(dncs.run_dncs(True, substeps=1)[-1, :, dncs_rig.POSITION]).max() < 100


def test_the_identifier_obeys_its_linear_law_and_the_weights_leak_to_w0():
    rig, h = dncs.make_rig(True, weights=7.0), 1e-3
    z, expected = rig.identifier[2], rig.identifier[2].copy()
    for _ in range(4000):
        dncs_rig.neural_control(rig, 2, z[0], z[1], (0.0, 0.0, 0.0), h)
        expected += h * np.array([[0, 1], [-6, -5]]) @ expected  # a − K
    assert z == pytest.approx(expected)
    assert rig.weights[2] - rig.w0[2] == pytest.approx((7 - rig.w0[2]) * np.exp(-6), rel=0.01)


def test_least_squares_recovers_planted_weights():
    data, planted = np.zeros((800, 4, 5)), np.array([0.8, -1.3])
    a, b = np.array(dncs.TABLE_2["a"]), np.array(dncs.TABLE_2["input_gain"])
    data[..., dncs_rig.FORCE] = np.sin(np.arange(800) / 50)[:, None] / b
    for now, later in pairwise(data):
        zeta = now[:, :2]
        psi = 2 / (1 + np.exp(-2 * zeta)) - 0.5
        acceleration = (a * zeta).sum(axis=1) + psi @ planted + b * now[:, dncs_rig.FORCE]
        later[:, :2] = zeta + dncs_rig.SAMPLE * np.column_stack([zeta[:, 1], acceleration])
    assert dncs.offline_weights(data) == pytest.approx(np.tile(planted, (4, 1)))


def test_backstepping_converges_and_plain_adp_only_in_the_body_frame():
    times = measured("backstepping_adp", "known dynamics", "slowest")
    assert times["adp"] is None
    assert times["backstepping_adp, body frame"] < times["adp, body frame"]
    assert 19 < times["backstepping_adp"] < 76
    rms = measured("backstepping_adp", "unknown force", "position RMS")
    assert rms["backstepping_adp"] < rms["adp"] / 2


def test_policy_iteration_learns_the_riccati_gain_and_the_printed_laws_do_not():
    distance = measured("backstepping_adp", "learning", "distance")
    assert distance["policy iteration 3"] < 10
    assert distance["printed laws, after 100 s"] > 0.99 * distance["first policy"] > 30
    times = measured("backstepping_adp", "learning", "slowest")
    assert times["policy iteration 3"] < 0.9 * times["first policy"]


def test_the_virtual_velocity_gives_the_kinematics_of_lemma_1():
    data, _ = backstepping_adp.fly(1.0, auv_policies.first_actor())
    errors, state = backstepping_adp.errors_of(data), data[100, auv_rig.STATE : auv_rig.REFERENCE]
    rotated = np.array(auv_rig.world_rates(np.concatenate([state[:5], errors[100, :5]])))
    slope = (errors[101, 5:] - errors[99, 5:]) / (2 * auv_rig.STEP)
    assert slope == pytest.approx(rotated - errors[100, 5:], abs=1e-4)
    assert errors[0] == pytest.approx([0.25, 0, 0, 0.01, 0.01, 0.01, 0, 0, -0.01, -0.01])


def test_body_frame_errors_do_not_depend_on_the_heading():
    oracle = auv_policies.riccati_actor(1.0)
    east, west = (backstepping_adp.fly(1.0, oracle, heading=h)[0] for h in (0.0, np.pi))
    times = [backstepping_adp.convergence_time(backstepping_adp.errors_of(d)) for d in (east, west)]
    assert times[0] == pytest.approx(times[1], rel=0.15)


def test_the_printed_laws_descend_their_squared_residuals():
    rng, rig = np.random.default_rng(0), auv_rig.AuvRig(learning_rate=1.0)
    rig.before, rig.control = rng.normal(0, 0.3, 10), rng.normal(0, 10, 3)
    rig.errors = rig.before + rng.normal(0, 0.003, 10)
    rig.critic = critic = np.triu(rng.normal(size=(10, 10)))
    x, y, h, driven = rig.before, rig.errors, auv_rig.STEP, list(auv_rig.DRIVEN)
    rho = np.triu((np.outer(y, y) - np.outer(x, x)) / h - 0.9 * np.outer(x, x))
    residual = (rho * critic).sum() + x @ x + 1e-4 * rig.control @ rig.control
    slope = [
        ((x + d) @ critic @ (x + d) - (x - d) @ critic @ (x - d)) / 2e-4 for d in np.eye(10) * 1e-4
    ]
    greedy = -np.array(slope)[driven] / (2e-4 * np.array(auv_rig.MASS)[driven])
    auv_rig.learn(rig)
    assert rig.critic - critic == pytest.approx(-h * rho * residual / (1 + (rho**2).sum()) ** 2)
    assert rig.actor == pytest.approx(h * np.outer(greedy, x))


def test_imaginary_training_adapts_to_an_unknown_disturbance():
    heading = measured("imaginary_world", "heading: with torque", "RMS")
    assert heading["paper's inputs, learning"] < heading["paper's inputs, frozen"] / 5
    path = measured("imaginary_world", "path", "RMS")
    assert path["paper's inputs, learning"] < path["paper's inputs, frozen"] / 2
    assert path["with trim, learning"] < min(path["with trim, frozen"], 0.05)


def test_the_report_has_every_plot_and_row():
    papers = [reproduced(name) for name in ("dncs", "backstepping_adp", "imaginary_world")]
    page = papers_report(papers).decode()
    assert page.count('<div class="plot">') == sum(len(paper.plots) for paper in papers)
    assert page.count("<tr><td>") == sum(len(paper.figures) for paper in papers)


def test_an_unknown_paper_is_refused():
    with pytest.raises(InputError, match=r"choose from .*dncs"):
        reproduce("dnsc")
