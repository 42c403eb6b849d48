"""What the bridge and PX4 do together. Each test runs on the stand-in, and on PX4_SITL if set.

With `-rP` the output has the time from each fault to the safe state, on the simulator's clock.
"""

import json
import math
import os
import random
import socket
import time
from contextlib import ExitStack
from functools import partial

import numpy as np
import pytest
from transforms3d.euler import quat2euler
from transforms3d.quaternions import rotate_vector

from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.bridges.px4.flight import open_flight
from neural_ctrl_ros.bridges.px4.modes import FlightMode, mode_name
from neural_ctrl_ros.bridges.rehearsal import STAND_IN, RehearsalSettings
from neural_ctrl_ros.safety.faults import Mode

HOLD, LAND, OFFBOARD = FlightMode.HOLD, FlightMode.LAND, FlightMode.OFFBOARD
FIRMWARE = pytest.param(
    os.getenv("PX4_SITL"),
    id="firmware",
    marks=pytest.mark.skipif(
        not os.getenv("PX4_SITL"), reason="set PX4_SITL to build/px4_sitl_default/bin/px4"
    ),
)


@pytest.fixture(scope="module", params=[STAND_IN, FIRMWARE])
def sitl(request):
    return request.param


def flight_on(sitl, bridge={}, **changes):
    settings = RehearsalSettings(
        vehicle="x500", sitl=sitl, scenario="quad_figure_eight", seed=2, changes=json.dumps(changes)
    )
    return open_flight(settings, bridge)


@pytest.fixture
def fresh(sitl):
    with ExitStack() as stack:
        yield lambda **changes: stack.enter_context(flight_on(sitl, **changes))


@pytest.fixture(scope="module")
def outdoors(sitl):
    with flight_on(sitl, positioning="gps") as flight:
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


def lean(flight):
    x, y, z, yaw = flight.loop.pose
    z += 1.7 - flight.rehearsal.truth[2]  # on GPS, PX4's zero may be a metre off the ground
    flight.loop.go_to([x - math.copysign(2, x), y, z, yaw])
    assert flight.run(2, lambda: target_tilt(flight) > 0.05)


def mode(flight):
    return flight.rehearsal.ground_station.latest["HEARTBEAT"].custom_mode


def target_tilt(flight):
    q = flight.rehearsal.ground_station.latest["ATTITUDE_TARGET"].q
    return math.acos(min(rotate_vector([0, 0, 1], q)[2], 1))


def watch(flight, seconds, until=bool, meanwhile=bool):
    """As a pilot's ground station sees it, whatever has become of the bridge. The time, or inf."""
    began = flight.rehearsal.time
    while flight.rehearsal.time - began < seconds:
        flight.rehearsal.ground_station.command(mavlink.MAV_CMD_REQUEST_MESSAGE, 0)
        meanwhile()
        if flight.run(0.018, until):
            return flight.rehearsal.time - began
    return math.inf


def expect_safe(flight, fault, safe_mode, within, meanwhile=bool, since=None):
    began = since or flight.rehearsal.time
    watch(flight, within, lambda: mode(flight) != OFFBOARD, meanwhile)
    taken = flight.rehearsal.time - began
    print(f"{fault}: {mode_name(mode(flight))} after {taken:.2f} s")
    assert mode(flight) == safe_mode
    assert taken < within


def expect_it_stays_off(flight, cause, meanwhile=bool):
    """With link, bridge and controller all back."""
    flight.bridge_lives = flight.controller_lives = flight.rehearsal.connected = True
    assert watch(flight, 0.8, lambda: mode(flight) == OFFBOARD, meanwhile) == math.inf
    assert not flight.bridge.engaged
    assert cause in flight.bridge.fault
    assert flight.rehearsal.truth[2] > 0.8


def spy(monkeypatch, flight):
    """Every message that reaches PX4."""
    heard, parser = [], mavlink.MAVLink(None)
    autopilot = flight.rehearsal.autopilot
    send = autopilot.send

    def listen(data):
        heard.extend(parser.parse_buffer(data))
        send(data)

    monkeypatch.setattr(autopilot, "send", listen)
    return heard


def lose_command(monkeypatch, flight, lost):
    send = flight.bridge.autopilot.send_command
    monkeypatch.setattr(
        flight.bridge.autopilot,
        "send_command",
        lambda command, *values, **more: command == lost or send(command, *values, **more),
    )


def failing(flight):
    return {row.check: row.detail for row in flight.bridge.checks() if not row.ok}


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


@pytest.mark.slow
def test_odometry_in_bursts_does_not_mislead_the_law(fresh, monkeypatch):
    flight = fresh()
    rehearsal, send, held, gains = flight.rehearsal, flight.rehearsal.port.send, [], []
    flight.hover()
    flight.insist("engage")
    flight.loop.follow(flight.path())
    flight.run(5)

    def in_bursts(data):
        held.append(data)
        while held and rehearsal.time % 0.4 > 0.1:
            send(held.pop(0))

    monkeypatch.setattr(rehearsal.port, "send", in_bursts)
    watch(flight, 3, meanwhile=lambda: gains.append(flight.loop.learned()["thrust gain/all"]))
    assert flight.bridge.engaged
    assert np.ptp(gains) < 0.05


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

    for name in ("poll", "command", "capture"):
        monkeypatch.setattr(bridge, name, partial(timed, getattr(bridge, name)))
    flying.run(2)
    setpoints = [m for m in heard if m.get_type() == "SET_ATTITUDE_TARGET"]
    print(f"the bridge takes {1e3 * sum(spent) / len(setpoints):.2f} ms of CPU for each sample")
    assert len(setpoints) == pytest.approx(200, abs=25)
    assert {m.type_mask for m in setpoints} == {3}


@pytest.mark.slow
def test_a_stick_takes_over(fresh):
    flight = fresh()
    station = flight.rehearsal.ground_station

    def stick(forward=0):
        station.sender.manual_control_send(1, forward, 0, 500, 0, 0)

    flight.hover()
    flight.insist("engage")
    watch(flight, 1, meanwhile=stick)
    assert flight.bridge.engaged
    expect_safe(flight, "pilot moves a stick", FlightMode.POSITION, 0.3, lambda: stick(600))
    expect_it_stays_off(flight, "PX4 is in Position", stick)


def test_it_only_listens_until_it_is_asked_and_names_each_unsafe_parameter(fresh, monkeypatch):
    stock = {"COM_OF_LOSS_T": 1.0, "COM_OBL_RC_ACT": 0, "COM_RC_OVERRIDE": 1, "MAV_FWDEXTSP": 0}
    flight = fresh(px4=stock | {"MC_ROLL_P": 4.0, "MIS_TAKEOFF_ALT": 2.5})
    heard = spy(monkeypatch, flight)
    flight.run(10, lambda: failing(flight).keys() == {*stock, "MC_ROLL_P"})
    assert {name: detail.split()[5].strip(":,") for name, detail in failing(flight).items()} == {
        "COM_OF_LOSS_T": "0.3",
        "COM_OBL_RC_ACT": "5",
        "COM_RC_OVERRIDE": "3",
        "MAV_FWDEXTSP": "1",
        "MC_ROLL_P": "6.7",
    }
    for request in ("engage", "takeoff"):
        assert "COM_OBL_RC_ACT: is 0" in flight.request(request).message
    assert "engage first" in flight.request("arm").message
    flight.run(0.1)
    assert not {m.get_type() for m in heard} & {"PARAM_SET", "SET_ATTITUDE_TARGET"}
    assert {m.command for m in heard if m.get_type() == "COMMAND_LONG"} == {511, 512}

    for name, value in zip(stock, (0.3, 5, 3, 1), strict=True):
        flight.rehearsal.ground_station.set_parameter(name, value)
    assert flight.run(5, lambda: failing(flight).keys() == {"MC_ROLL_P"})
    assert "MIS_TAKEOFF_ALT: is 2.5" in flight.request("takeoff").message
    assert flight.request("engage").ok
    assert not flight.bridge.autopilot.armed


def test_indoors_it_tracks_in_our_frames_learns_the_thrust_and_hands_back_to_land(fresh):
    flight = fresh(start=[0, 0, 1.5, math.pi / 2], px4={"MPC_THR_HOVER": 0.6})
    bridge, truth, plant = flight.bridge, flight.rehearsal.truth, flight.rehearsal.plant
    flight.hover()
    # The plant's rotors give 0.72 x² + 0.28 x of their thrust.
    hover = max(np.roots([0.72, 0.28, -plant.hover_share]))
    assert abs(hover - 0.6) > 0.1
    assert bridge.scale.hover == pytest.approx(hover, abs=0.025)
    weight = plant.vehicle.mass * 9.81
    assert flight.applied.command[2] == pytest.approx(weight, rel=0.1)  # PX4's own flying

    height = truth[2]
    flight.insist("engage")
    assert not flight.run(1, lambda: abs(truth[2] - height) > 0.05)
    flight.loop.go_to([0.0, 2.0, height, math.pi / 2])
    flight.run(2)
    state = np.array(bridge.state.values)
    assert quat2euler(state[3:7])[2] == pytest.approx(math.pi / 2, abs=0.05)
    assert state[:3] == pytest.approx(truth[:3], abs=0.05)
    assert state[7:10] == pytest.approx([0.7, 0, 0], abs=0.12)
    assert f"set it to {bridge.scale.hover:.2f}" in failing(flight)["MPC_THR_HOVER"]
    assert "autopilot: Takeoff detected" in [text.strip() for text in flight.notices]

    bridge.engage(False)
    expect_safe(flight, "disengaged indoors", LAND, 0.2)
    assert flight.request("land").message == "landed and disarmed"
    assert plant.parts.ground.hardest_landing < 1.2


@pytest.mark.slow
def test_indoors_px4_lands_without_the_bridge_and_the_poses_that_it_forwarded(fresh):
    flight = fresh()
    plant = flight.rehearsal.plant
    flight.hover()
    flight.insist("engage")
    lean(flight)
    flight.bridge_lives = False
    expect_safe(flight, "bridge killed indoors", LAND, 0.6)
    assert flight.run(10, lambda: plant.on_ground)
    assert plant.parts.ground.hardest_landing < 1.5


def test_losing_motion_capture_ends_in_a_landing(fresh):
    flight = fresh()
    flight.hover()
    flight.insist("engage")
    flight.run(0.5)
    flight.navigation_lives = False
    expect_safe(flight, "motion capture lost", LAND, 1.2)
    assert flight.bridge.fault == "PX4 has no position: motion capture has stopped"
    stamp = flight.bridge.state.stamp
    assert flight.run(10, lambda: flight.rehearsal.plant.on_ground)
    assert flight.rehearsal.plant.parts.ground.hardest_landing < 1.5
    assert flight.bridge.state.stamp == stamp
    assert flight.bridge.autopilot.age("ODOMETRY") < 0.1
    assert "estimator" in flight.request("engage").message


@pytest.mark.slow
def test_a_reset_of_the_estimate_makes_no_lunge(fresh):
    flight = fresh()
    bridge, truth = flight.bridge, flight.rehearsal.truth
    flight.hover()
    flight.insist("engage")
    flight.run(1)
    flight.navigation_lives, resets = False, bridge.estimate.resets
    place, began, farthest = truth[:2].copy(), flight.rehearsal.time, []

    def shifted():  # past the screening of poses, which would call this a loss
        x, *rest = flight.rehearsal.navigation()
        bridge.forward(flight.rehearsal.time, (x + 3, *rest))
        farthest.append(np.linalg.norm(truth[:2] - place))

    assert watch(flight, 8, lambda: bridge.estimate.resets > resets, shifted) < math.inf
    print(f"reset by 3 m: after {flight.rehearsal.time - began:.2f} s")
    watch(flight, 1.5, meanwhile=shifted)
    print(f"reset by 3 m: moved {max(farthest):.2f} m; {bridge.fault or 'still engaged'}")
    assert bridge.state.values[0] - truth[0] == pytest.approx(3, abs=0.1)
    assert max(farthest) < 0.4
    assert bridge.engaged


@pytest.mark.slow
def test_the_controller_takes_off_flies_through_a_reset_and_lands(fresh):
    flight = fresh(positioning="gps")
    bridge, loop, plant = flight.bridge, flight.loop, flight.rehearsal.plant
    loop.set_parameters({"flight.ground": 1.0})
    flight.run(10, lambda: failing(flight).keys() == {"ground"})
    assert "set its flight.ground to" in flight.request("engage").message
    loop.set_parameters({"flight.ground": bridge.state.values[2] - 0.1})
    flight.insist("engage")
    flight.insist("arm")
    flight.run(0.5)
    assert plant.on_ground
    resets, ground = bridge.estimate.resets, loop.pose.copy()
    loop.go_to(ground + np.array([0, 0, 2.5, 0]))
    flight.run(9)
    assert bridge.estimate.resets > resets
    assert (bridge.engaged, loop.mode) == (True, Mode.NORMAL)
    assert plant.truth[2] == pytest.approx(plant.vehicle.clearance + 2.5, abs=0.25)
    loop.go_to(ground - np.array([0, 0, 0.5, 0]))
    assert flight.run(15, lambda: not bridge.engaged)
    assert bridge.fault == "PX4 is disarmed"
    assert [e.kind for e in loop.events if e.kind in ("took_off", "landed")] == [
        "took_off",
        "landed",
    ]
    assert plant.parts.ground.hardest_landing < 1.0


@pytest.mark.slow
def test_on_the_ground_thrust_before_arming_and_a_reboot_each_disengage(fresh):
    flight = fresh()
    flight.insist("engage")
    flight.run(0.1)
    flight.loop.go_to(flight.loop.pose + np.array([0, 0, 1, 0]))
    assert flight.run(1, lambda: not flight.bridge.engaged)
    assert flight.bridge.fault == "thrust is asked for before arming"

    flight.insist("engage")
    flight.insist("arm")
    flight.rehearsal.reboot()
    flight.run(1)
    assert not flight.bridge.engaged
    assert not flight.bridge.autopilot.armed
    flight.insist("engage")
    assert flight.bridge.autopilot.restarts == 1
    assert flight.rehearsal.plant.on_ground


@pytest.mark.parametrize(("positioning", "refused"), [("motion_capture", True), ("gps", False)])
@pytest.mark.slow
def test_a_take_off_that_would_head_for_the_origin_is_refused(fresh, positioning, refused):
    flight = fresh(start=[1, -2, 1.5, 0], positioning=positioning)
    assert flight.run(10, lambda: failing(flight).keys() <= {"ground"})
    flight.run(3)
    if positioning == "gps":  # its origin is where it booted, so carry it off
        for _ in range(100):
            flight.rehearsal.truth[0] += 0.01
            flight.run(0.05)
        assert flight.bridge.state.values[0] > 0.3
    climb = flight.bridge.start(flight.bridge.requests()["takeoff"]())
    flight.run(3, lambda: flight.bridge.autopilot.armed)
    assert ("takes off towards its origin" in climb.message) == refused
    assert flight.bridge.autopilot.armed != refused


@pytest.mark.slow
def test_a_failed_take_off_restores_the_mode_and_land_interrupts_another(fresh, monkeypatch):
    flight = fresh()
    flight.insist("engage")  # it is ready once that succeeds
    flight.bridge.engage(False)
    flight.run(0.5)
    with monkeypatch.context() as patch:
        lose_command(patch, flight, mavlink.MAV_CMD_COMPONENT_ARM_DISARM)
        assert "does not answer the request to arm" in flight.request("takeoff").message
    flight.run(1)
    assert mode(flight) == OFFBOARD
    climb = flight.bridge.start(flight.bridge.requests()["takeoff"]())
    assert flight.run(10, lambda: flight.rehearsal.truth[2] > 0.4)
    assert flight.request("land").ok
    assert (climb.ok, climb.message) == (False, "landing was asked for")


@pytest.mark.slow
def test_px4_itself_flies_on_and_returns_to_offboard_when_a_stream_resumes(fresh):
    """The habits that the bridge guards against, so that the stand-in cannot lose them."""
    flight = fresh(positioning="gps")
    flight.hover()
    station, level = flight.rehearsal.ground_station, [0.5**0.5, 0, 0, 0.5**0.5]
    thrust = flight.bridge.scale.hover
    station.set_mode(OFFBOARD)
    assert watch(flight, 0.2, lambda: mode(flight) == OFFBOARD) == math.inf

    def stream():
        station.sender.set_attitude_target_send(0, 1, 1, 3, level, 0, 0, 0, thrust)

    watch(flight, 0.2, meanwhile=stream)
    station.set_mode(OFFBOARD)
    assert watch(flight, 0.2, lambda: mode(flight) == OFFBOARD, stream) < math.inf
    assert 0.25 < watch(flight, 1, lambda: mode(flight) == HOLD) < 0.6
    assert watch(flight, 1.5, lambda: mode(flight) == OFFBOARD, stream) < math.inf
