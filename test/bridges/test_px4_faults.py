"""Faults in one long flight. Each test runs on the stand-in, and on PX4_SITL if that is set.

With `-rP` the output has the time from each fault to the safe state, on the simulator's clock.
"""

import math
import random
import socket
import time
from collections import deque
from functools import partial

import pytest
from px4_rig import (
    AUTOPILOTS,
    HOLD,
    OFFBOARD,
    expect_it_stays_off,
    expect_safe,
    failing,
    flight_on,
    lean,
    lose_command,
    mode,
    spy,
    target_tilt,
    watch,
)

from neural_ctrl_ros.bridges.mavlink.link import mavlink


@pytest.fixture(scope="module", params=AUTOPILOTS)
def outdoors(request):
    with flight_on(request.param, positioning="gps") as flight:
        flight.hover()
        flight.loop.set_parameters({"flight.ground": flight.bridge.estimate.rest})
        yield flight


@pytest.fixture
def flying(outdoors):
    """One long flight on GPS, engaged anew for each test and leaning into a move."""
    flight = outdoors
    flight.bridge_lives = flight.controller_lives = flight.rehearsal.connected = True
    flight.insist("engage")
    flight.run(0.1)
    lean(flight)
    flight.notices.clear()
    yield flight
    flight.bridge.engage(False)


@pytest.mark.parametrize(
    ("fault", "index", "value", "cause"),
    [
        ("controller killed", None, None, "no commands"),
        ("NaN commands", 7, math.nan, "not finite"),
        ("oversized thrust", 2, 400.0, "thrust is 400 N"),
        ("negative thrust", 2, -1.0, "thrust is -1 N"),
        ("zero quaternion", slice(6, 10), [0.0] * 4, "unit length"),
        ("oversized tilt", slice(6, 10), [0.6, 0.8, 0.0, 0.0], "tilts by"),
    ],
    ids=["silence", "nan", "oversized", "negative", "zero_quaternion", "tilt"],
)
def test_a_stale_command_is_levelled_and_then_px4_holds(flying, fault, index, value, cause):
    command, began = flying.loop.command.tolist(), flying.rehearsal.time
    flying.controller_lives = False

    def send():
        if index is not None:
            command[index] = value
            flying.bridge.command(flying.bridge.state.stamp, command)

    levelled = watch(flying, 1, lambda: target_tilt(flying) < 0.002, send)
    print(f"{fault}: level after {levelled:.2f} s")
    assert levelled < 0.2
    expect_safe(flying, fault, HOLD, 0.7, send, began)
    expect_it_stays_off(flying, cause)
    assert "PX4 is in Hold" in flying.notices


def test_px4_holds_when_the_bridge_stops_and_a_bridge_that_wakes_sends_nothing(flying):
    flying.bridge_lives = False
    expect_safe(flying, "bridge killed", HOLD, 0.6)
    expect_it_stays_off(flying, "")
    assert flying.bridge.fault


@pytest.mark.parametrize("length", [0.3, 0.45, 1.5])
def test_a_link_that_is_cut_and_restored_does_not_bring_offboard_back(flying, length):
    restored = flying.rehearsal.time + length

    def cut():
        flying.rehearsal.connected = flying.rehearsal.time >= restored

    expect_safe(flying, f"link cut for {length} s", HOLD, 0.6, cut)
    watch(flying, restored - flying.rehearsal.time)
    expect_it_stays_off(flying, "link is lost")


def test_a_link_that_fails_only_towards_px4_counts_as_lost(flying, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(flying.bridge.port, "send", lambda data: None)
        expect_safe(flying, "link cut one way", HOLD, 0.6)
    expect_it_stays_off(flying, "link is lost")


def test_garbage_and_other_vehicles_feed_no_watchdog(flying):
    rng, other = random.Random(0), mavlink.MAVLink(None, 2, 1)
    own = mavlink.MAVLink(None, 1, 1).command_ack_encode(512, 0, 0, 0, 1, 191)
    packets = [
        other.heartbeat_encode(2, 12, 129, OFFBOARD, 4).pack(other),
        other.command_ack_encode(512, 0, 0, 0, 1, 191).pack(other),
        own.pack(mavlink.MAVLink(None, 1, 1))[:-3],
    ]
    with socket.socket(type=socket.SOCK_DGRAM) as stranger:

        def babble():
            for packet in (*packets, rng.randbytes(rng.randrange(1, 300))):
                stranger.sendto(packet, ("127.0.0.1", flying.bridge.port.address.number))

        watch(flying, 0.5, meanwhile=babble)
        assert flying.bridge.engaged
        flying.rehearsal.connected = False
        assert watch(flying, 1, lambda: not flying.bridge.engaged, babble) < 0.35
        watch(flying, 0.3)
    expect_it_stays_off(flying, "link is lost")


def test_no_thrust_in_the_air_hands_back_before_it_falls_far(flying):
    flying.controller_lives = False
    height, command = flying.rehearsal.truth[2], flying.loop.command.tolist()
    command[2], heights = 0.0, []

    def send():
        flying.bridge.command(flying.bridge.state.stamp, command)
        heights.append(flying.rehearsal.truth[2])

    expect_safe(flying, "zero thrust in the air", HOLD, 0.4, send)
    expect_it_stays_off(flying, "no thrust", send)
    print(f"zero thrust in the air: fell {height - min(heights):.2f} m")
    assert height - min(heights) < 0.7


def test_a_hand_back_that_px4_does_not_take_ends_in_its_failsafe(flying, monkeypatch):
    lose_command(monkeypatch, flying, mavlink.MAV_CMD_DO_SET_MODE)
    flying.bridge.engage(False)
    assert watch(flying, 0.2, lambda: target_tilt(flying) < 0.002) < 0.1
    assert watch(flying, 2, lambda: mode(flying) == HOLD) < math.inf
    flying.run(0.1)
    assert flying.notices[-1] == "PX4 is in Hold (failsafe)"


def test_leaving_the_fence_hands_back(flying, monkeypatch):
    monkeypatch.setattr(
        flying.bridge, "settings", flying.bridge.settings.model_copy(update={"reach": 0.3})
    )
    assert watch(flying, 4, lambda: mode(flying) == HOLD) < math.inf
    expect_it_stays_off(flying, "over 0.3 m")


def test_a_pilots_choice_of_mode_is_left_alone(flying, monkeypatch):
    heard = spy(monkeypatch, flying)
    flying.rehearsal.ground_station.set_mode(HOLD)
    expect_safe(flying, "pilot changes the mode", HOLD, 0.15)
    expect_it_stays_off(flying, "PX4 is in Hold")
    ours = [m for m in heard if m.get_srcSystem() == 1]
    assert not [m for m in ours if getattr(m, "command", 0) == mavlink.MAV_CMD_DO_SET_MODE]
    assert any("disengaged: PX4 is in Hold" in getattr(m, "text", "") for m in ours)


def test_odometry_comes_at_the_rate_asked_and_each_sample_is_answered(flying, monkeypatch):
    heard, bridge, spent = spy(monkeypatch, flying), flying.bridge, []

    def timed(call, *arguments):
        began = time.thread_time()
        call(*arguments)
        spent.append(time.thread_time() - began)

    for name in ("poll", "command", "navigate"):
        monkeypatch.setattr(bridge, name, partial(timed, getattr(bridge, name)))
    flying.run(2)
    setpoints = [m for m in heard if m.get_type() == "SET_ATTITUDE_TARGET"]
    print(f"the bridge takes {1e3 * sum(spent) / len(setpoints):.2f} ms of CPU for each sample")
    assert len(setpoints) == pytest.approx(200, abs=25)
    assert {m.type_mask for m in setpoints} == {3}


def test_a_controller_that_flies_blind_is_not_left_to_it(flying, monkeypatch):
    """Its level descent is a steady stream of valid commands."""
    with monkeypatch.context() as patch:
        patch.setattr(flying.loop, "step", lambda *sample: False)
        expect_safe(flying, "odometry does not reach the controller", HOLD, 0.7)
    expect_it_stays_off(flying, "does not answer the odometry")


@pytest.mark.parametrize("towards", ["px4", "bridge"])
def test_a_link_that_queues_is_a_fault(flying, monkeypatch, towards):
    port, queue = (flying.bridge if towards == "px4" else flying.rehearsal).port, deque()
    send, began, height = port.send, flying.rehearsal.time, flying.rehearsal.truth[2]

    def late(data):
        now = flying.rehearsal.time
        queue.append((now + min(0.5 * (now - began), 0.4), data))
        while queue and queue[0][0] <= now:
            send(queue.popleft()[1])

    with monkeypatch.context() as patch:
        patch.setattr(port, "send", late)
        expect_safe(flying, f"a growing delay towards the {towards}", HOLD, 1.5)
        assert watch(flying, 0.5, lambda: "late" in failing(flying).get("link", "")) < math.inf
    expect_it_stays_off(flying, "")
    print(f"a growing delay: {height - flying.rehearsal.truth[2]:.2f} m lower")
    assert "late" in flying.bridge.fault or "does not answer" in flying.bridge.fault


def test_an_estimator_at_rest_is_valid_and_one_that_coasts_is_not(outdoors, monkeypatch):
    """The flags of firmware later than 1.15, from its source."""
    status = outdoors.bridge.autopilot.latest["ESTIMATOR_STATUS"]
    for flags, problem in ((831 + 128, ""), (831 - 256 - 512, "PX4 has no position")):
        monkeypatch.setattr(status, "flags", flags)
        assert outdoors.bridge.estimate.problem == problem
