import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from neural_ctrl_ros.bridges.motion_capture import MotionCapture, MotionCaptureSettings, PoseFilter

LEVEL = (1.0, 0.0, 0.0, 0.0)


def wxyz(rotation):
    return np.roll(rotation.as_quat(), 1)


def heading(degrees):
    return wxyz(Rotation.from_euler("z", degrees, degrees=True))


def tracking(**settings):
    """One second of a slow drift, at 100 Hz."""
    capture = MotionCapture(MotionCaptureSettings(**settings))
    for k in range(101):
        assert capture.accept(k / 100, (k / 1e3, 0, 1), LEVEL) is not None
    return capture


def test_y_up_poses_are_the_same_motion_seen_with_z_up():
    to_y_up = Rotation.from_euler("x", -90, degrees=True)
    assert to_y_up.apply([0, 0, 1]) == pytest.approx([0, 1, 0])
    attitude, position = Rotation.from_euler("ZYX", [2.0, 0.3, -0.2]), [1.0, 2.0, 3.0]
    pose = MotionCapture(MotionCaptureSettings(up="y")).accept(
        1.0, to_y_up.apply(position), wxyz(to_y_up * attitude * to_y_up.inv())
    )
    assert pose[:3] == pytest.approx(position)
    assert abs(pose[3:] @ wxyz(attitude)) == pytest.approx(1)


def test_a_nose_along_the_rigid_bodys_y_axis_turns_its_roll_into_pitch():
    body = Rotation.from_euler("x", 0.2)
    pose = MotionCapture(MotionCaptureSettings(nose=np.pi / 2)).accept(1.0, (0, 0, 1), wxyz(body))
    nose = Rotation.from_quat(np.roll(pose[3:], -1)).apply([1, 0, 0])
    assert nose == pytest.approx(body.apply([0, 1, 0]))


@pytest.mark.parametrize(
    ("stamp", "position", "quaternion", "word"),
    [
        (1.01, (0.1, 0, 1), LEVEL, "frozen"),
        (1.01, (0.101, 0, 1), heading(90), "flipped by 90°"),
        (1.5, (0.101, 0, 1), heading(180), "flipped by 180°"),
        (1.01, (0.101, 0, 1), (0, 1, 0, 0), "flipped: tilted by 180°"),
        (1.01, (0, 0, 0), LEVEL, "jumped by 1.00 m"),
        (1.01, (np.nan, 0, 1), LEVEL, "not finite"),
        (1.01, (1e200, 0, 1), LEVEL, "not finite"),
        (np.inf, (0.101, 0, 1), LEVEL, "not finite"),
        (1.01, (0.101, 0, 1), (0, 0, 0, 0), "non-unit"),
        (1.0, (0.101, 0, 1), LEVEL, "repeated stamp"),
        (0.5, (0.101, 0, 1), LEVEL, "went back"),
    ],
)
def test_a_bad_pose_is_named_and_the_next_good_one_passes(stamp, position, quaternion, word):
    capture = tracking()
    assert capture.accept(stamp, position, quaternion) is None
    assert word in capture.problem
    assert capture.accept(1.51 if stamp == 1.5 else 1.02, (0.102, 0, 1), LEVEL) is not None
    assert (capture.problem, capture.resets) == ("", 0)


@pytest.mark.parametrize(
    ("start", "x", "quaternion"), [(1.01, 0.1, heading(180)), (1.01, 0.6, LEVEL), (0, 0.1, LEVEL)]
)
def test_a_lasting_flip_jump_or_restart_is_believed_only_after_the_settling(start, x, quaternion):
    capture = tracking(settle_time=1.995)
    passed = [
        capture.accept(start + k / 100, (x + 1e-5 * (k + 1), 0, 1), quaternion) is not None
        for k in range(300)
    ]
    assert passed == [False] * 200 + [True] * 100
    assert capture.resets == 1


def test_a_vehicle_that_was_carried_out_of_sight_is_found_again():
    capture = tracking()
    assert capture.accept(9.0, (3, 3, 0), heading(170)) is not None
    assert capture.resets == 1


def test_a_still_pose_without_noise_passes_on_request():
    assert tracking(refuse_frozen=False).accept(1.01, (0.1, 0, 1), LEVEL) is not None


def test_the_filter_follows_a_banked_circle_through_180_degrees_and_flipping_signs():
    rng = np.random.default_rng(0)
    capture, states = MotionCapture(MotionCaptureSettings()), PoseFilter(40.0)
    bank = Rotation.from_euler("x", 0.2)
    errors = []
    for k, t in enumerate(np.cumsum(rng.uniform(0.002, 0.018, 700))):
        position = np.array([np.sin(t), -np.cos(t), 1]) + rng.normal(0, 2e-4, 3)
        attitude = Rotation.from_euler("z", t) * bank
        state = states.update(t, capture.accept(t, position, wxyz(attitude) * (-1) ** k))
        errors.append(state[7:] - [1, 0, 0, *bank.inv().apply([0, 0, 1])])
    assert np.sqrt(np.mean(np.square(errors[50:]), axis=0)).max() < 0.015


def test_bunched_stamps_and_long_gaps_make_no_spike():
    states = PoseFilter(40.0)
    for k in range(200):  # 1 m/s, but every second pose is stamped 10 µs before the next
        state = states.update((k + (k % 2) * 0.999) / 100, np.array([k / 100, 0, 1, *LEVEL]))
        assert k < 50 or abs(state[7] - 1) < 0.3
    assert not states.update(9.0, np.array([5.0, 0, 1, *LEVEL]))[7:].any()
