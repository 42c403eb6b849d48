"""The field forms of the underwater papers' laws, and their baselines."""

import numpy as np
import pytest
from marine_rig import NOISELESS, VEHICLES, Rig
from scipy.linalg import solve_continuous_are

from neural_ctrl_ros.controllers import lqr
from neural_ctrl_ros.controllers.actor_critic import ActorCritic, AdpAxis, AdpGains, improve
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

PAPER_LAWS = ["dncs", "backstepping_adp", "imaginary_world"]
LEARNING_LAWS = [*PAPER_LAWS, "adp", "self_tuned_pd"]
LAWS = [*LEARNING_LAWS, "lqr"]


def run(scenario, law, changes={}, vehicle="bluerov2_heavy", seed=0, **parameters):
    scenario = load_scenario(scenario, load_vehicle(vehicle), changes)
    return simulate(scenario, vehicle, law, seed, parameters)


@pytest.mark.parametrize("law", LEARNING_LAWS)
def test_the_paper_form_is_refused_with_the_reason(law):
    with pytest.raises(InputError, match=r"form is 'paper'.*diverge"):
        ControlLoop("bluerov2", law, {"form": "paper"})


def test_a_vehicle_too_slow_to_imagine_is_refused():
    with pytest.raises(InputError, match="delay plus lag"):
        ControlLoop(load_vehicle("bluerov2").model_copy(update={"lag": 1.0}), "imaginary_world")


@pytest.mark.parametrize("k1", [0.0, 1.4])
def test_the_actor_reaches_the_riccati_gain_and_is_stable_on_the_way(k1):
    gains = AdpGains(position=AdpAxis(q_rate=7, q_error=3), discount=0.2)
    memory = ActorCritic(actor=2.0)
    for _ in range(200):
        improve(gains, memory, 0, k1, 0.1)
        a, b, c = memory.critic[0]
        assert a > 0 and 4 * a * c > b * b and (memory.actor > 0).all()
    shifted = np.array([[k1, -k1 * k1], [1, -k1]]) - 0.1 * np.eye(2)
    on_rate, on_error = solve_continuous_are(shifted, [[1], [0]], np.diag([7, 3]), 1)[0]
    assert memory.actor[0] == pytest.approx([k1 * on_rate + on_error, on_rate], rel=0.01)


def test_lqr_without_delay_or_lag_is_the_textbook_regulator():
    gain = lqr.feedback_gain(lqr.LqrAxis(frequency=3, rate_cost=1), 1e-4, 1e-4)
    assert gain[:2] == pytest.approx([9, 6], rel=0.01)


def test_lqr_keeps_the_cost_of_its_model_lowest():
    delay, lag, axis = 0.1, 0.15, lqr.LqrAxis(frequency=3, rate_cost=0)
    plant = np.polymul([lag, 1, 0, 0], [delay / 2, 1])
    # The symmetric root locus: optimal poles are the stable roots of a(s)a(−s) + q b(s)b(−s).
    mirrored = plant * (-1.0) ** np.arange(4, -1, -1)
    roots = np.roots(np.polyadd(np.polymul(plant, mirrored), [-81 * delay**2 / 4, 0, 81]))
    kp, kv, ka, kz = lqr.feedback_gain(axis, delay, lag)
    feedback = np.polymul([ka, kv, kp], [-delay / 2, 1])
    closed = np.polyadd(np.polyadd(plant, feedback), [kz * lag, kz, 0, 0])
    assert closed / closed[0] == pytest.approx(np.poly(roots[roots.real < 0]).real)


@pytest.mark.parametrize("law", LAWS)
def test_moving_and_turning_the_run_changes_nothing(law):
    still = NOISELESS | {"water.current": 0, "water.turbulence": 0, "duration": 30}
    here, there = (
        run("rov_figure_eight", law, still | {"start": start}).metrics["rms_position_m"]
        for start in ([0, 0, -5, 0], [1000, -1000, -5, 2.2])
    )
    assert there == pytest.approx(here, rel=1e-3)


@pytest.mark.parametrize("vehicle", VEHICLES)
@pytest.mark.parametrize("law", PAPER_LAWS)
def test_each_law_carries_the_payload_within_10_cm(law, vehicle):
    figures = run("rov_payload", law, vehicle=vehicle).metrics
    assert figures["rms_position_m"] < 0.1 and figures["fallbacks"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("vehicle", VEHICLES)
def test_imaginary_training_helps_with_the_payload(vehicle):
    errors = [
        [run("rov_payload", "imaginary_world", {}, vehicle, seed, learning=on) for seed in range(6)]
        for on in (True, False)
    ]
    learning, frozen = np.log([[r.metrics["rms_position_m"] for r in runs] for runs in errors])
    assert np.exp(np.mean(learning - frozen)) < 0.9


@pytest.mark.parametrize("law", LAWS)
def test_a_law_stays_calm_in_the_shadow_and_takes_over(law):
    rig = Rig(law, {"authority": "shadow"}, {"water.current": 0.2}, "bluerov2_heavy")
    start = rig.truth[:3].copy()
    rig.run(20)
    assert np.abs(rig.loop.shadow[:3] - rig.loop.command[:3]).max() < 20
    rig.loop.set_parameters({"authority": "full"})
    rig.run(10)
    assert rig.interventions() == [] and rig.distance_to(start) < 0.15


@pytest.mark.parametrize("law", LAWS)
def test_a_law_recovers_from_a_snag_that_saturates_it(law):
    patient = {"supervisor.error_time": 600, "supervisor.saturation_time": 600}
    rig = Rig(law, patient, vehicle="bluerov2_heavy")
    goal = rig.loop.pose + np.array([1.0, 0, 0, 0])
    rig.loop.go_to(goal)
    rig.run(15, each=rig.snag())
    assert max(map(abs, rig.loop.learned().values()), default=0) < 20
    rig.run(15)
    assert rig.interventions() == [] and rig.distance_to(goal) < 0.1


@pytest.mark.slow
@pytest.mark.parametrize("law", ["dncs", "backstepping_adp", "adp", "self_tuned_pd"])
def test_weights_stay_bounded_through_an_hour_of_hover(law):
    hover = run("rov_waves", law, {"water.waves": 0, "duration": 3600})
    assert hover.metrics["fallbacks"] == 0
    assert max(abs(value) for _, row in hover.log.learned for value in row.values()) < 20


def test_self_tuned_pd_leaves_no_offset_in_a_current():
    rig = Rig("self_tuned_pd", vehicle="bluerov2_heavy", world={"water.current": 0.25})
    rig.run(30)
    assert rig.distance_to((0, 0, -5)) < 0.02
