import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from neural_ctrl_ros.checks.odometry import Heard, needs_of
from neural_ctrl_ros.checks.signals import check_signals
from neural_ctrl_ros.logs.passes import passes
from neural_ctrl_ros.signals.log import Event, Series
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

EPOCH = 1.8e9


def attitudes(t):
    return Rotation.from_euler("ZY", np.column_stack([2.5 + 0.2 * t, 0.2 * np.sin(2 * t)]))


def dive(rate=50, seconds=8):
    """Stamps and states of a noisy, nodding turn through 180°."""
    t = np.arange(seconds * rate) / rate
    attitude = attitudes(t)
    states = np.column_stack(
        [
            np.column_stack([np.sin(0.3 * t), 0.3 * t, -2 - 0.1 * t]),
            np.roll(attitude.as_quat(), 1, axis=1),
            attitude.inv().apply(
                np.column_stack([0.3 * np.cos(0.3 * t), 0.3 + 0 * t, 0 * t - 0.1])
            ),
            (attitude.inv() * attitudes(t + 1e-6)).as_rotvec() / 1e-6,
        ]
    )
    states[::2, 3:7] *= -1
    return EPOCH + t, states + np.random.default_rng(0).normal(0, 1e-3, states.shape)


def checked(stamps, states, received=None, vehicle="bluerov2", parameters={}, **more):
    rows = max(passes(stamps), key=len)
    received = stamps + 0.02 if received is None else received
    heard = Heard(Series(stamps[rows], states[rows]), stamps, received, **more)
    events = [Event(0, 0, "configured", "", {"parameters": {"some.gain": 1} | parameters})]
    return {
        r.check: r for r in check_signals(heard, needs_of(events, load_vehicle(vehicle), "body"))
    }


def failed(*arguments, **options):
    return {name: row.detail for name, row in checked(*arguments, **options).items() if not row.ok}


def in_world(states):
    attitude = Rotation.from_quat(np.roll(states[:, 3:7], -1, axis=1))
    return np.hstack(
        [states[:, :7], attitude.apply(states[:, 7:10]), attitude.apply(states[:, 10:])]
    )


@pytest.mark.parametrize("rate", [5, 50, 1000])
def test_good_odometry_passes_every_check(rate):
    rows = checked(*dive(rate))
    assert [name for name, row in rows.items() if not row.ok or "not tested" in row.detail] == []
    assert rows["rate"].detail.startswith(f"{rate} Hz")
    assert rows["latency"].detail.startswith("20.0 ms")


def test_a_twist_in_the_world_frame_is_named_unless_the_controller_expects_it():
    stamps, states = dive()
    world = {"twist_frame": "world"}
    assert failed(stamps, in_world(states)) == {
        "twist": "twist and pose disagree; the twist fits the world frame, so set twist_frame to "
        "world"
    }
    assert not failed(stamps, in_world(states), parameters=world)
    assert "set twist_frame to body" in failed(stamps, states, parameters=world)["twist"]


def test_a_vehicle_at_rest_leaves_the_twist_untested_rather_than_passed():
    stamps, states = dive()
    states[:] = [1, 2, -3, 0, 0, 0, 1, *[0] * 6]
    assert not failed(stamps, states)
    assert checked(stamps, states)["twist"].detail.startswith("not tested")


@pytest.mark.parametrize(
    ("columns", "factor", "check", "words"),
    [
        (slice(7, 10), 0, "twist", "disagree"),
        (slice(8, 10), -1, "twist", "disagree"),
        (slice(10, 13), 57.3, "twist", "units"),
        (11, -1, "twist", "rate about y is not the attitude's: reverse its sign"),
        (slice(3, 7), 0, "quaternions", "400 of 400"),
        (slice(3, 7), 1.05, "quaternions", "not of unit length"),
        (2, np.nan, "estimate", "lacks z in 400"),
        (9, np.inf, "estimate", "lacks vertical velocity"),
    ],
)
def test_a_wrong_signal_fails_its_own_check_alone(columns, factor, check, words):
    stamps, states = dive()
    states[:, columns] *= factor
    found = failed(stamps, states)
    assert list(found) == [check] and words in found[check]


def test_depth_and_heading_alone_pass_if_that_is_what_is_controlled():
    stamps, states = dive()
    states[:, 3:] = [1, 0, 0, 0, 0, 0, -0.1, 0, 0, 0]
    states[:, [0, 1, 7, 8]] = np.nan
    assert "set axes:=z,yaw" in failed(stamps, states)["estimate"]
    assert not failed(stamps, states, parameters={"axes": "z,yaw"})


def test_a_jump_is_a_warning_and_a_frozen_pose_is_critical():
    stamps, states = dive()
    states[200:, 0] += 3
    assert list(failed(stamps, states)) == ["estimate"]
    row = checked(stamps, states)["estimate"]
    assert "at 1 of 399 steps, by up to 3.00 m" in row.detail and not row.critical
    states[300:] = states[300]
    row = checked(stamps, states)["estimate"]
    assert "frozen for 2.0 s" in row.detail and row.critical


def test_frames_of_another_convention_are_refused():
    stamps, states = dive()
    assert not failed(stamps, states, frames={("planned/odom", "base_link")})
    assert "east-north-up" in failed(stamps, states, frames={("world_ned", "base")})["frames"]
    assert "change" in failed(stamps, states, frames={("odom", "a"), ("map", "a")})["frames"]
    states[:, 3:7] = [0, 1, 0, 0]
    assert "tilted by 180°" in failed(stamps, states)["frames"]


def test_rate_and_gaps_are_judged_by_the_vehicle():
    stamps, states = dive(10)
    assert "30 Hz" in failed(stamps, states, vehicle="qball2")["rate"]
    kept = np.r_[:30, 34:80]
    assert not failed(stamps[kept], states[kept])
    assert "0.50 s, 2.9 s in" in failed(stamps[kept], states[kept], vehicle="qball2")["gaps"]
    assert "stopped 2.0 s ago" in failed(stamps, states, silence=2.0)["gaps"]


@pytest.mark.parametrize(
    ("stamped", "check", "words", "critical"),
    [
        (lambda t: 0 * t, "clocks", "every stamp is 0", True),
        (lambda t: np.repeat(t[::2], 2), "clocks", "200 of 400 stamps repeat", True),
        (lambda t: t - 5 * (t > t[300]), "clocks", "time goes back", True),
        (lambda t: (t - EPOCH) / 2, "clocks", "advance by 3.99 s while 7.98 s pass", True),
        (lambda t: t - EPOCH, "clocks", "1.8e+09 s behind", False),
        (lambda t: t + 0.5, "clocks", "0.5 s ahead", False),
        (lambda t: t - 0.4, "latency", "raise the vehicle file's delay", False),
        (lambda t: t - 2, "latency", "supervisor.max_age", True),
    ],
)
def test_wrong_stamps(stamped, check, words, critical):
    times, states = dive()
    row = checked(stamped(times), states, times)[check]
    assert not row.ok and words in row.detail and row.critical == critical


@pytest.mark.parametrize("seed", range(10))
def test_any_numbers_give_rows_and_no_exception(seed):
    rng = np.random.default_rng(seed)
    stamps, states = (part[: (0, 1, 2, 3, 400)[min(seed, 4)]] for part in dive())
    wild = rng.random(states.shape) < rng.choice([0.01, 1])
    states[wild] = rng.choice([0, np.nan, np.inf, -1e300, 1e-300], wild.sum())
    assert checked(stamps, states)
