"""Trajectories, goals, streams, the joystick and engagement, in closed loop."""

import numpy as np
import pytest
from marine_rig import VEHICLES, Rig, largest_excursion, largest_tilt
from numpy.testing import assert_allclose

from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.trajectories.trajectory import Trajectory
from neural_ctrl_ros.vehicles.motion import state_at

HOME = (0, 0, -5, 0)
EAST = np.array([1.0, 0, 0, 0])


def eastward(times, speed=0.2, start=0.0):
    return Trajectory.from_points(times, HOME + np.outer(start + speed * np.array(times), EAST))


def point(x, speed=0.0, acceleration=0.0):
    return Trajectory.from_points([0], [HOME + x * EAST], [speed * EAST], [acceleration * EAST])


@pytest.mark.parametrize("vehicle", VEHICLES)
@pytest.mark.parametrize("controller", ["pid", "pid_dob", "dncs"])
def test_a_far_goal_is_approached_gently(vehicle, controller):
    rig, goal = Rig(controller, vehicle=vehicle), (7, -6, -8, 3)
    rig.loop.go_to(goal)
    states, wrenches = rig.run(42)
    assert not rig.faults() and np.abs(wrenches[0]).max() < 12
    assert largest_tilt(states) < 0.4 and np.linalg.norm(states[:, 7:10], axis=1).max() < 0.45
    assert rig.distance_to(goal) < 0.03 and rig.heading_from(3) < 0.05


def test_a_replacement_takes_over_at_its_start_and_not_before():
    rig = Rig()
    rig.loop.follow(eastward(np.arange(0, 30, 0.1)), 0.02)
    rig.run(5)
    rig.loop.follow(Trajectory.from_points([0, 9], [(1.6, 0, -5, 0), (1.6, 1, -5, 0)]), 8.02)
    rig.run(2)
    assert_allclose(rig.loop.target, (1.4, 0, -5, 0), atol=1e-9)
    _, wrenches = rig.run(15)
    assert rig.distance_to((1.6, 1, -5)) < 0.02 and np.abs(np.diff(wrenches, axis=0)).max() < 10
    assert [event.kind for event in rig.loop.events].count("finished") == 1


def test_a_reference_that_ends_before_the_next_rests_in_between():
    rig = Rig()
    rig.loop.follow(eastward(np.arange(0, 1.05, 0.1)))
    rig.loop.follow(point(2), 6.0)
    rig.run(4)
    assert_allclose(rig.loop.target, (0.2, 0, -5, 0), atol=1e-9)


@pytest.mark.parametrize("times", [[0.0], [0.1], np.arange(0.1, 1, 0.1)], ids=len)
def test_a_stream_is_followed_without_lag_and_ends_at_its_last_point(times):
    rig, last = Rig(), []

    def send():
        time = rig.loop.time + np.array(times)
        poses = HOME + np.outer(0.2 * time, EAST)
        rig.loop.follow(Trajectory.from_points(times, poses, [0.2 * EAST] * len(times)))
        last[:] = poses[-1]

    for _ in range(120):
        send()
        rig.run(0.1)
    assert abs(rig.truth[0] - 0.2 * rig.loop.time) < 0.025
    rig.run(8)
    assert_allclose(rig.loop.target, last, atol=1e-3)


@pytest.mark.parametrize("rates", [(0.9, 0), (0, 0.8), (6, 7)])
def test_rates_that_contradict_a_streamed_pose_are_no_runaway(rates):
    rig = Rig()
    states, _ = rig.run(30, each=lambda: rig.loop.follow(point(0, *rates)))
    rig.run(15)
    assert rig.distance_to(HOME) < 0.05
    assert largest_excursion(states, HOME) < 2


@pytest.mark.parametrize(
    ("trajectory", "start", "message"),
    [
        (point(3), None, "leaves the fence"),
        (Trajectory.from_points([0, 20], [HOME] * 2, [EAST, -EAST]), None, "leaves the fence"),
        (point(1, 1e7), None, "check its units"),
        (point(-2e4), None, "20000 m away"),
        (point(1), 1.8e9, "use one clock"),
        (point(1), np.nan, "use one clock"),
        (eastward([0, 1]), -100, "use one clock"),
    ],
)
def test_a_refused_reference_leaves_the_present_one(trajectory, start, message):
    rig = Rig(parameters={"fence.x_max": 2})
    rig.loop.go_to((0.5, 0, -5, 0))
    with pytest.raises(InputError, match=message):
        rig.loop.follow(trajectory, start)
    rig.run(8)
    assert rig.distance_to((0.5, 0, -5)) < 0.03


def test_the_largest_trajectories_fit_and_more_is_refused():
    loop, long = Rig().loop, eastward(np.arange(50_000) * 0.01, 0.001)
    loop.follow(long)
    loop.follow(long, 600)
    with pytest.raises(InputError, match="100,000 points"):
        loop.follow(long, 1200)


def test_braking_stops_without_coming_back():
    rig = Rig()
    rig.loop.follow(eastward(np.arange(0, 30, 0.1), 0.3))
    rig.run(8)
    before = rig.truth[0]
    rig.loop.brake()
    states, _ = rig.run(8)
    assert 0 < rig.truth[0] - before < 0.4 and states[:, 0].max() - rig.truth[0] < 0.04


@pytest.mark.parametrize("centred", [True, False])
def test_the_joystick_moves_along_the_nose_and_lapses(centred):
    rig = Rig(world={"start": (0, 0, -5, np.pi / 2)})
    rig.run(5, each=lambda: rig.loop.nudge((0.3, 0, 0, 0)))
    assert_allclose(rig.truth[7], 0.3, atol=0.03)
    before = rig.truth[1]
    states, _ = rig.run(10, each=lambda: centred and rig.loop.nudge((0, 0, 0, 0)))
    assert 0 < rig.truth[1] - before < 0.4 and states[:, 1].max() - rig.truth[1] < 0.04
    assert abs(rig.truth[0]) < 0.05 and abs(rig.truth[7]) < 0.02


def test_the_joystick_stops_short_of_the_fence():
    rig = Rig(parameters={"fence.x_max": 4})
    states, _ = rig.run(25, each=lambda: rig.loop.nudge((1e9, 0, 0, 0)))
    assert not rig.faults() and 3.7 < rig.truth[0] <= states[:, 0].max() < 4


@pytest.mark.parametrize("vehicle", VEHICLES)
@pytest.mark.parametrize("stick", [(9, 0, 0, 0), (0, 9, 0, 0), (9, 0, -5, 0), (9, 0, 0, 9)])
def test_full_stick_does_not_capsize(vehicle, stick):
    rig = Rig(vehicle=vehicle)
    states, _ = rig.run(20, each=lambda: rig.loop.nudge(stick))
    assert not rig.faults() and largest_tilt(states) < 0.6


def test_a_centred_stick_leaves_a_path_alone_and_a_moved_one_is_refused():
    rig = Rig()
    rig.follow("circle")
    rig.loop.nudge((0, 0, 0, 0))
    with pytest.raises(InputError, match="abort it first"):
        rig.loop.nudge((0.1, 0, 0, 0))
    with pytest.raises(InputError, match="not finite"):
        rig.loop.nudge((np.nan, 0, 0, 0))


@pytest.mark.parametrize("leave", [ControlLoop.reset, lambda loop: loop.engage(False)])
@pytest.mark.parametrize("law", ["dncs", "learned_predictive"])
def test_a_second_start_is_like_the_first(leave, law):
    used, fresh = Rig(law).loop, ControlLoop("bluerov2", law)
    used.go_to((3, 0, -5, 0))
    for step in range(2, 100):
        used.step(step * 0.02, state_at(*HOME))
    assert used.command.any()
    leave(used)
    assert not used.command.any() and not used.thrusts.any()
    used.engage(True)
    for step in range(50):
        for loop in (used, fresh):
            loop.step(60 + step * 0.02, state_at(7, 7, -2, 1))
        assert_allclose(used.command, fresh.command, atol=1e-9)
    assert_allclose(used.target, (7, 7, -2, 1))


def test_while_not_engaged_nothing_is_commanded_or_accepted():
    rig = Rig(world={"water.current": 0.3})
    rig.loop.engage(False)
    _, wrenches = rig.run(10)
    assert not wrenches.any() and rig.distance_to(rig.loop.target) < 0.05
    with pytest.raises(InputError, match="not engaged"):
        rig.loop.go_to(HOME)


def test_a_goal_just_after_engagement_or_before_any_odometry_is_kept():
    rig, fresh = Rig(), ControlLoop("bluerov2", parameters={"contact.max_push": 100})
    rig.loop.engage(False)
    rig.run(1)
    rig.loop.engage(True)
    rig.loop.go_to((1, 0, -5, 0))
    rig.run(12)
    assert rig.distance_to((1, 0, -5)) < 0.03
    fresh.go_to((1, 0, -5, 0))
    for step in range(600):
        fresh.step(1.8e9 + step * 0.02, state_at(*fresh.target) if step else state_at(*HOME))
    assert_allclose(fresh.target, (1, 0, -5, 0), atol=0.01)


def test_the_reach_is_measured_from_where_it_was_engaged():
    rig = Rig("pid", {"reach": 1.0, "reach_vertical": 0.5})
    with pytest.raises(InputError, match="leaves the fence"):
        rig.loop.go_to((1.5, 0, -5, 0))
    with pytest.raises(InputError, match="leaves the fence"):
        rig.loop.go_to((0, 0, -5.6, 0))
    rig.loop.engage(False)
    rig.truth[0] = 1.0
    rig.run(0.1)
    rig.loop.engage(True)
    rig.run(0.1)
    rig.loop.go_to((1.5, 0, -5, 0))
    rig.truth[0] += 0.8  # as a reset of the estimate looks
    rig.run(5)
    assert not rig.loop.mode and rig.truth[0] == pytest.approx(2.3, abs=0.1)
