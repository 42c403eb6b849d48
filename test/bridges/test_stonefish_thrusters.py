import math

import numpy as np
import pytest

from neural_ctrl_ros.bridges.stonefish.thrusters import ThrusterFeed
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

ALLOCATION = load_vehicle("bluerov2").allocation()
ZEROS, RISE, RISING = [0] * 6, (0, 0, 10, 0, 0, 0), pytest.approx([0, 0, 0, 0, -5, -5])


def rising_feed():
    feed = ThrusterFeed(ALLOCATION, 0.0, 0.6)
    feed.advance(100.0)
    feed.command(100.0, RISE, 7.0)
    assert feed.forces(7.0) == RISING
    return feed


def test_each_command_waits_for_the_delay_although_stamps_jitter():
    feed, heave = ThrusterFeed(ALLOCATION, 0.1, 0.6), []
    stamps = 100 + 0.02 * np.arange(20) + np.random.default_rng(0).uniform(0, 0.008, 20)
    for step, stamp in enumerate(stamps):
        feed.advance(stamp)
        heave.append(-sum(feed.forces(stamp)))
        feed.command(stamp, (0, 0, step + 1, 0, 0, 0), stamp)
    assert heave == pytest.approx([0] * 5 + list(range(1, 16)))


def test_a_stale_command_is_dropped_for_good():
    feed = rising_feed()
    assert feed.forces(7.5) == RISING
    assert feed.forces(7.7) == ZEROS
    assert feed.forces(7.5) == ZEROS


@pytest.mark.parametrize("value", [math.nan, math.inf, 1e300])
def test_a_command_that_is_not_a_number_stops_the_thrusters(value):
    feed = rising_feed()
    feed.command(100.0, (value, 0, 0, 0, 0, 0), 7.1)
    assert feed.forces(7.1) == ZEROS


def test_an_answer_to_old_odometry_feeds_no_watchdog():
    feed = rising_feed()
    feed.command(99.0, RISE, 7.5)
    assert feed.forces(7.7) == ZEROS


@pytest.mark.parametrize("stamp", [0.0, 500.0])
def test_a_stamp_of_zero_or_in_the_future_means_now(stamp):
    feed = rising_feed()
    feed.command(stamp, [0] * 6, 7.1)
    assert feed.forces(7.1) == ZEROS


def test_time_that_goes_back_drops_the_command():
    feed = rising_feed()
    feed.advance(1.0)
    assert feed.forces(7.1) == ZEROS


def test_saturation_keeps_the_direction():
    feed = rising_feed()
    feed.command(100.0, (1000, 0, 500, 0, 0, 0), 7.0)
    forces = feed.forces(7.0)
    surge, sway, heave = (ALLOCATION.matrix[:, :6] @ forces)[:3]
    assert (surge, sway) == pytest.approx((2 * heave, 0))
    assert min(forces) == pytest.approx(ALLOCATION.lowest)
