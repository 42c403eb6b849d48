import math

import numpy as np
import pytest

from neural_ctrl_ros.bridges.px4.thrust import ThrustScale, curved, uncurved
from neural_ctrl_ros.maths.rotations import from_rotation_vector, unrotate
from neural_ctrl_ros.maths.vectors import ZERO, Vec3
from neural_ctrl_ros.vehicles.motion import Motion

TILT = 0.4


def fly(scale, full, seconds, start=0.0, noise=0.02):
    """Tilted, with rotors whose thrust is 0.7 u² + 0.3 u of `full`, asking for about a hover."""
    rng, velocity = np.random.default_rng(0), ZERO
    attitude = from_rotation_vector(Vec3(0.0, TILT, 0.0))
    for time in start + np.arange(0, seconds, 0.01):
        u = scale.normalised(10.5 + 2 * math.sin(3 * time))
        thrust = full * (0.7 * u * u + 0.3 * u)
        velocity += Vec3(thrust * math.sin(TILT), 0.0, thrust * math.cos(TILT) - 9.81) * 0.01
        measured = unrotate(attitude, velocity + Vec3(*rng.normal(0, noise, 3)))
        scale.learn(time, Motion(ZERO, attitude, measured, ZERO), u)


def hover_of(full):
    return max(np.roots([0.7, 0.3, -9.81 / full]))


@pytest.mark.parametrize("curvature", [0.0, 0.3, 1.0])
def test_the_curve_and_its_inverse_agree(curvature):
    for signal in (0.0, 0.01, 0.5, 1.0):
        assert uncurved(curved(signal, curvature), curvature) == pytest.approx(signal)


def test_thrust_is_linear_once_px4_models_the_curve():
    scale = ThrustScale(0.4, 0.7, 0.7, 20)
    assert [scale.normalised(g * 9.81) for g in (0, 1, 2)] == pytest.approx([0, 0.4, 0.8])


@pytest.mark.parametrize("guess", [0.45, 0.7])
def test_a_wrong_hover_thrust_is_mended_in_seconds_and_follows_the_battery(guess):
    scale = ThrustScale(guess, 0.0, 0.7, 20)
    fly(scale, 25.0, 5)
    assert scale.hover == pytest.approx(hover_of(25.0), abs=0.015)
    scale.restart()
    fly(scale, 22.0, 60, start=5)
    assert scale.hover == pytest.approx(hover_of(22.0), abs=0.005)


def test_px4s_default_hover_thrust_is_mended_on_a_heavy_vehicle():
    scale = ThrustScale(0.5, 0.0, 0.7, 20)
    for time in np.arange(0, 10, 0.01):  # PX4's own controller hovers it
        scale.learn(time, Motion(ZERO, from_rotation_vector(ZERO), ZERO, ZERO), 0.8)
    assert scale.hover == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize("thrust", [0.12, 0.0, math.nan])
def test_standing_on_something_teaches_nothing(thrust):
    scale = ThrustScale(0.5, 0.0, 0.7, 20)
    for time in np.arange(0, 5, 0.01):
        scale.learn(time, Motion(ZERO, from_rotation_vector(ZERO), ZERO, ZERO), thrust)
    assert (scale.hover, scale.flown) == (pytest.approx(0.5), 0)
