from itertools import pairwise

import numpy as np
from numpy.testing import assert_allclose

from neural_ctrl_ros.maths.filters import DelayedLag, advance, complement, push, settle


def test_the_delay_line_gives_the_exact_step_response_at_uneven_steps():
    line, mean, delay, lag = DelayedLag(), np.zeros(4), 0.107, 0.12
    settle(line, 0.0, np.zeros(4))
    times = np.append(0, np.cumsum(np.random.default_rng(0).uniform(0.001, 0.06, 40)))
    area = 0.0
    for before, time in pairwise(times):
        push(line, before + delay, np.array([1.0, -2, 0, 3]))
        advance(line, time, lag, mean)
        area += mean[0] * (time - before)
        since = max(time - delay, 0)
        risen = 1 - np.exp(-since / lag)
        assert_allclose(line.output, risen * np.array([1, -2, 0, 3]), atol=1e-12)
        assert_allclose(area, since - lag * risen, atol=1e-12)


def test_the_delay_line_survives_overflow_and_a_step_back():
    line, mean = DelayedLag(), np.zeros(4)
    for i in range(2000):
        push(line, i * 1e-3, np.full(4, float(i)))
    advance(line, 10.0, 0.01, mean)
    advance(line, 9.0, 0.01, mean)
    assert_allclose(mean, 1999)


def test_the_complementary_filter_follows_a_ramp_without_lag():
    estimate = 0.0
    for step in range(1, 100):
        estimate = complement(estimate, 0.3 * step * 0.02, 0.3, 2.0, 0.02)
    assert_allclose(estimate, 0.3 * 99 * 0.02)
