import numpy as np
import pytest
from scipy.signal import lsim

from neural_ctrl_ros.learning.imaginary_axis import AxisLearner
from neural_ctrl_ros.learning.imaginary_model import (
    ACCELERATION,
    FELT,
    VELOCITY,
    Fit,
    backpropagate_free_run,
    run_free,
)
from neural_ctrl_ros.models.axis_networks import GAIN, STEP, ImaginedAxis, drag, untrained
from neural_ctrl_ros.models.imagined_runs import (
    DELAY,
    Conditions,
    Twin,
    backpropagate_run,
    draw_runs,
    first_networks,
    imagine,
    make_world,
    step_shares,
    train,
)

TIMING = (0.1, 0.12, 0.15)  # delay, lag, preview


def differences(function, weights, h=1e-6):
    slopes = []
    for i, weight in enumerate(weights.copy()):
        weights[i] = weight + h
        above = function()
        weights[i] = weight - h
        slopes.append((above - function()) / (2 * h))
        weights[i] = weight
    return slopes


@pytest.mark.parametrize(("informed", "limit"), [(True, 5.0), (False, 5.0), (True, 0.3)])
def test_the_twins_gradient_matches_finite_differences(informed, limit):
    rng, networks = np.random.default_rng(1), untrained(informed)
    networks.controller += rng.normal(0, 0.05, networks.controller.shape)
    networks.model += rng.normal(0, 0.05, networks.model.shape)
    world = make_world(ImaginedAxis(max_demand=limit), *TIMING)
    world.model = networks.model
    draw = draw_runs(rng, world, 1, Conditions(np.array([0.3]), np.array([-0.15])))[0]
    imagine(world, networks, draw)
    backpropagate_run(world, networks, draw, 1.0)
    expected = differences(lambda: imagine(world, networks, draw), networks.controller)
    assert np.abs(expected).max() > 0.01
    assert world.gradient == pytest.approx(expected, rel=1e-5, abs=1e-7)


def test_the_models_gradient_matches_finite_differences():
    rng, fit = np.random.default_rng(2), Fit(model=untrained().model)
    fit.model += rng.normal(0, 0.2, fit.model.shape)
    history = rng.normal(0, 0.3, (20, 4))
    run_free(fit, history, 3)
    backpropagate_free_run(fit, history, 3, 1.0)
    expected = differences(lambda: run_free(fit, history, 3), fit.model)
    assert fit.gradient == pytest.approx(expected, rel=1e-5, abs=1e-7)


def test_the_taps_are_a_held_command_through_the_delay_and_lag():
    t = np.arange(0, 1, 1e-4)
    felt = lsim(([1], [0.12, 1]), (t >= 0.13) & (t < 0.23), t)[1].reshape(10, -1).mean(axis=1)
    response = make_world(ImaginedAxis(), 0.13, 0.12, 0.0).response
    assert response[:9] == pytest.approx(felt[:9], abs=2e-3)
    assert response.sum() == pytest.approx(1)


def test_imaginary_training_lowers_the_cost_and_leaves_the_model_alone():
    world, networks = make_world(ImaginedAxis(), *TIMING), first_networks(ImaginedAxis(), *TIMING)
    draws = draw_runs(np.random.default_rng(3), world, 200, Conditions())
    before, after = (train(world, Twin(networks=n), draws, 1, 0.0) for n in (untrained(), networks))
    assert after < 0.8 * before
    assert np.array_equal(networks.model, untrained().model)


def learner():
    return AxisLearner(
        make_world(ImaginedAxis(), *TIMING), first_networks(ImaginedAxis(), *TIMING), 0
    )


def test_the_model_recovers_a_planted_gain_and_drag():
    rng, history, v = np.random.default_rng(4), np.zeros((300, 4)), 0.0
    history[:, FELT] = np.repeat(rng.normal(0, 1, 60), 5)
    for row in history:
        row[VELOCITY], row[ACCELERATION] = v, 1.3 * row[FELT] - 2.0 * v + 0.2
        v += STEP * row[ACCELERATION]
    axis = learner()
    for _ in range(15):
        axis.improve_model(history, 80)
    assert axis.world.model[GAIN] == pytest.approx(1.3, abs=0.07)
    assert drag(axis.world.model, 0.3) == pytest.approx(-0.6, abs=0.06)


def test_an_hour_of_hover_leaves_the_model_alone_and_the_twin_bounded():
    rng, axis = np.random.default_rng(5), learner()
    first = axis.twin.networks.controller.copy()
    for _ in range(720):
        history = rng.normal(0, (0.01, 0.14, 0.05, 0), (300, 4))
        axis.improve_model(history, 80)
        axis.train_twin(history, 40)
    assert np.array_equal(axis.world.model, untrained().model)
    assert np.abs(axis.twin.networks.controller - first).max() < 3
    draws = draw_runs(rng, axis.world, 500, Conditions())
    new, old = (train(axis.world, twin, draws, 1, 0.0) for twin in (axis.twin, axis.incumbent))
    assert new < 1.05 * old


def test_the_gate_wants_a_better_twin_also_with_added_delay():
    axis, recent = learner(), np.zeros((1, 4))
    assert not axis.passes_gate(recent)  # no better than itself
    axis.incumbent.networks.controller = untrained().controller * 0.3
    assert axis.passes_gate(recent)

    axis = learner()
    axis.twin.networks = first_networks(ImaginedAxis(), 0.0, 0.01, 0.15)
    axis.world.response = axis.world.true_response = step_shares(0.0, 0.01)
    draws = draw_runs(np.random.default_rng(6), axis.world, 200, Conditions())
    draws[:, DELAY] = 0
    new, old = (train(axis.world, twin, draws, 1, 0.0) for twin in (axis.twin, axis.incumbent))
    assert new < old
    axis.world.response = axis.world.true_response = step_shares(0.2, 0.2)
    assert not axis.passes_gate(recent)
