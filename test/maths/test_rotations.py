import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from transforms3d import euler, quaternions

from neural_ctrl_ros.maths import rotations
from neural_ctrl_ros.maths.vectors import Vec3

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)
angles = st.floats(-3.1, 3.1)
eulers = st.tuples(angles, st.floats(-1.5, 1.5), angles)
vectors = st.tuples(*[st.floats(-1.7, 1.7)] * 3)


def ours(q):
    return rotations.Quat(q[0], Vec3(*q[1:]))


@seeded
@given(eulers, vectors)
def test_rotating_agrees_with_transforms3d(rpy, vector):
    q, matrix = ours(euler.euler2quat(*rpy)), euler.euler2mat(*rpy)
    assert_allclose(rotations.rotate(q, Vec3(*vector)), matrix @ vector, atol=1e-12)
    assert_allclose(rotations.unrotate(q, Vec3(*vector)), matrix.T @ vector, atol=1e-12)


@seeded
@given(eulers, eulers)
def test_composing_agrees_with_transforms3d(first, second):
    a, b = euler.euler2quat(*first), euler.euler2quat(*second)
    q = rotations.compose(ours(a), ours(b))
    assert_allclose([q.w, *q.v], quaternions.qmult(a, b), atol=1e-12)


@seeded
@given(eulers, st.sampled_from([1, -1]))
def test_heading_and_tilt_ignore_the_quaternions_sign(rpy, sign):
    q = ours(sign * euler.euler2quat(*rpy))
    assert_allclose(rotations.yaw_of(q), rpy[2], atol=1e-9)
    assert_allclose(math.cos(rotations.tilt_of(q)), euler.euler2mat(*rpy)[2, 2], atol=1e-9)


@seeded
@given(vectors, st.sampled_from([1, -1]))
def test_rotation_vectors_go_there_and_back(turn, sign):
    q, angle = rotations.from_rotation_vector(Vec3(*turn)), np.linalg.norm(turn)
    if angle > 1e-6:
        assert_allclose([q.w, *q.v], quaternions.axangle2quat(turn, angle), atol=1e-12)
    back = rotations.to_rotation_vector(rotations.Quat(sign * q.w, q.v * sign))
    assert_allclose(back, turn, atol=1e-9)


@seeded
@given(st.floats(-1000, 1000))
def test_wrapping_keeps_the_direction(angle):
    wrapped = rotations.wrap(angle)
    assert abs(wrapped) <= math.pi + 1e-12
    assert_allclose(np.exp(1j * wrapped), np.exp(1j * angle), atol=1e-9)
