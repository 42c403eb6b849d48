"""Bags that the rosbags library writes, as other people's recorders would."""

import math
import shutil
import sqlite3
from dataclasses import replace

import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from neural_ctrl_ros.logs.reading import LogOptions, read_log
from neural_ctrl_ros.signals.log import Event
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

STORE = get_typestore(Stores.ROS2_JAZZY)
WALL = 1.8e9  # the recorder's clock at the stamp 0
TIMES = np.arange(1, 101) / 5
NORTH = (math.sqrt(0.5), 0, 0, math.sqrt(0.5))


def make(name, *fields):
    return STORE.types[name.replace("/", "/msg/")](*fields)


def header(time, frame="odom"):
    stamp = make("builtin_interfaces/Time", *divmod(round(time * 1e9), 10**9))
    return make("std_msgs/Header", stamp, frame)


def vector(*values):
    return make("geometry_msgs/Vector3", *values)


def pose(position, q=NORTH):
    turn = make("geometry_msgs/Quaternion", *q[1:], q[0])
    return make("geometry_msgs/Pose", make("geometry_msgs/Point", *position), turn)


def odometry(time, position=None, q=NORTH, velocity=(1, 0, 0), frame="odom"):
    """By default it heads north, and moves north at 1 m/s."""
    where = make(
        "geometry_msgs/PoseWithCovariance", pose(position or (0, time, -2), q), np.zeros(36)
    )
    twist = make("geometry_msgs/Twist", vector(*velocity), vector(0, 0, 0))
    twist = make("geometry_msgs/TwistWithCovariance", twist, np.zeros(36))
    return make("nav_msgs/Odometry", header(time, frame), "base_link", where, twist)


def stamped_pose(time, position):
    return make("geometry_msgs/PoseStamped", header(time), pose(position))


def wrench(time, force=3.0):
    body = make("geometry_msgs/Wrench", vector(force, 0, 0), vector(0, 0, 1))
    return body if time is None else make("geometry_msgs/WrenchStamped", header(time), body)


def over_time(topic, message, times=TIMES):
    return [(time, topic, message(time)) for time in times]


DIVE = [*over_time("/rov/pose_gt", odometry), *over_time("/rov/thrust", wrench)]


def write(path, messages=DIVE, storage="MCAP", compression=None):
    ros1 = path.suffix == ".bag"
    if ros1:
        bag = rosbag1.Writer(path)
        bag.chunk_threshold = 4000
        compression and bag.set_compression(bag.CompressionFormat[compression])
    else:
        bag = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
        if compression:
            bag.set_compression(
                rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD
            )
    store, connections = get_typestore(Stores.ROS1_NOETIC) if ros1 else STORE, {}
    with bag:
        for time, topic, message in sorted(messages, key=lambda entry: entry[0]):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = bag.add_connection(topic, kind, typestore=store)
            data = STORE.serialize_cdr(message, kind)
            data = STORE.cdr_to_ros1(data, kind) if ros1 else data
            bag.write(connections[topic], round((WALL + time) * 1e9), data)
    return path


def read(folder, messages, **options):
    if not (folder / "dive").exists():
        write(folder / "dive", messages)
    return read_log(folder / "dive", LogOptions(**options))


KINDS = [
    ("dive", "MCAP", None),
    ("dive", "MCAP", "STORAGE"),
    ("dive", "MCAP", "FILE"),
    ("dive", "SQLITE3", None),
    ("dive", "SQLITE3", "FILE"),
    ("dive", "SQLITE3", "MESSAGE"),
    *(("dive.bag", "", compression) for compression in (None, "BZ2", "LZ4")),
]


def storage_file(bag):
    return bag if bag.is_file() else next(bag.glob("dive*"))


@pytest.mark.parametrize(("name", "storage", "compression"), KINDS)
def test_every_kind_of_bag_gives_the_same_log(tmp_path, name, storage, compression):
    bag = write(tmp_path / name, DIVE, storage, compression)
    before = sorted(tmp_path.rglob("*"))
    for path in {bag, storage_file(bag)}:
        log = read_log(path)
        assert np.array_equal(log.odometry.times, TIMES) and not log.warnings
        assert log.odometry.values[4] == pytest.approx([0, 1, -2, *NORTH, 1, 0, 0, 0, 0, 0])
        assert log.applied.values[4].tolist() == [3, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0]
        assert (log.vehicle, log.controller, len(log.reference)) == (None, "", 0)
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(("name", "storage", "compression"), [KINDS[i] for i in (0, 3, 6, 8)])
def test_a_cut_bag_gives_its_start(tmp_path, name, storage, compression):
    file = storage_file(write(tmp_path / name, DIVE, storage, compression))
    whole = file.read_bytes()
    file.write_bytes(whole[: len(whole) * 3 // 4])
    log = read_log(file)
    assert 20 < len(log.odometry) < 100 and "cut short" in log.warnings[0]
    assert np.array_equal(log.odometry.times, TIMES[: len(log.odometry)])


def test_a_damaged_chunk_costs_only_its_own_messages(tmp_path):
    file = write(tmp_path / "dive.bag", DIVE, "", "BZ2")
    whole = bytearray(file.read_bytes())
    whole[whole.index(b"BZh9", len(whole) // 2) + 20] ^= 0xFF
    file.write_bytes(whole)
    log = read_log(file)
    assert 90 < len(log.odometry) < 100 and log.odometry.times[-1] == TIMES[-1]
    assert "damaged" in log.warnings[0]


def test_messages_that_a_dead_recorder_left_in_sqlites_side_file(tmp_path):
    file = storage_file(write(tmp_path / "dive", DIVE[:50], "SQLITE3"))
    database = sqlite3.connect(file)
    database.execute("PRAGMA journal_mode = WAL")
    with database:
        for time, _, message in DIVE[50:100]:
            data = bytes(STORE.serialize_cdr(message, message.__msgtype__))
            query = "INSERT INTO messages (topic_id, timestamp, data) VALUES (1, ?, ?)"
            database.execute(query, (round((WALL + time) * 1e9), data))
    left = shutil.copytree(file.parent, tmp_path / "left")
    database.close()
    before = {file: file.read_bytes() for file in left.iterdir()}
    assert len(read_log(left).odometry) == 100
    assert {file: file.read_bytes() for file in left.iterdir()} == before


def test_several_candidates_are_listed_and_one_is_taken_by_option(tmp_path):
    messages = [*DIVE, *over_time("/rov/ekf", odometry, TIMES[:50])]
    messages += over_time("/rov/tether", lambda time: wrench(time, 9.0))
    with pytest.raises(InputError, match="--state one of /rov/pose_gt, /rov/ekf"):
        read(tmp_path, messages)
    with pytest.raises(InputError, match=r"--commands one of .*/rov/tether.*, none"):
        read(tmp_path, messages, state="rov/ekf")
    with pytest.raises(InputError, match="did you mean '/rov/ekf'"):
        read(tmp_path, messages, state="/rov/efk")
    log = read(tmp_path, messages, state="rov/ekf", commands="/rov/tether")
    assert len(log.odometry) == 50 and log.commands.values[0, 0] == 9
    assert "/rov/pose_gt" in log.sources["state"]
    assert not read(tmp_path, messages, state="rov/ekf", commands="none").commands


@pytest.mark.parametrize("stamp", [lambda time: None, lambda time: WALL + time, lambda time: 0])
def test_commands_on_another_clock_or_on_none_join_the_states(tmp_path, stamp):
    late = TIMES + 100
    commands = over_time("/cmd", lambda time: wrench(stamp(time), time), late)
    log = read(tmp_path, [*over_time("/odom", odometry, late), *commands])
    assert log.commands.times == pytest.approx(late, abs=1e-5)
    assert log.commands.values[:, 0] == pytest.approx(late)


def test_a_pose_gives_velocities_but_not_across_a_gap(tmp_path):
    times = np.delete(TIMES, range(40, 60))
    jumping = over_time("/mocap", lambda t: stamped_pose(t, (0, t + 50 * (t > 10), 1)), times)
    log = read(tmp_path, [*jumping, (3.0, "/setpoint", stamped_pose(3.0, (1, 2, 3)))])
    assert log.odometry.values[:, 7:] == pytest.approx(np.tile([1, 0, 0, 0, 0, 0], (80, 1)))
    assert np.array_equal(log.reference.times, times[times >= 3])  # sent once, and held
    assert log.reference.values[-1] == pytest.approx([1, 2, 3, math.pi / 2])


def test_each_trajectory_replaces_the_rest_of_the_one_before(tmp_path):
    def trajectory(start, x):
        step = make("geometry_msgs/Transform", vector(x, 0, 0), pose((0, 0, 0)).orientation)
        points = [
            make(
                "trajectory_msgs/MultiDOFJointTrajectoryPoint",
                [step],
                [],
                [],
                make("builtin_interfaces/Duration", second, 0),
            )
            for second in range(6)
        ]
        message = make("trajectory_msgs/MultiDOFJointTrajectory", header(start), [], points)
        return start, "/rov/trajectory", message

    log = read(tmp_path, [*DIVE, trajectory(1, 7.0), trajectory(4, 8.0)])
    assert log.reference.times.tolist() == list(range(1, 10))
    assert log.reference.values[:, 0].tolist() == [7] * 3 + [8] * 6


def test_a_frame_named_ned_is_converted(tmp_path):
    messages = over_time("/odom", lambda t: odometry(t, (t, 0, 2), (1, 0, 0, 0), frame="world_ned"))
    log = read(tmp_path, messages)
    assert log.odometry.values[4] == pytest.approx([0, 1, -2, *NORTH, 1, 0, 0, 0, 0, 0])


def test_so_is_a_wrench_in_a_frame_named_frd(tmp_path):
    def downward(time):
        return make("geometry_msgs/WrenchStamped", header(time, "base_frd"), wrench(None))

    log = read(tmp_path, [*over_time("/odom", odometry), *over_time("/tau", downward)])
    assert log.commands.values[0, :6].tolist() == [3, 0, 0, 0, 0, -1]


def test_one_vehicle_never_gets_the_signals_of_another(tmp_path):
    messages = [*DIVE, *over_time("/auv/odom", odometry), *over_time("/buoy/pull", wrench)]
    assert read(tmp_path, messages, state="/auv/odom").sources["commands"] == "/buoy/pull"
    assert not read(tmp_path, messages, namespace="auv").commands
    with pytest.raises(InputError, match="has no state"):
        read(tmp_path, messages, namespace="buoy")


def test_a_twist_in_the_world_frame_is_pointed_out_and_converted_on_request(tmp_path):
    messages = over_time("/odom", lambda time: odometry(time, velocity=(0, 1, 0)))
    assert "--twist-frame world" in read(tmp_path, messages).warnings[0]
    log = read(tmp_path, messages, twist_frame="world")
    assert log.odometry.values[0, 7:10] == pytest.approx([1, 0, 0]) and not log.warnings


def test_a_clock_that_is_set_during_the_recording_begins_a_pass(tmp_path):
    log = read(tmp_path, over_time("/odom", lambda t: odometry(t + WALL * (t > 4), (0, t, 0))))
    assert len(log.odometry) == 80 and "pass 2 of 2" in log.warnings[0]


def test_a_window_keeps_the_time_axis_and_the_command_in_force(tmp_path):
    log = read(tmp_path, DIVE, start=5.1, end=8.0)
    assert log.odometry.times[[0, -1]].tolist() == [5.2, 8.0] and log.time_zero == 0
    assert (log.commands.times[0], log.applied.times[0]) == (5.2, 5.0)
    for window in ({"start": 30.0}, {"start": 8.0, "end": 5.0}, {"end": math.nan}):
        with pytest.raises(InputError, match=r"within its 20\.0 s"):
            read(tmp_path, DIVE, **window)


def test_our_commands_act_only_while_engaged_unless_a_bridge_says_what_did(tmp_path):
    vehicle = load_vehicle("bluerov2").model_dump(mode="json")
    start = Event(
        0, 0, "configured", "", {"controller": "pid", "vehicle": vehicle, "engaged": False}
    )
    events = [
        start,
        Event(4, 20, "engaged", ""),
        replace(start, time=12, kind="disengaged", data={}),
    ]
    messages = [
        (e.time, "/controller_events", make("std_msgs/String", e.to_json())) for e in events
    ]
    messages += [*over_time("/odom", odometry), *over_time("/external_odom", odometry)]
    messages += over_time("/cmd_wrench", wrench)
    applied = read(tmp_path, messages).applied
    assert applied.times[[0, -1]] == pytest.approx([4, 12], abs=1e-3)
    assert np.isnan(applied.values[:, 0]).nonzero()[0].tolist() == [len(applied) - 1]
    piloted = over_time(
        "/applied_wrench", lambda t: wrench(t, 5.0), np.delete(TIMES, range(40, 60))
    )
    log = read_log(write(tmp_path / "bridged", [*messages, *piloted]))
    assert log.commands.values[0, 0] == 3 and log.applied.values[0, 0] == 5
    assert log.applied.times[np.isnan(log.applied.values[:, 0])] == pytest.approx([9])  # it lapsed
