"""Whole flights from the ground. Each runs on the stand-in, and on PX4_SITL if that is set."""

import math
from contextlib import ExitStack

import numpy as np
import pytest
from px4_rig import (
    AUTOPILOTS,
    HOLD,
    LAND,
    OFFBOARD,
    expect_it_stays_off,
    expect_safe,
    failing,
    flight_on,
    lean,
    lose_command,
    mode,
    spy,
    watch,
)
from transforms3d.euler import quat2euler

from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.bridges.px4.modes import FlightMode
from neural_ctrl_ros.safety.faults import Mode


@pytest.fixture(params=AUTOPILOTS)
def fresh(request):
    with ExitStack() as stack:
        yield lambda **changes: stack.enter_context(flight_on(request.param, **changes))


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


@pytest.mark.slow
def test_air_mode_forbids_engaging_on_the_ground_alone(fresh):
    flight = fresh(px4={"MC_AIRMODE": 1})
    flight.run(10, lambda: failing(flight).keys() == {"MC_AIRMODE"})
    assert "MC_AIRMODE: is 1" in flight.request("engage").message
    flight.insist("takeoff")
    flight.insist("engage")


def armed_on_the_ground(fresh):
    flight = fresh()
    flight.insist("engage")
    flight.insist("arm")
    flight.run(0.2)
    return flight


def thrusts_in(heard):
    return [m.thrust for m in heard if m.get_type() == "SET_ATTITUDE_TARGET"]


def test_a_controller_that_takes_the_ground_for_the_air_gets_no_thrust(fresh, monkeypatch):
    flight = armed_on_the_ground(fresh)
    heard = spy(monkeypatch, flight)
    flight.loop.set_parameters({"flight.ground": -1.0})  # as a drift of the height would
    flight.loop.reset()
    flight.loop.memory.flight.grounded = False  # a new controller has not seen it stand
    assert flight.run(1, lambda: not flight.bridge.engaged)
    assert flight.loop.command[2] > 15 and "flight.ground" in flight.bridge.fault
    assert set(thrusts_in(heard)) == {0}


def test_a_controller_that_dies_while_spooling_up_leaves_it_on_the_ground(fresh, monkeypatch):
    flight = armed_on_the_ground(fresh)
    flight.loop.go_to(flight.loop.pose + np.array([0, 0, 1, 0]))
    assert flight.run(3, lambda: flight.loop.command[2] > 0.6 * flight.loop.vehicle.mass * 9.81)
    heard, flight.controller_lives = spy(monkeypatch, flight), False
    expect_safe(flight, "controller killed on the ground", LAND, 0.7)
    assert max(thrusts_in(heard)) < 1.01 * thrusts_in(heard)[0]
    assert flight.rehearsal.plant.on_ground


@pytest.mark.parametrize("engaged", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_bridge_that_is_ending_forwards_poses_until_it_has_landed(fresh, engaged):
    flight = fresh()
    flight.insist("takeoff")
    if engaged:
        flight.insist("engage")
    flight.controller_lives = False
    flight.bridge.end()
    assert flight.run(12, flight.bridge.is_settled)
    assert flight.rehearsal.plant.on_ground and not flight.bridge.estimate.problem
