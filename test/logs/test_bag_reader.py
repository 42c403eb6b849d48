import json
import math

import numpy as np
import pytest
from rosbags.typesys import Stores, get_typestore

from neural_ctrl_ros.logs import bag_writer
from neural_ctrl_ros.logs.bag_reader import read_bag
from neural_ctrl_ros.logs.bag_writer import BagWriter
from neural_ctrl_ros.logs.topics import TOPICS
from neural_ctrl_ros.models.update import Update
from neural_ctrl_ros.signals.log import Event
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

STORE = get_typestore(Stores.ROS2_JAZZY)
TYPES = {topic.name: topic.type for topic in TOPICS}
VEHICLE = load_vehicle("bluerov2")
CONFIGURED = Event(
    0.0, 0, "configured", "", {"controller": "pid", "vehicle": VEHICLE.model_dump(mode="json")}
)
TIMES = np.arange(1, 101) / 10


def geometry(name, *fields):
    return STORE.types[f"geometry_msgs/msg/{name}"](*fields)


def sample(topic, time, x):
    """The fields of a message whose first value is x, with a yaw of 0.5."""
    stamp = STORE.types["builtin_interfaces/msg/Time"](*divmod(round(time * 1e9), 10**9))
    header = STORE.types["std_msgs/msg/Header"](stamp, "map")
    turn = geometry("Quaternion", 0, 0, math.sin(0.25), math.cos(0.25))
    pose = geometry("Pose", geometry("Point", x, 2, 3), turn)
    pair = (geometry("Vector3", x, 5, 6), geometry("Vector3", 7, 8, 9))
    if topic == "reference":
        return header, pose
    if topic == "cmd_attitude_thrust":
        return header, turn, np.zeros(9), pair[0], np.zeros(9), pair[1], np.zeros(9)
    if topic.endswith("wrench"):
        return header, geometry("Wrench", *pair)
    twist = geometry("TwistWithCovariance", geometry("Twist", *pair), np.zeros(36))
    return header, "body", geometry("PoseWithCovariance", pose, np.zeros(36)), twist


def steps(times, x=1.0, topics=("odom", "cmd_wrench", "reference")):
    return [(topic, sample(topic, time, x)) for time in times for topic in topics]


def event(entry):
    return ("controller_events", (entry.to_json(),))


def record(folder, messages, namespaces=("/sim",)):
    bag = BagWriter(folder)
    for namespace in namespaces:
        for topic in {topic for topic, _ in messages}:
            bag.add_topic(f"{namespace}/{topic}", TYPES[topic])
        for place, (topic, fields) in enumerate(messages):
            data = STORE.serialize_cdr(STORE.types[TYPES[topic]](*fields), TYPES[topic])
            bag.write(f"{namespace}/{topic}", place, bytes(data))
            if place % 20 == 0:
                bag.flush()
    bag.close()
    return folder


@pytest.mark.parametrize("namespace", ["", "/fleet/rov", "/shadow"])
def test_each_topic_reaches_its_place_in_the_log(tmp_path, namespace, monkeypatch, caplog):
    monkeypatch.setattr(bag_writer, "FLUSHES_PER_FILE", 2)  # more than ten files
    fallback = Event(4.0, 40, "fallback", "too far")
    update = Update(5.0, 6.0, 7.0, status="no better", nominal_error=0.2, model_error=0.1)
    layout = STORE.types["std_msgs/msg/MultiArrayLayout"]([], 0)
    messages = [
        event(CONFIGURED),
        *steps(TIMES),
        *steps(TIMES, -1.0, ("ground_truth", "shadow/cmd_wrench")),
        event(fallback),
        ("model", (layout, np.frombuffer(update.to_bytes(), np.uint8))),
        ("law_state", (json.dumps({"time": 3.0, "values": {"bias/x": 0.5}}),)),
    ]
    log = read_bag(record(tmp_path, messages, [namespace]))
    assert (log.vehicle, log.controller, log.events) == (VEHICLE, "pid", [CONFIGURED, fallback])
    state = [1, 2, 3, math.cos(0.25), 0, 0, math.sin(0.25), 1, 5, 6, 7, 8, 9]
    assert log.odometry.values[0].tolist() == state
    assert log.commands.values[0].tolist() == [1, 5, 6, 7, 8, 9, 0, 0, 0, 0, 0]
    assert log.reference.values[0] == pytest.approx([1, 2, 3, 0.5])
    assert log.truth.values[0, 0] == log.shadow.values[0, 0] == -1
    for series in (log.odometry, log.commands, log.reference, log.truth, log.shadow):
        assert np.array_equal(series.times, TIMES)
    assert log.learned == [(3.0, {"bias/x": 0.5})]
    assert log.rounds == [update.summary()]
    assert not caplog.text


def test_a_quadrotor_is_commanded_by_attitude_and_thrust(tmp_path):
    quadrotor = load_vehicle("x500")
    data = {"controller": "pid", "vehicle": quadrotor.model_dump(mode="json")}
    messages = steps(TIMES, topics=("odom", "cmd_wrench", "cmd_attitude_thrust", "reference"))
    log = read_bag(record(tmp_path, [event(Event(0.0, 0, "configured", "", data)), *messages]))
    expected = [0, 0, 9 * quadrotor.mass, 0, 0, 0, math.cos(0.25), 0, 0, math.sin(0.25), 6]
    assert log.commands.values[0] == pytest.approx(expected)


def test_a_bag_cut_anywhere_gives_its_intact_part_and_stays_as_it_is(tmp_path, caplog):
    record(tmp_path, [event(CONFIGURED), *steps(TIMES)])
    (tmp_path / "metadata.yaml").unlink()
    (file,) = tmp_path.iterdir()
    whole, lengths = file.read_bytes(), []
    for size in range(0, len(whole), 397):
        file.write_bytes(whole[:size])
        try:
            log = read_bag(tmp_path)
        except InputError as error:
            assert not lengths and "cut short" in str(error)
            continue
        lengths.append(len(log.odometry))
        assert np.array_equal(log.odometry.times, TIMES[: lengths[-1]])
        assert list(tmp_path.iterdir()) == [file] and file.read_bytes() == whole[:size]
    assert lengths == sorted(lengths) and lengths[0] < 20 and lengths[-1] == 100
    assert "no metadata.yaml" in caplog.text and "cut short" in log.events[-1].message


def test_passes_of_the_clock_are_never_mixed(tmp_path, caplog):
    first, second = Event(2.0, 20, "hold", "first"), Event(6.0, 90, "stop", "second")
    messages = [event(CONFIGURED), *steps(TIMES[:40], 1.0), event(first), *steps(TIMES[:1], 2.0)]
    messages += [*steps([4.1], 1.0, ["cmd_wrench"]), *steps(TIMES[1:], 2.0), event(second)]
    record(tmp_path, messages)
    for number, x, own in ((None, 2.0, second), (1, 1.0, first)):
        log = read_bag(tmp_path, pass_number=number)
        for series in (log.odometry, log.commands, log.reference):
            assert set(series.values[:, 0]) == {x} and len(series) >= 40
        assert [e for e in log.events if e.kind != "recording"] == [CONFIGURED, own]
    assert "pass 2 of 2" in caplog.text
    with pytest.raises(InputError, match="1 to 2"):
        read_bag(tmp_path, pass_number=3)


def test_bad_samples_are_dropped_and_cost_no_good_ones(tmp_path, caplog):
    bad = {10: (1.0, 9.0), 20: (1.75, 9.0), 30: (3.05, math.nan), 50: (0.0, 9.0), 70: (1e9, 9.0)}
    messages = [event(CONFIGURED), ("law_state", ("not JSON",))]
    for index, time in enumerate(TIMES):
        messages += steps([bad[index][0]], bad[index][1]) if index in bad else []
        messages += steps([time])
    log = read_bag(record(tmp_path, messages))
    for series in (log.odometry, log.commands, log.reference):
        assert np.array_equal(series.times, TIMES) and set(series.values[:, 0]) == {1.0}
    assert "/sim/odom: left out 5" in caplog.text and "law_state: left out 1" in caplog.text


@pytest.mark.parametrize(
    ("messages", "named"),
    [
        (steps(TIMES), "controller_events"),
        ([event(Event(0.0, 0, "activated", "")), *steps(TIMES)], "'configured' event"),
        ([event(CONFIGURED), *steps(TIMES, topics=["odom"])], "/sim/cmd_wrench, /sim/reference"),
        ([event(CONFIGURED)], "/sim/odom"),
    ],
)
def test_too_little_is_refused_by_name(tmp_path, messages, named):
    with pytest.raises(InputError, match=named):
        read_bag(record(tmp_path, messages))


def test_what_is_not_a_bag_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("the first dive")
    for name, cause in (("", "no .mcap"), ("notes.txt", "not an MCAP"), ("x", "cannot be read")):
        with pytest.raises(InputError, match=cause):
            read_bag(tmp_path / name)


def test_one_of_several_vehicles_must_be_named(tmp_path):
    record(tmp_path, [event(CONFIGURED), *steps(TIMES)], ["/a", "/b"])
    with pytest.raises(InputError, match="/a, /b"):
        read_bag(tmp_path)
    assert len(read_bag(tmp_path, "b").odometry) == 100
