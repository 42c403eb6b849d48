"""The learner on recorded runs, changed as a faulty vehicle or network would change them."""

import tracemalloc
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from neural_ctrl_ros.learning.fitting import Fitter
from neural_ctrl_ros.learning.learner import Learner, LearnerSettings
from neural_ctrl_ros.learning.streams import Stream
from neural_ctrl_ros.models.forward import nominal_model
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.catalogue import load_vehicle
from neural_ctrl_ros.vehicles.motion import state_at

ROV = load_vehicle("bluerov2_heavy")


@cache
def _log():
    scenario = load_scenario("rov_figure_eight", ROV, {"duration": 70})
    return simulate(scenario, ROV, "pid_dob", 1, imagine=False).log


def recording(seconds=21):
    """Copies of the stamps, states and commands."""
    odometry, commands = _log().odometry, _log().commands
    rows = np.flatnonzero(odometry.times < seconds)
    return odometry.times[rows], odometry.values[rows], commands.held_at(odometry.times[rows])


def feed(learner, times, states, commands, batch=250):
    updates = []
    for first in range(0, len(times), batch):
        rows = slice(first, first + batch)
        learner.add_states(times[rows], states[rows])
        learner.add_commands(times[rows], commands[rows])
        while learner.ready():
            updates.append(learner.train())
    return updates


def assert_nothing_learned(learner, updates, why):
    assert updates and all(why in update.status and not update.promoted for update in updates)
    assert learner.knowledge is None and learner.opening() is None


class Scripted:
    """A trainer that returns, or raises, its answers in turn."""

    def __init__(self, *answers):
        self.answers, self.seen = iter(answers), []

    def train(self, experience, model):
        self.seen.append(experience)
        answer = next(self.answers, None)
        if isinstance(answer, Exception):
            raise answer
        return answer


def test_nothing_is_learned_without_motion():
    times, states, commands = recording()
    states[:] = state_at(0, 0, -2)
    states[:, 7:] = np.random.default_rng(0).normal(0, 0.02, (len(times), 6))
    learner = Learner(ROV)
    assert_nothing_learned(learner, feed(learner, times, states, commands), "too little motion")


@pytest.mark.parametrize("fault", ["gap", "jump", "state", "command", "quaternion", "restart"])
def test_nothing_is_learned_across_breaks(fault):
    times, states, commands = recording()
    learner, breaks, kept = Learner(ROV), np.arange(len(times)) % 45 == 0, slice(None)
    if fault == "gap":
        kept = times % 1.5 < 0.9
    elif fault == "jump":
        states[:, 0] += 5 * np.cumsum(breaks)
    elif fault == "state":
        states[breaks, 8] = np.nan
    elif fault == "command":
        commands[breaks, 0] = np.inf
    elif fault == "quaternion":
        states[breaks, 3:7] = 0
    else:
        for time in times[breaks]:
            learner.restart(time)
    updates = feed(learner, times[kept], states[kept], commands[kept])
    assert_nothing_learned(learner, updates, "no unbroken odometry")


def test_one_break_splits_the_experience_and_learning_goes_on():
    times, states, commands = recording()
    states[600:, 0] += 5
    trainer = Scripted()
    updates = feed(Learner(ROV, trainer=trainer), times, states, commands)
    before, after = trainer.seen[-1]
    assert (before.times[-1], after.times[0]) == (times[599], times[600])
    assert updates[-1].model_error < 0.5 * updates[-1].nominal_error


def test_time_going_back_keeps_the_model_and_drops_the_samples():
    trainer = Scripted()
    learner = Learner(ROV, trainer=trainer)
    first = feed(learner, *recording())
    times, states, commands = recording(6)
    states[:, 2] -= 100
    (again,) = feed(learner, times, states, commands)
    assert again.time == first[0].time
    assert again.model_error < 0.7 * again.nominal_error
    assert all((stretch.states[:, 2] < -90).all() for stretch in trainer.seen[-1])


def test_twist_in_the_world_frame_is_refused_until_it_is_declared():
    times, states, commands = recording()
    turned = Rotation.from_euler("z", 2.0)
    attitudes = turned * Rotation.from_quat(states[:, [4, 5, 6, 3]])
    states[:, :3] = turned.apply(states[:, :3])
    states[:, [4, 5, 6, 3]] = attitudes.as_quat()
    states[:, 7:10], states[:, 10:] = (attitudes.apply(states[:, i : i + 3]) for i in (7, 10))
    learner = Learner(ROV)
    updates = feed(learner, times, states, commands)
    assert_nothing_learned(learner, updates, "set twist_frame to world")
    last = feed(Learner(ROV, LearnerSettings(twist_frame="world")), times, states, commands)[-1]
    assert last.model_error < 0.5 * last.nominal_error


def test_a_change_of_the_twists_frame_is_followed():
    times, states, commands = recording(41)
    later = times > 20
    attitudes = Rotation.from_quat(states[later][:, [4, 5, 6, 3]])
    states[later, 7:] = np.hstack([attitudes.apply(states[later, i : i + 3]) for i in (7, 10)])
    trainer = Scripted()
    learner = Learner(ROV, trainer=trainer)
    feed(learner, times[~later], states[~later], commands[~later])
    learner.read_twist_in("world", 20.0)
    last = feed(learner, times[later], states[later], commands[later])[-1]
    assert last.model_error < 0.5 * last.nominal_error
    (stretch,) = trainer.seen[-1]
    np.testing.assert_allclose(stretch.states, recording(41)[1][later][: len(stretch.times)])


@pytest.mark.parametrize("missing", [np.nan, 0.0])
def test_without_a_dvl_depth_and_heading_are_learned(missing):
    times, states, commands = recording(41)
    sighted, blind = Learner(ROV), Learner(ROV)
    feed(sighted, times, states, commands)
    states[:, [0, 1, 7, 8]] = missing
    last = feed(blind, times, states, commands)[-1]
    assert last.model_error < 0.5 * last.nominal_error
    values, nominal = blind.model.values, nominal_model(ROV).values
    assert values["net_buoyancy"] == pytest.approx(sighted.model.values["net_buoyancy"], abs=1)
    assert blind.model.deviations["inertia_yaw"] < nominal_model(ROV).deviations["inertia_yaw"]
    for name in ("current_east", "current_north", "inertia_surge", "quadratic_drag_sway"):
        assert values[name] == pytest.approx(nominal[name])


def test_a_dvl_may_lose_its_lock_and_come_back_elsewhere():
    times, states, commands = recording(31)
    lost = (times > 10) & (times < 20)
    states[np.ix_(lost, [0, 1, 7, 8])] = np.nan
    states[times >= 20, :2] += 7
    trainer = Scripted()
    updates = feed(Learner(ROV, trainer=trainer), times, states, commands)
    assert [stretch.blind for stretch in trainer.seen[-1]] == [False, True, False]
    assert all(update.model_error < 0.6 * update.nominal_error for update in updates[1:])


def test_batching_does_not_matter():
    learners = {batch: Learner(ROV) for batch in (7, 10_000)}
    small, whole = (feed(learner, *recording(66), batch) for batch, learner in learners.items())
    assert [u.summary() for u in small] == [u.summary() for u in whole]
    assert learners[7].model.values == learners[10_000].model.values


def test_the_residual_can_be_switched_off(monkeypatch):
    calls, fit = [], Fitter.fit_residual
    monkeypatch.setattr(Fitter, "fit_residual", lambda *a: calls.append(fit(*a)) or calls[-1])
    feed(Learner(ROV, LearnerSettings(residual=False)), *recording(66))
    assert not calls
    feed(Learner(ROV), *recording(66))
    assert calls[0].any()


def test_memory_is_bounded():
    times, states, commands = recording(20)
    learner, sizes = Learner(ROV, LearnerSettings(history=10, residual=False)), []
    tracemalloc.start()
    try:
        for lap in range(6):
            feed(learner, times + 20 * lap, states, commands)
            sizes.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert sizes[-1] < sizes[2] + 200_000  # the samples of one lap are 400 kB


def test_samples_are_bounded_even_if_no_round_is_run():
    stream = Stream(1)
    stream.add(np.arange(100_000) * 0.02, np.zeros((100_000, 1)))
    assert len(stream.between(0, 1e6)[0]) <= 60_000


def test_a_worse_candidate_is_not_promoted(monkeypatch):
    fit = Fitter.fit_physics

    def spoiled(*arguments):
        belief, evidence = fit(*arguments)
        sinking = np.array(arguments[0].scale.names) == "net_buoyancy"
        return replace(belief, mean=belief.mean - 8 * sinking), evidence

    monkeypatch.setattr(Fitter, "fit_physics", spoiled)
    learner = Learner(ROV)
    assert_nothing_learned(learner, feed(learner, *recording()), "not promoted")
    assert learner.model.values == nominal_model(ROV).values


def test_held_out_data_does_not_reach_the_fit():
    times, states, commands = recording(6)
    (plain,) = feed(Learner(ROV), times, states, commands)
    states[times - times[0] > 3.52, 7:10] += 0.01
    (changed,) = feed(Learner(ROV), times, states, commands)
    assert changed.model.values == plain.model.values
    assert changed.model_error != plain.model_error


@pytest.mark.parametrize(
    ("answer", "remark"),
    [
        (RuntimeError("boom"), "raised RuntimeError('boom')"),
        ({"w": [np.nan]}, "not finite"),
        ({"w": np.zeros(600_000)}, "more than 4 MB"),
    ],
)
def test_a_failing_trainer_costs_only_its_own_round(answer, remark):
    first, second = feed(Learner(ROV, trainer=Scripted(answer, {"w": [1.0]})), *recording(11))
    assert remark in first.status and first.model is not None and not first.weights
    assert second.weights["w"].tolist() == [1.0]


def test_knowledge_opens_the_next_run():
    learner = Learner(ROV, trainer=Scripted({"w": [1.0]}))
    feed(learner, *recording())
    known = learner.knowledge
    assert known.values == learner.model.values and known.trainer == "Scripted"
    for trainer, weights in ((Scripted(), ["w"]), (None, [])):
        later = Learner(ROV, model=known, trainer=trainer)
        feed(later, *recording(0.1))
        opening = later.opening()
        assert opening.model.values == known.values and list(opening.weights) == weights
        assert opening.due == opening.time < opening.next_due
    with pytest.raises(InputError, match="not for 'x500'"):
        Learner(load_vehicle("x500"), model=known)
