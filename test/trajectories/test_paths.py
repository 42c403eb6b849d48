import numpy as np
import pytest
from numpy.testing import assert_allclose

from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.trajectories.fence import Fence
from neural_ctrl_ros.trajectories.paths import load_path, plan
from neural_ctrl_ros.trajectories.playback import RAMP, Phase, Playback
from neural_ctrl_ros.trajectories.routes import GoTo, Lawnmower, Square, Waypoints
from neural_ctrl_ros.trajectories.shapes import Circle, FigureEight, Helix, Hold
from neural_ctrl_ros.vehicles.vehicle import MotionLimits

LIMITS = MotionLimits(speed=0.65, acceleration=0.8, yaw_rate=1.2, yaw_acceleration=1.5)
START = np.array([0.0, 0, -5, 0])
POINTS = [{"x": 1, "y": 0, "z": -5}, {"x": 1, "y": 0, "z": -5}, {"x": 1, "y": 2, "z": -6, "yaw": 1}]
# The shape, its full extents, its top speed and where it ends.
SHAPES = [
    (Hold(), (0, 0, 0), 0, (0, 0, -5)),
    (GoTo(x=3, y=-4, z=-5, speed=0.25), (3, 4, 0), 0.25, (3, -4, -5)),
    (Waypoints(points=POINTS), (1, 2, 1), 0.2, (1, 2, -6)),
    (Circle(radius=1.5, speed=0.3, clockwise=True), (3, 3, 0), 0.3, (0, 0, -5)),
    (Helix(radius=2, speed=0.3, climb=-1, laps=3), (4, 4, 3), 0.3, (0, 0, -8)),
    (FigureEight(speed=0.6, height=0.5, laps=2), (2, 1, 0.5), 0.6, (0, 0, -5)),
    (Square(side=2, heading="path"), (2, 2, 0), 0.2, (0, 0, -5)),
    (Lawnmower(length=4, spacing=0.5, lanes=3), (4, 1, 0), 0.2, (4, 1, -5)),
]
H = 0.002


def sampled(path):
    return path.at(np.arange(-H, path.duration + 2 * H, H))


@pytest.mark.parametrize(("shape", "extents", "speed", "end"), SHAPES)
def test_a_shape_has_its_size_and_speed_and_consistent_derivatives(shape, extents, speed, end):
    at = sampled(plan(shape, START, LIMITS, Fence()))
    assert_allclose(np.ptp(at[:, 0, :3], axis=0), extents, atol=1e-3)
    assert_allclose(np.linalg.norm(at[:, 1, :3], axis=1).max(), speed, atol=1e-3)
    assert_allclose(at[[0, -1], 0, :3], [START[:3], end], atol=1e-6)
    assert_allclose(np.gradient(at[:, 0], H, axis=0), at[:, 1], atol=1e-5)
    assert_allclose(np.gradient(at[:, 1], H, axis=0), at[:, 2], atol=2e-3)


def test_a_circle_is_round_between_its_knots_with_the_nose_along_it():
    at = sampled(plan(Circle(radius=1, speed=0.3), START, LIMITS, Fence()))[500:-500]
    assert_allclose(np.hypot(at[:, 0, 0], at[:, 0, 1] - 1), 1, atol=1e-6)
    assert_allclose(np.unwrap(np.arctan2(at[:, 1, 1], at[:, 1, 0])), at[:, 0, 3], atol=1e-4)


def test_a_relative_path_is_laid_out_ahead_of_the_vehicle():
    shape = GoTo(x=2, y=1, z=0, relative=True)
    path = plan(shape, np.array([10, 20, -3, np.pi / 2]), LIMITS, Fence())
    assert_allclose(path.poses[-1], (9, 22, -3, np.pi / 2))


def test_timed_waypoints_are_met_after_a_lead_in():
    points = [{"x": x, "y": 0, "z": -5, "time": time} for x, time in ((1, 0), (2, 10), (4, 25))]
    path = plan(Waypoints(points=points), START, LIMITS, Fence())
    assert_allclose(path.at([0, *(path.duration - np.array([25, 15, 0]))])[:, 0, 0], (0, 1, 2, 4))


@pytest.mark.parametrize(
    ("shape", "fence", "message"),
    [
        (Circle(speed=0.9), Fence(), "limits.speed is 0.65"),
        (Circle(radius=0.1, speed=0.2), Fence(), "limits.yaw_rate"),
        (Circle(), Fence(y_max=1.9), "leaves the fence"),
        (Helix(laps=3), Fence(max_depth=6), "z is -6.0"),
        (Circle(laps=10_000), Fence(), "the limit is 9800 s"),
        (GoTo(x=1e7, y=0, z=0), Fence(), "the limit is 9800 s"),
    ],
)
def test_a_path_is_checked_whole(shape, fence, message):
    with pytest.raises(InputError, match=message):
        plan(shape, START, LIMITS, fence)


def test_a_misspelt_path_file_is_explained(tmp_path):
    (tmp_path / "mine.yaml").write_text("shape: circle\nradus: 2\n")
    with pytest.raises(InputError, match=r"mine\.yaml.*did you mean 'radius'"):
        load_path(tmp_path / "mine.yaml")


@pytest.mark.parametrize("pause_at", [0.0, 2.0, 12.3])
@pytest.mark.parametrize("wait", [0.5, 20])
def test_pausing_and_resuming_are_continuous_and_stay_on_the_path(pause_at, wait):
    path, playback = plan(Circle(speed=0.3), START, LIMITS, Fence()), Playback()
    playback.start(path, 100)
    paused, slowing = playback.pause(100 + pause_at)
    assert playback.phase(paused + 100) is Phase.PAUSED
    resumed, rest = playback.resume(paused + wait)
    assert resumed == paused + max(wait, RAMP)
    assert_allclose(slowing.at(0), path.at(pause_at), atol=1e-9)
    assert_allclose(slowing.at(RAMP - 1e-9), rest.at(0), atol=1e-6)
    assert_allclose(rest.poses[-1], path.poses[-1])
    for at in map(sampled, (slowing, rest)):
        assert_allclose(np.hypot(at[:, 0, 0], at[:, 0, 1] - 1), 1, atol=1e-5)
        assert np.abs(np.diff(at[2:, 2], axis=0)).max() < 0.01
    assert playback.phase(resumed + rest.duration - 0.01) is Phase.RUNNING
    assert playback.phase(resumed + rest.duration + 0.01) is Phase.IDLE


def test_only_a_running_path_can_be_paused():
    playback = Playback()
    playback.start(plan(Circle(), START, LIMITS, Fence()), 0)
    with pytest.raises(InputError, match="running, not paused"):
        playback.resume(1)
    playback.abort()
    with pytest.raises(InputError, match="idle, not running"):
        playback.pause(1)
