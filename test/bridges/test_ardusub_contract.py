"""One contract, for the stand-in and for ArduSub itself. With `-s` it prints what it measures."""

import math
import random
import socket
from contextlib import closing

import numpy as np
import pytest
from ardusub_rig import AUTOPILOTS, Dive

from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.maths.rotations import wrap, yaw_of
from neural_ctrl_ros.trajectories.trajectory import Trajectory
from neural_ctrl_ros.vehicles.motion import load_motion

pytestmark = pytest.mark.slow
DISARM_BUTTON, LIGHTS_BUTTON, TILT_BUTTON, GRIPPER_BUTTON = 1 << 4, 1 << 14, 1 << 10, 1 << 15
ALT_HOLD = 2


@pytest.fixture(scope="module", params=AUTOPILOTS)
def dived(request):
    gripper = {"BTN15_FUNCTION": 77, "SERVO9_FUNCTION": 0}
    with closing(Dive(request.param, parameters=gripper)) as dive:
        yield dive


@pytest.fixture
def dive(dived):
    dived.navigation_lives = True
    dived.renew()
    return dived


def test_the_state_is_in_our_frames(dive):
    dive.engage()
    dive.loop.go_to((*dive.loop.pose[:3], math.pi / 2))
    dive.run(6)
    dive.loop.go_to(dive.loop.pose + np.array([0, 1.5, 0, 0]))
    dive.run(3)
    state = np.array(dive.bridge.state.values)
    assert abs(wrap(yaw_of(load_motion(state).attitude) - math.pi / 2)) < 0.2
    assert state[7] > 0.15
    assert state[[0, 1, 2, 7, 8, 9]] == pytest.approx(dive.truth[[0, 1, 2, 7, 8, 9]], abs=0.12)
    assert 0 <= dive.rehearsal.time - dive.bridge.state.stamp < 0.05


def test_nothing_is_sent_until_engaged_and_the_pilot_is_told(dive):
    dive.pilot.sticks["forward"] = 400
    dive.run(0.5)
    assert dive.applied.command[0] > 5 and abs(dive.applied.command[1]) < 0.5
    assert "stick" in dive.finish(dive.bridge.engage(True)).message
    dive.pilot.sticks["forward"] = 0
    dive.run(1.2)
    dive.engage()
    assert dive.pilot.texts[-1] == "NC engaged"


@pytest.mark.parametrize("vehicle", ["bluerov2", "bluerov2_heavy"])
@pytest.mark.parametrize("sitl", AUTOPILOTS)
def test_a_commanded_wrench_arrives(sitl, vehicle):
    with closing(Dive(sitl, vehicle, {"BATT_MONITOR": 0})) as dive:
        dive.pilot.has_joystick = False
        dive.engage()
        dive.controller_lives, errors = False, []
        dive.run(0.04)
        thrusters, driven = dive.bridge.thrusters, dive.loop.vehicle.allocation().driven
        for size in np.random.default_rng(1).uniform(-1, 1, (40, 6)) * (30, 30, 30, 2, 2, 4):
            for wrench in (size * driven, -size * driven):
                dive.bridge.command(dive.bridge.state.stamp, [*wrench, 0, 0, 0, 0])
                dive.run(0.06)
                battery = dive.bridge.details()["voltage"]
                forces = thrusters.forces_of_pwm(
                    dive.rehearsal.plant.pulses, thrusters.curve(battery)
                )
                errors.append((thrusters.wrench(forces) - wrench) * driven)
        assert dive.bridge.engaged, dive.bridge.fault
        force, torque = np.sqrt(np.square(errors).reshape(-1, 2, 3).sum(axis=2).mean(axis=0))
        print(f"wrench error {force:.2f} N, {torque:.3f} N m RMS")
        assert force < 0.3 and torque < 0.08


def test_controller_killed(dive):
    dive.push()
    dive.controller_lives = False
    dive.time_to_neutral(0.2)
    assert dive.bridge.fault == "no commands"
    dive.controller_lives = True
    assert not dive.run(1, lambda: dive.bridge.engaged or not dive.is_neutral())


@pytest.mark.parametrize("value, cause", [(math.nan, "not finite"), (900.0, "limits")])
def test_bad_commands(dive, value, cause):
    dive.push()
    dive.controller_lives, advance = False, dive.advance

    def advance_and_command():
        dive.bridge.command(dive.rehearsal.time, [value, *[0.0] * 10])
        advance()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dive, "advance", advance_and_command)
        dive.time_to_neutral(0.2)
    assert cause in dive.bridge.fault


def test_a_bridge_that_was_held_up_does_not_carry_on(dive):
    dive.push()
    dive.bridge_lives = False
    dive.run(0.7)
    dive.bridge_lives = True
    dive.bridge.command(dive.rehearsal.time, [20.0, *[0.0] * 10])  # the executor may wake first
    assert not dive.run(0.5, lambda: not dive.is_neutral())
    assert dive.bridge.fault == "the bridge was held up"


def test_a_bridge_that_is_ending_sends_neutral_and_leaves_the_other_channels(dive, monkeypatch):
    dive.push()
    sent, parser, send = [], mavlink.MAVLink(None), dive.bridge.port.send
    monkeypatch.setattr(dive.bridge.port, "send", lambda data: sent.append(data) or send(data))
    dive.bridge.end()
    assert dive.run(0.2, dive.bridge.is_settled)
    overrides = [m for m in parser.parse_buffer(b"".join(sent)) if hasattr(m, "chan1_raw")]
    channels = {tuple(getattr(m, f"chan{n}_raw") for n in range(1, 19)) for m in overrides}
    assert channels == {(1500,) * 6 + (65535,) * 12} and dive.is_neutral()


def test_a_dvl_driver_that_repeats_its_last_sample_has_no_lock(dive):
    dive.engage()
    dive.navigation_lives, last = False, dive.rehearsal.plant.measured.tolist()
    stamp = dive.rehearsal.time
    assert dive.run(1.4, lambda: dive.bridge.navigate(stamp, last) or dive.loop.position_lost)
    assert "repeats a stamp" in dive.bridge.outside.problem


def test_bridge_killed_with_a_joystick(dive):
    dive.push()
    dive.bridge_lives = False
    dive.time_to_neutral(0.1)
    assert dive.pilot.armed


@pytest.mark.parametrize("restored", [False, True])
def test_bridge_killed_or_link_cut_without_a_joystick(dive, restored):
    dive.push()
    dive.pilot.has_joystick = False
    dive.run(0.1)
    with pytest.MonkeyPatch.context() as patch:
        dive.bridge_lives, port = restored, dive.bridge.port
        receive = port.receive
        patch.setattr(port, "send", lambda data: None)
        patch.setattr(port, "receive", lambda: [data for data in receive() if not data])
        dive.time_to_neutral(0.9)
    dive.run(1.5)
    assert not dive.pilot.armed and dive.is_neutral()
    if restored:
        assert dive.bridge.fault == "the link is lost" and "link" not in dive.failed()


def test_the_pilot_takes_over_with_a_stick(dive):
    dive.push()
    dive.pilot.sticks["turn"], began = 500, dive.rehearsal.time
    assert dive.run(0.1, lambda: not dive.bridge.engaged)
    print(f"disengaged after {dive.rehearsal.time - began:.2f} s")
    dive.run(0.2)
    turning = (1600, 1400, 1400, 1600, 1500, 1500)
    assert not dive.run(
        0.5, lambda: np.abs(np.subtract(dive.rehearsal.plant.pulses, turning)).max() > 1
    )
    assert "stick" in dive.pilot.texts[-1]


def test_a_joystick_that_the_bridge_cannot_see_is_noticed(dive):
    dive.push()
    hear = dive.bridge.hear
    dive.bridge.hear = lambda m, ours: m.get_type() == "MANUAL_CONTROL" or hear(m, ours)
    dive.pilot.sticks["turn"], began = 300, dive.rehearsal.time
    assert dive.run(3, lambda: not dive.bridge.engaged)
    print(f"disengaged after {dive.rehearsal.time - began:.2f} s")
    assert dive.bridge.fault == "something else drives the motors"


def test_the_pilots_buttons_work_while_engaged(dive):
    dive.push()
    pilot = dive.pilot
    pilot.command(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, mavlink.MAVLINK_MSG_ID_RC_CHANNELS, 5e4)
    pilot.command(
        mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, mavlink.MAVLINK_MSG_ID_SERVO_OUTPUT_RAW, 5e4
    )
    assert dive.run(3, lambda: {"RC_CHANNELS", "SERVO_OUTPUT_RAW"} <= pilot.latest.keys())
    lights, pilot.buttons = pilot.latest["RC_CHANNELS"].chan9_raw, LIGHTS_BUTTON
    dive.run(0.3)
    assert pilot.latest["RC_CHANNELS"].chan9_raw > lights
    pilot.buttons = TILT_BUTTON | GRIPPER_BUTTON
    dive.run(0.3)
    assert pilot.latest["RC_CHANNELS"].chan8_raw == 1900
    assert pilot.latest["SERVO_OUTPUT_RAW"].servo9_raw == 1900
    assert dive.bridge.engaged and dive.bridge.details()["foreign_outputs"] < 0.2
    pilot.buttons = DISARM_BUTTON
    dive.time_to_neutral(0.1)
    assert dive.bridge.fault == "the vehicle is disarmed"


def test_a_change_of_mode(dive):
    dive.push()
    dive.pilot.command(mavlink.MAV_CMD_DO_SET_MODE, 1, ALT_HOLD)
    began = dive.rehearsal.time
    assert dive.run(0.15, lambda: dive.bridge.fault == "the mode is not MANUAL")
    print(f"disengaged after {dive.rehearsal.time - began:.2f} s")
    dive.renew()
    dive.push()  # through the filter on heave that ALT_HOLD has left on
    assert not dive.run(2, lambda: not dive.bridge.engaged)
    dive.pilot.buttons = DISARM_BUTTON  # which turns it off
    dive.run(0.2)


def test_a_cut_tether_is_not_hidden_from_ardusub(dive):
    dive.push()
    dive.pilot.connected, began = False, dive.rehearsal.time
    assert dive.run(2.6, lambda: dive.bridge.fault == "no ground station is heard")
    print(f"disengaged after {dive.rehearsal.time - began:.2f} s")
    assert dive.run(1.5, lambda: not dive.bridge.autopilot.armed)


def test_without_the_dvl_depth_and_heading_are_kept(dive):
    dive.engage()
    dive.run(3)
    start = dive.loop.pose.copy()
    dive.loop.follow(Trajectory.from_points([0.0, 30.0], [start, start + np.array([3, 0, 0, 0])]))
    dive.navigation_lives, began = False, dive.rehearsal.time
    assert dive.run(1.4, lambda: dive.loop.position_lost)
    print(f"x and y dropped after {dive.rehearsal.time - began:.2f} s")
    depth = dive.truth[2]
    dive.run(10)
    assert dive.bridge.engaged and not dive.loop.mode
    assert abs(dive.truth[2] - depth) < 0.1 and abs(wrap(dive.loop.pose[3] - start[3])) < 0.1
    assert np.abs(dive.loop.command[:2]).max() < 1
    dive.navigation_lives = True
    assert dive.run(20, lambda: not dive.loop.position_lost)
    here = dive.truth[:3].copy()
    dive.run(8)
    assert dive.bridge.engaged and np.linalg.norm(dive.truth[:3] - here) < 0.4


def test_a_reset_of_the_estimate_causes_no_lunge(dive):
    dive.engage()
    dive.run(4)
    here, navigation = dive.truth[:3].copy(), dive.rehearsal.navigation
    with pytest.MonkeyPatch.context() as patch:
        for jump in (3.0, 0.0):
            patch.setattr(
                dive.rehearsal,
                "navigation",
                lambda jump=jump: (seen := navigation()) and (seen[0] + jump, *seen[1:]),
            )
            assert dive.run(20, lambda j=jump: abs(dive.loop.pose[0] - dive.truth[0] - j) < 0.3)
            dive.run(3)
    print(f"moved {np.linalg.norm(dive.truth[:3] - here):.2f} m")
    assert dive.bridge.engaged and np.linalg.norm(dive.truth[:3] - here) < 0.3


def test_leaving_the_outer_fence_disengages(dive):
    dive.renew(reach=0.4)
    dive.engage()
    dive.loop.go_to(dive.loop.pose + np.array([-2, 0, 0, 0]))
    assert dive.run(5, lambda: "0.4 m" in dive.bridge.fault)


def test_rates_that_a_ground_station_turns_down_come_back(dive):
    dive.bridge.autopilot.sender.request_data_stream_send(1, 1, mavlink.MAV_DATA_STREAM_ALL, 2, 1)
    rates = dive.bridge.autopilot.streams.rates
    assert dive.run(2.5, lambda: rates["SERVO_OUTPUT_RAW"] < 35)
    assert dive.run(3, lambda: rates["SERVO_OUTPUT_RAW"] > 45)


def test_garbage_and_strangers_neither_disturb_nor_feed_the_watchdog(dive):
    dive.push()
    rng, port = random.Random(3), dive.bridge.port
    frames = [bytes(message.get_msgbuf()) for message in dive.bridge.autopilot.latest.values()]
    for source in ((2, 1), (1, 100), (1, 194)):
        heartbeat = mavlink.MAVLink_heartbeat_message(12, 3, 81, ALT_HOLD, 4, 3)
        frames.append(heartbeat.pack(mavlink.MAVLink(None, *source)) + b"\0")
    with socket.socket(type=socket.SOCK_DGRAM) as stranger:

        def pester():
            for data in (rng.randbytes(rng.randrange(300)), rng.choice(frames)[:-1]):
                stranger.sendto(data, ("127.0.0.1", port.address.number))
            return not dive.bridge.engaged

        assert not dive.run(1.5, pester)
        for _ in range(150):  # only the stranger speaks, and only the bridge's clock moves
            dive.rehearsal.time += 0.005
            pester()
            dive.bridge.poll()
        assert dive.bridge.fault == "the link is lost"
        stranger.setblocking(False)
        with pytest.raises(BlockingIOError):
            stranger.recv(1)


def test_unsafe_parameters_forbid_engaging_and_are_not_written(dive):
    for name, wrong, right in (("FS_PILOT_TIMEOUT", 3, 0.5), ("MOT_FV_CPLNG_K", 1, 0)):
        dive.pilot.set_parameter(name, wrong)
        assert dive.run(10, lambda name=name: name in dive.failed())
        assert (
            f"{name}: is {wrong}: set it to {right}"
            in dive.finish(dive.bridge.engage(True)).message
        )
        dive.pilot.set_parameter(name, right)
        assert dive.run(10, lambda: not dive.failed())


@pytest.mark.parametrize("sitl", AUTOPILOTS)
def test_without_a_dvl_the_axes_are_tested_on_request_and_a_leak_ends_it(sitl):
    with closing(Dive(sitl, tries_axes=False, dvl=False)) as dive:
        assert "yaw not confirmed" in dive.finish(dive.bridge.engage(True)).message
        job = dive.finish(dive.bridge.start(dive.bridge.requests()["test_axes"]()))
        assert job.ok, job.message
        dive.push()
        dive.run(8)
        assert dive.loop.position_lost and abs(dive.loop.memory.now.error[2]) < 0.05
        dive.pilot.set_parameter("SIM_PIN_MASK", 1)
        dive.time_to_neutral(0.6)
        assert dive.bridge.fault == "leak" and "leak" in dive.failed()


@pytest.mark.parametrize("motors", [(1, 2, 3, 4), (5, 6), (2,)])
@pytest.mark.parametrize("sitl", AUTOPILOTS)
def test_reversed_motors_forbid_engaging(sitl, motors):
    with closing(Dive(sitl, tries_axes=False)) as dive:
        dive.rehearsal.plant.propulsion.gains[np.array(motors) - 1] *= -1
        assert not dive.finish(dive.bridge.start(dive.bridge.requests()["test_axes"]())).ok
        assert "axis signs" in dive.finish(dive.bridge.engage(True)).message
        print(dive.failed()["axis signs"])
