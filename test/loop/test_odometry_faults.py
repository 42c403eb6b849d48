"""Odometry as it comes in the field: late, repeated, broken, jumping or absent."""

import numpy as np
import pytest
from marine_rig import NOISELESS, Rig, largest_excursion, silence
from numpy.testing import assert_allclose
from transforms3d.euler import euler2quat
from transforms3d.quaternions import qmult, quat2mat

from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.safety.faults import Mode
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.motion import state_at

HOME = (0, 0, -5)
CURRENT = {"water.current": 0.2}


def with_value(index, value):
    def odometry(stamp, state):
        state[index] = value
        return stamp, state

    return odometry


def in_frame(offset, yaw):
    """An estimator whose world is turned about the start, and then moved."""
    q = euler2quat(0, 0, yaw)

    def odometry(stamp, state):
        state[:3], state[3:7] = quat2mat(q) @ state[:3] + offset, qmult(q, state[3:7])
        return stamp, state

    return odometry


def test_heading_north_and_moving_forward_is_moving_north():
    loop, state = ControlLoop("bluerov2"), state_at(0, 0, -5, np.pi / 2)
    state[7] = 1.0
    loop.step(1.0, state)
    assert_allclose(loop.memory.now.velocity, (0, 1, 0, 0), atol=1e-12)
    loop.set_parameters({"twist_frame": "world"})
    state[0] += 0.02
    loop.step(1.02, state)
    assert_allclose(loop.memory.now.velocity, (1, 0, 0, 0), atol=1e-12)


@pytest.mark.parametrize("controller", ["pid", "pid_dob", "dncs"])
def test_half_a_second_without_odometry_is_ridden_through(controller):
    rig = Rig(controller, world=CURRENT, vehicle="bluerov2_heavy")
    path = rig.follow("circle")
    rig.run(12)
    _, wrenches = rig.run(0.5, silence)
    states, _ = rig.run(3)
    assert rig.faults() == [("odometry", "gap")] and wrenches.any(axis=1).all()
    asked = path.at(12.5 + 0.02 * np.arange(1, 151))[:, 0, :3]
    assert np.linalg.norm(states[:, :3] - asked, axis=1).max() < 0.05


@pytest.mark.parametrize(
    "odometry",
    [silence, lambda stamp, state: (2.0, state), with_value(2, np.nan), with_value(0, 1e300)],
    ids=["silent", "repeated", "nan", "oversized"],
)
def test_without_usable_odometry_thrust_ends_and_the_old_goal_is_dropped(odometry):
    rig = Rig()
    rig.loop.go_to((5, 0, -5, 0))
    rig.run(2)
    _, wrenches = rig.run(2, odometry)
    assert wrenches[20].any() and not wrenches[28:].any()
    assert rig.loop.mode == Mode.STOP and "no usable odometry" in rig.loop.cause
    with pytest.raises(InputError, match="no usable odometry"):
        rig.loop.go_to((5, 0, -5, 0))
    found = rig.truth.copy()
    rig.run(10)
    assert rig.loop.mode == Mode.NORMAL and rig.loop.cause == ""
    assert rig.interventions() == [("stop", "stale")] and rig.distance_to(found) < 0.04


def test_a_long_gap_is_noticed_from_the_stamps_alone():
    loop = ControlLoop("bluerov2")
    loop.step(1.0, state_at(*HOME))
    loop.go_to((5, 0, -5, 0))
    loop.step(3.0, state_at(1, 0, -5))
    assert [event.kind for event in loop.events][-3:] == ["stop", "recovered", "started"]
    assert_allclose(loop.target, (1, 0, -5, 0))


def test_a_reference_that_waits_for_odometry_does_not_outlive_a_time_out():
    rig = Rig()
    rig.loop.engage(False)
    rig.loop.engage(True)
    rig.loop.go_to((5, 0, -5, 0))
    rig.run(1, silence)
    rig.run(5)
    assert "refused" in [event.kind for event in rig.loop.events] and abs(rig.truth[0]) < 0.05


def test_late_odometry_and_impossible_times_are_dropped():
    loop, state = ControlLoop("bluerov2"), state_at(*HOME)
    assert not loop.step(1.0, state, age=2.0) and "2.00 s after" in loop.events[-1].message
    assert loop.step(1.0, state, age=0.5)
    for time in (np.nan, np.inf, -np.inf):
        assert not loop.step(time, state) and not loop.wait(time)
    assert loop.step(1.02, state) and np.isfinite(loop.command).all()


@pytest.mark.parametrize(
    ("index", "value"),
    [*((i, np.nan) for i in range(13)), (1, np.inf), (3, 0.0), (3, 5.0), (7, 100.0)],
)
def test_one_broken_sample_changes_nothing(index, value):
    rig = Rig(world=CURRENT)
    rig.run(8)
    rig.run(0.02, with_value(index, value))
    states, wrenches = rig.run(3)
    assert rig.faults() == [("odometry", "not_finite")] and np.isfinite(wrenches).all()
    assert np.isfinite(list(rig.loop.learned().values())).all()
    assert largest_excursion(states, HOME) < 0.03


@pytest.mark.parametrize(("index", "value"), [(12, 100.0), (7, 5.0)])
def test_a_wild_velocity_is_no_reset(index, value):
    rig = Rig(world={"sensors.rate": 5})
    rig.run(5)
    rig.run(0.2, with_value(index, value))
    rig.run(15)
    assert ("odometry", "jump") not in rig.faults() and rig.loop.mode != Mode.STOP
    assert rig.distance_to(HOME) < 0.1


def test_every_message_sent_twice_floods_no_log():
    loop = ControlLoop("bluerov2")
    for stamp in np.repeat(np.arange(1, 11, 0.02), 2):
        loop.step(stamp, state_at(*HOME))
    assert loop.mode == Mode.NORMAL and 2 < len(loop.events) < 15


def test_time_going_back_starts_afresh():
    rig = Rig()
    rig.loop.go_to((5, 0, -5, 0))
    rig.run(4)
    found = rig.truth.copy()

    def positive_step():
        assert rig.loop.memory.now.dt > 0

    rig.run(10, lambda stamp, state: (stamp - 3.9, state), positive_step)
    assert rig.faults() == [("odometry", "time_went_back")] and rig.distance_to(found) < 0.04


@pytest.mark.parametrize("controller", ["pid", "pid_dob", "dncs"])
@pytest.mark.parametrize(("offset", "yaw"), [((3, 0, 0), 0), ((0, 0, 0), np.pi / 2)])
def test_an_estimators_reset_is_no_motion(controller, offset, yaw):
    rig = Rig(controller, world=CURRENT, vehicle="bluerov2_heavy")
    rig.run(15)
    states, _ = rig.run(6, in_frame(offset, yaw))
    assert rig.faults() == [("odometry", "jump")]
    assert largest_excursion(states, HOME) < 0.04 and rig.heading_from(0) < 0.05


@pytest.mark.parametrize("controller", ["pid", "pid_dob"])
@pytest.mark.parametrize(("offset", "yaw"), [((1000, -1000, 20), 0), ((0, 0, 0), 3.0)])
def test_moving_or_turning_the_world_changes_no_command(controller, offset, yaw):
    assert_allclose(circling(controller, offset, yaw), circling(controller), atol=1e-5)


def test_dncs_is_indifferent_to_the_origin_to_full_turns_and_to_the_quaternions_sign():
    plain = circling("dncs")
    assert_allclose(circling("dncs", (1000, -1000, 20)), plain, atol=1e-5)
    assert_allclose(circling("dncs", yaw=2 * np.pi, flip=True), plain, atol=1e-5)
    assert_allclose(circling("dncs", yaw=np.pi), plain, atol=1e-5)


def test_turning_the_world_changes_dncs_little():
    """Its drag neurons and input gain belong to the world's axes."""
    assert_allclose(circling("dncs", yaw=0.8), circling("dncs"), atol=1.0)


def circling(controller, offset=(0, 0, 0), yaw=0.0, flip=False):
    rig, moved = Rig(controller, world=CURRENT), in_frame(offset, yaw)

    def odometry(stamp, state):
        state[3:7] *= -1 if flip and round(stamp / 0.02) % 2 else 1
        return moved(stamp, state)

    rig.loop.reset()
    rig.run(0.02, odometry)
    rig.follow("circle")
    wrenches = rig.run(20, odometry)[1]
    assert not rig.faults()
    return wrenches


def test_from_179_to_minus_179_degrees_is_a_turn_of_two():
    rig = Rig(world=NOISELESS | {"start": (*HOME, np.radians(179))})
    rig.loop.go_to((*HOME, np.radians(-179)))
    states, _ = rig.run(8)
    assert np.abs(states[:, 12]).max() < 0.1 and rig.heading_from(np.radians(-179)) < 0.01


def test_depth_and_heading_need_no_horizontal_estimate():
    rig = Rig(parameters={"axes": "z,yaw", "fence.x_max": 0.1}, world=CURRENT)
    rig.loop.go_to((50, 50, -6, 1.5))
    _, wrenches = rig.run(20, with_value([0, 1, 7, 8], np.nan))
    assert not rig.faults() and abs(rig.truth[2] + 6) < 0.02 and rig.heading_from(1.5) < 0.05
    assert np.abs(wrenches[:, :2]).max() < 2 and np.hypot(*rig.truth[:2]) > 2
    drifted = rig.truth.copy()
    rig.loop.set_parameters({"axes": "x,y,z,yaw", "fence.x_max": 100})
    rig.run(15)
    assert not rig.interventions() and rig.distance_to(drifted) < 0.05


def test_without_x_and_y_depth_and_heading_are_kept_until_they_return():
    rig = Rig("pid", world={"plant.buoyancy": 4})
    rig.run(8)

    def no_position(stamp, state):
        state[[0, 1, 7, 8]] = np.nan
        return stamp, state

    rig.run(0.1, no_position)
    rig.run(1)
    assert not rig.loop.position_lost
    states, wrenches = rig.run(10, no_position)
    assert rig.loop.position_lost and np.isfinite(wrenches).all()
    assert np.ptp(states[:, 2]) < 0.15 and np.abs(wrenches[50:, :2]).max() < 1
    rig.run(1)
    assert not rig.loop.position_lost and rig.loop.memory.axes.all() and not rig.loop.mode


def test_an_estimate_that_freezes_under_fresh_stamps_ends_the_thrust():
    rig = Rig()
    rig.loop.go_to((5, 0, -5, 0))
    rig.run(3)
    kept = rig.simulator.odometry.copy()
    _, wrenches = rig.run(2, lambda stamp, state: (stamp, kept))
    assert not wrenches[29:].any()
    assert rig.faults()[0] == ("odometry", "frozen") and rig.loop.mode == Mode.STOP


def test_a_slow_estimate_that_is_published_again_at_a_higher_rate_is_used():
    rig, kept = Rig("pid"), np.zeros(13)

    def repeating(stamp, state):
        if round(stamp * 50) % 5 == 2:
            kept[:] = state
        return stamp, kept

    rig.loop.go_to((1, 0, -5, 0))
    rig.run(15, repeating)
    assert not rig.interventions() and rig.distance_to((1, 0, -5)) < 0.03
