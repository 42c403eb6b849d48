import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import BPoly

from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.trajectories.trajectory import MAX_POINTS, Trajectory


def on_all_axes(values):
    return np.outer(values, np.ones(4))


def test_interpolation_agrees_with_scipy_and_rests_beyond_the_ends():
    rng = np.random.default_rng(0)
    times, given = np.cumsum(rng.uniform(0.1, 2, 9)), rng.uniform(-1, 1, (3, 9, 4))
    trajectory, t = Trajectory.from_points(times, *given), rng.uniform(times[0], times[-1], 200)
    expected = BPoly.from_derivatives(times, given.swapaxes(0, 1))
    for order in range(3):
        assert_allclose(trajectory.at(t)[:, order], expected(t, order), atol=1e-8)
    beyond = trajectory.at([-5, 99])
    assert_allclose(beyond[:, 0], given[0, [0, -1]])
    assert not beyond[:, 1:].any()


@pytest.mark.parametrize("with_velocity", [False, True])
def test_missing_derivatives_of_a_sampled_curve_are_filled_in(with_velocity):
    times, t = np.arange(0, 10, 0.1), np.linspace(0.3, 9.6, 77)
    velocities = on_all_axes(np.cos(times)) if with_velocity else None
    at = Trajectory.from_points(times, on_all_axes(np.sin(times)), velocities).at(t)[:, :, 0]
    assert_allclose(at[:, :2], np.column_stack([np.sin(t), np.cos(t)]), atol=3e-3)
    assert_allclose(at[:, 2], -np.sin(t), atol=0.1)


@pytest.mark.parametrize("values", [(0, 1), (0, 1, 1, 0), (0, 0.05, 2, 2.05), (0, 0, 0, 3)])
def test_sparse_points_are_joined_from_rest_to_rest_without_overshoot(values):
    times = np.array([0, 4, 5, 12][: len(values)])
    trajectory = Trajectory.from_points(times, on_all_axes(values))
    x = trajectory.at(np.linspace(0, times[-1], 2000))[:, 0, 0]
    assert min(values) - 0.02 <= x.min() and x.max() <= max(values) + 0.02
    assert not trajectory.knots[[0, -1], 5:].any()


def test_yaw_goes_the_short_way_across_the_cut():
    trajectory = Trajectory.from_points([0, 1], [(0, 0, 0, 3.1), (0, 0, 0, -3.1)])
    assert_allclose(trajectory.at(0.5)[0, 0, 3], np.pi)


@pytest.mark.parametrize(
    ("times", "values", "message"),
    [
        ([], [], "1 to 50,000 points, not 0"),
        (range(MAX_POINTS + 1), range(MAX_POINTS + 1), "not 50,001"),
        ([0, 1, 1], [0, 1, 2], "point 3 is not later"),
        ([0, 2, 1], [0, 1, 2], "point 3 is not later"),
        ([0, 1], [0, np.nan], "point 2 has a value"),
        ([0, 1], [1e200, 0], "point 1 has a value"),
        ([0, 1], [0], "every point"),
    ],
)
def test_unusable_points_are_refused(times, values, message):
    with pytest.raises(InputError, match=message):
        Trajectory.from_points(times, on_all_axes(values))
