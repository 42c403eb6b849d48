import numpy as np
import pytest

from neural_ctrl_ros.controllers.finite_time_observers import observe_mismatched
from neural_ctrl_ros.controllers.neural_backstepping import paper_wavelet
from neural_ctrl_ros.controllers.recurrent_network import (
    Activity,
    RecurrentNetwork,
    descend,
    outputs,
    propagate,
)
from neural_ctrl_ros.controllers.terminal_manifold import Manifold, pull
from neural_ctrl_ros.maths.vectors import ZERO
from neural_ctrl_ros.studies.papers import neural_sliding_mode as sliding
from neural_ctrl_ros.studies.papers import wavelet_backstepping as wavelet
from neural_ctrl_ros.studies.papers.catalogue import reproduce
from neural_ctrl_ros.studies.papers.sliding_form import run
from neural_ctrl_ros.studies.papers.wavelet_form import (
    CONSTANT,
    WaveletSetup,
    control_channel,
    fly,
)


def lookup(paper):
    figures = reproduce(paper).figures

    def find(scenario, controller, metric):
        return next(
            figure.measured
            for figure in figures
            if figure.scenario.startswith(scenario)
            and figure.controller == controller
            and figure.metric.startswith(metric)
        )

    return figures, find


def poles(exact):
    """Of one channel on a double integrator, from its response to each unit state."""
    h, columns = 1e-6, []
    for state in np.eye(6):
        setup = WaveletSetup(activation=CONSTANT, exact=exact, gains=(2, 1, 3, 3, 2000, 2))
        setup.neurons[0] = state[2:]
        u = control_channel(setup, 0, state[0], state[1], ZERO, h)
        columns.append([state[1], u, *(setup.neurons[0] - state[2:]) / h])
    return np.linalg.eigvals(np.transpose(columns))


def test_the_wavelet_loop_has_the_derived_poles_and_exact_backstepping_is_unstable():
    loop = np.polymul([1, 0, 2, 0, 0], [1, 6, 2010])
    expected = np.roots(np.polyadd(loop, 2000 * np.polymul([1, 1, 2], [4, 10])))
    assert np.sort_complex(poles(False)) == pytest.approx(np.sort_complex(expected), abs=0.01)
    assert abs(poles(True) - (0.5 + 44.73j)).min() < 0.01
    assert (paper_wavelet(0), paper_wavelet(5)) == pytest.approx((1, 0.286), abs=1e-3)


def test_the_identifier_loses_energy_on_a_plant_of_its_own_form():
    setup = WaveletSetup(gains=(1, 1, 2, 2, 2000, 3))
    neurons, velocity, energies = setup.neurons[0], 0.5, []
    for _ in range(3000):
        energies.append((neurons[1] - velocity) ** 2 / 2 + (neurons[3] - 2) ** 2 / 6)
        u = control_channel(setup, 0, neurons[0], velocity, ZERO, 1e-3)
        velocity += 1e-3 * (2 * paper_wavelet(velocity) - velocity + u)
    assert np.diff(energies).max() < 1e-5
    assert energies[-1] < energies[0] / 5


def test_the_wavelet_papers_rankings_and_ablations():
    figures, find = lookup(wavelet.PAPER)
    assert all(f.measured < f.published for f in figures if f.published)
    for axis in "xy":
        tracking, identified = f"tracking MSE, {axis} ", f"identification MSE, {axis} "
        ours = find("circle", wavelet.PAPER, tracking)
        assert find("circle", wavelet.RHONN, identified) > 10 * find(
            "circle", wavelet.PAPER, identified
        )
        for stand_in in ("wavelet replaced by 1", "RHONN, rates scaled"):
            assert find("circle", stand_in, tracking) == pytest.approx(ours, rel=0.1)
        calm = find("square", wavelet.PAPER, tracking)
        assert find("square, disturbed", wavelet.PAPER, tracking) == pytest.approx(calm, rel=0.1)
        assert find("circle", "exact backstepping", tracking) is None
        assert find("circle 8 m", wavelet.PAPER, tracking) is None


def test_on_errors_the_paper_form_does_not_depend_on_the_origin():
    near, far = (fly(wavelet.circle(x), start=(x, 0), on_errors=True) for x in (0, 90))
    assert abs(far.position - near.position - (90, 0, 0, 0, 0, 0)).max() < 1e-8


@pytest.mark.parametrize("centred", [False, True])
def test_every_weight_law_is_the_gradient(centred):
    rng = np.random.default_rng(1)
    weights, before = rng.normal(size=(8, 8, 8)), rng.uniform(size=(4, 8))
    x, S = rng.normal(size=(2, 3))

    def evaluate(weights):
        net = RecurrentNetwork(channels=3, units=4, centred=centred, weights=weights)
        activity = Activity(layers=before)
        propagate(net, activity, x)
        return S @ outputs(activity)[:3], net, activity

    _, net, activity = evaluate(weights)
    descend(net, activity, S, np.ones(8), 1e9)
    gradient = weights - net.weights
    for matrix in range(8):
        nudge = np.zeros_like(weights)
        nudge[matrix] = 1e-6 * rng.normal(size=(8, 8))
        difference = (evaluate(weights + nudge)[0] - evaluate(weights - nudge)[0]) / 2
        assert abs(difference) > 1e-10
        assert np.sum(gradient * nudge) == pytest.approx(difference, rel=1e-5)


@pytest.mark.parametrize("e", [-0.4, 0.0, 0.02])
def test_the_manifolds_slope_is_its_derivative(e):
    difference = (pull(Manifold(), e + 1e-7)[0] - pull(Manifold(), e - 1e-7)[0]) / 2e-7
    assert pull(Manifold(), e)[1] == pytest.approx(difference, rel=1e-6)


@pytest.mark.parametrize(("bound", "low", "high"), [(20, 0, 1e-4), (10, 1e-3, 1e-2)])
def test_the_first_observer_is_exact_only_if_its_bound_holds(bound, low, high):
    h, z, errors = 0.01, np.zeros(3), []
    k0 = 10 * bound ** (1 / 3)
    for time in np.arange(0, 8, h):
        mean = (np.cos(4 * time) - np.cos(4 * (time + h))) / 4 / h
        observe_mismatched(z, mean, k0, 10 * np.sqrt(bound * k0), bound, h)
        errors.append(abs(z[1] - np.sin(4 * (time + h / 2))))
    assert low < max(errors[400:]) < high


def test_the_sliding_papers_rankings_and_ablations():
    figures, find = lookup(sliding.PAPER)
    for scenario in ("5.2", "5.3"):
        assert find(scenario, sliding.PAPER, "RMS error") < 1e-3
        assert find(scenario, sliding.PAPER, "settling") < 1
        assert find(scenario, sliding.PAPER, "RMS change") < 0.05
        assert find(scenario, "sliding_mode", "RMS error") > 0.03
    assert find("5.3", "no first observer", "RMS error") > 0.1
    best = find("5.3", "+ L₁ = 20", "RMS error")
    assert best < 2.2e-4
    assert find("5.3", "+ L₁ = 20, no network", "RMS error") == pytest.approx(best, rel=0.1)
    assert find("5.3", sliding.PAPER, "RMS of Â") > find("5.3", "Â = 0", "RMS of Â")
    rival = "first-order neural sliding mode"
    assert find("5.4", rival, "RMS change") > 100 * find("5.4", sliding.PAPER, "RMS change")
    assert all("stand-in" in f.note for f in figures if f.controller in (rival, "sliding_mode"))


def test_the_weight_laws_diverge_with_the_printed_sign():
    unaided = {"observers.l2": 0, "reaching.eta0": 0}
    assert sliding.rms_error(run(1, 1, changes=unaided, learning=100)) < 0.01
    assert not sliding.rms_error(run(1, 1, changes=unaided, learning=-100)) < 0.1
