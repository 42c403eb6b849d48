"""Logs that others wrote. The expected counts and times were measured with other tools."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
from pymavlink import mavutil

from neural_ctrl_ros.logs.reading import LogOptions, read_log
from neural_ctrl_ros.signals.attitudes import to_world
from neural_ctrl_ros.signals.summary import summary
from neural_ctrl_ros.support.errors import InputError

DATA = Path(__file__).parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="needs the third-party logs")
READABLE = {  # options, states, seconds
    "px4/quad_offboard_flight.ulg": ({"vehicle": "x500"}, 416, 41.4),
    "px4/sample_px4_events.ulg": ({"vehicle": "x500"}, 313, 31.1),
    "px4/sample_log_small.ulg": ({}, 636, 6.5),
    "ardusub/small.tlog": ({"vehicle": "bluerov2_heavy"}, 792, 263.4),
    "ardusub/small.BIN": ({"vehicle": "bluerov2"}, 237, 23.6),
    "ros1/husky_outdoor.bag": ({}, 3952, 395.3),
    "ros1/turtlesim_cmd_pose.bag": ({"state": "/turtle1/pose"}, 1344, 21.5),
    "ros2/nav2_turtlebot.mcap": ({}, 2639, 96.7),
    "ros2/rosbag2_test": ({}, 1565, 62.6),
}


def read(name, **changes):
    return read_log(DATA / name, LogOptions(**READABLE[name][0] | changes))


def when(log, kind):
    return [event.time - log.time_zero for event in log.events if event.kind == kind]


def extra(log, title):
    return next(extra for extra in log.extras if extra.title == title)


def contents():
    return {f: hashlib.md5(f.read_bytes()).digest() for f in DATA.rglob("*") if f.is_file()}


@pytest.mark.slow
@pytest.mark.parametrize("name", READABLE)
def test_each_gives_a_report_and_stays_as_it_is(name, run, tmp_path):
    options, samples, seconds = READABLE[name]
    flags, before = [f"--{key}={value}" for key, value in options.items()], contents()
    status, output, _ = run("report", DATA / name, *flags, "--out", tmp_path, "--json", "--csv")
    figures = json.loads(output)
    assert (status, figures["samples"]) == (0, samples)
    assert figures["duration_s"] == pytest.approx(seconds, abs=0.1)
    assert len((tmp_path / "signals.csv").read_text().splitlines()) == samples + 1
    assert contents() == before


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("ros2/talker_mcap", "no state.*/topic .std_msgs/msg/String"),
        ("ros2/talker_sqlite3", "no state.*/topic .std_msgs/msg/String"),
        ("ros2/wbag_split_mcap", "no state.*/AAA.*/HHH"),
        ("ros1/turtlesim_cmd_pose.bag", "--state one of /turtle1/pose, /turtle2/pose"),
        ("SOURCES.md", "no known format"),
    ],
)
def test_the_others_are_refused_with_the_cause(name, cause):
    with pytest.raises(InputError, match=cause):
        read_log(DATA / name)


@pytest.mark.parametrize(
    "name",
    ["px4/quad_offboard_flight.ulg", "ros1/husky_outdoor.bag"],
)
def test_the_velocity_explains_the_change_of_position(name):
    states = read(name, end=38).odometry
    velocity = to_world(states.values[:, 3:7], states.values[:, 7:10])
    change = np.gradient(states.values[:, :3], states.times, axis=0)
    assert np.sum(velocity * change) > 0.85 * np.linalg.norm(velocity) * np.linalg.norm(change)


def test_the_telemetry_is_what_pymavlinks_own_reader_finds():
    file = mavutil.mavlogfile(str(DATA / "ardusub/small.tlog"))
    found = list(iter(lambda: file.recv_match(type="LOCAL_POSITION_NED"), None))
    file.close()
    states = read("ardusub/small.tlog").odometry.values
    ours = np.hstack([states[:, :3], to_world(states[:, 3:7], states[:, 7:10])])
    assert ours == pytest.approx(np.array([[m.y, m.x, -m.z, m.vy, m.vx, -m.vz] for m in found]))


def test_the_real_flight():
    log = read("px4/quad_offboard_flight.ulg")
    assert when(log, "take-off") == pytest.approx([1.8], abs=0.05)
    assert log.applied.times[0] - log.time_zero == pytest.approx(1.8, abs=0.05)
    hover = log.applied.between(log.time_zero + 6, log.time_zero + 38).values
    assert hover[:, 2].mean() == pytest.approx(9.81 * log.vehicle.mass, rel=0.02)
    assert (len(log.commands), len(log.reference)) == (830, 416)
    assert np.nanmax(log.reference.values[:, 2]) == pytest.approx(1.0)  # up, not down
    outputs = extra(log, "actuator output")
    assert len(outputs.names) == 4 and outputs.series.values.min() == 922
    assert len(read("px4/quad_offboard_flight.ulg", state="vehicle_attitude").odometry) == 830


def test_a_vehicle_without_a_position_sensor_has_no_x_and_y():
    for name in ("px4/sample_log_small.ulg", "ardusub/small.BIN"):
        states = read(name).odometry.values
        assert np.isnan(states).all(axis=0).nonzero()[0].tolist() == [0, 1, 7, 8]


def test_only_the_autopilots_heartbeat_says_that_it_is_armed():
    log = read("ardusub/small.tlog")
    assert summary(log)["commanded_s"] == pytest.approx(16, abs=0.5)
    sticks = extra(log, "pilot's sticks").series
    assert len(sticks) > 1400
    for stick, force in ((0, 0), (2, 2)):  # ahead and up, through five reversed motors
        pushed = log.commands.times[log.commands.values[:, force].argmax()]
        assert sticks.between(pushed - 0.3, pushed).values[:, stick].max() == 1000


def test_the_dataflash_log_is_armed_from_its_start_and_has_six_thrusters():
    log = read("ardusub/small.BIN")
    assert log.applied.times[-1] == pytest.approx(274.4, abs=0.05)
    assert np.isnan(log.applied.values[-1]).all() and not log.applied.values[:-1].any()
    with pytest.raises(InputError, match="6 thrusters"):
        read("ardusub/small.BIN", vehicle="bluerov2_heavy")


def test_gaps_clocks_and_quaternions_of_the_bags():
    assert summary(read("ros1/husky_outdoor.bag"))["longest_gap_s"] == pytest.approx(0.21, abs=0.01)
    log = read("ros2/nav2_turtlebot.mcap")
    assert summary(log)["longest_gap_s"] == pytest.approx(1.76, abs=0.01)
    assert np.diff(log.arrivals).mean() == pytest.approx(1.78e9, rel=0.01)
    assert "1565 quaternions" in read("ros2/rosbag2_test").warnings[0]
    assert len(extra(read("ros1/turtlesim_cmd_pose.bag"), "/turtle1/cmd_vel, linear").series) == 357
