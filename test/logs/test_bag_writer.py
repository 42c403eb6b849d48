import signal
import subprocess
import sys

import pytest
import yaml
from mcap.reader import make_reader
from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from neural_ctrl_ros.logs import bag_writer
from neural_ctrl_ros.logs.bag_writer import BagWriter
from neural_ctrl_ros.logs.topics import TOPICS
from neural_ctrl_ros.support.errors import InputError

TEXT = "std_msgs/msg/String"
HELLO = b"\0\1\0\0\6\0\0\0hello\0"


def stamps_in(path):
    with Reader(path) as reader:
        return [stamp for _, stamp, _ in reader.messages()]


def test_another_library_reads_the_bag(tmp_path):
    bag = BagWriter(tmp_path / "bag")
    bag.add_topic("/a/events", TEXT, latched=True)
    bag.add_topic("/a/odom", "nav_msgs/msg/Odometry", latched=False)
    for stamp in (7, 5, 9):
        bag.write("/a/events", stamp, HELLO)
        bag.flush()
    bag.close()
    bag.close()
    with Reader(tmp_path / "bag") as reader:
        assert [(stamp, data) for _, stamp, data in reader.messages()] == [
            (stamp, HELLO) for stamp in (5, 7, 9)
        ]
        assert (reader.start_time, reader.message_count) == (5, 3)
        events, odom = reader.connections
    assert events.ext.offered_qos_profiles[0].durability.name == "TRANSIENT_LOCAL"
    assert odom.ext.offered_qos_profiles[0].durability.name == "VOLATILE"
    # As in a bag that Jazzy's own recorder wrote.
    assert odom.digest == "RIHS01_3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0"


def test_each_schema_defines_its_type_completely(tmp_path):
    bag = BagWriter(tmp_path)
    for topic in TOPICS:
        bag.add_topic(f"/{topic.name.lstrip('/')}", topic.type, topic.latched)
    bag.close()
    with next(tmp_path.glob("*.mcap")).open("rb") as file:
        summary = make_reader(file, validate_crcs=True).get_summary()
    assert len(summary.channels) == len(TOPICS)
    for channel in summary.channels.values():
        schema, types = summary.schemas[channel.schema_id], get_typestore(Stores.EMPTY)
        types.register(get_types_from_msg(schema.data.decode(), schema.name))
        assert schema.encoding == "ros2msg"
        assert types.hash_rihs01(schema.name) == channel.metadata["topic_type_hash"]


def test_a_kill_loses_only_what_came_after_the_last_flush(tmp_path):
    script = f"""
import os, signal
from neural_ctrl_ros.logs.bag_writer import BagWriter
bag = BagWriter({str(tmp_path / "bag")!r})
bag.add_topic("/text", {TEXT!r}, False)
for stamp in range(1, 106):
    bag.write("/text", stamp, {HELLO!r})
    if stamp % 10 == 0:
        bag.flush()
os.kill(os.getpid(), signal.SIGKILL)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert stamps_in(tmp_path / "bag" / "bag_0.mcap") == list(range(1, 101))


def test_a_long_recording_is_split_without_loss(tmp_path, monkeypatch):
    monkeypatch.setattr(bag_writer, "FLUSHES_PER_FILE", 4)
    bag = BagWriter(tmp_path)
    bag.add_topic("/text", TEXT)
    for stamp in range(1, 11):
        bag.write("/text", stamp, HELLO)
        bag.flush()
    bag.close()
    assert stamps_in(tmp_path) == list(range(1, 11))
    metadata = yaml.safe_load((tmp_path / "metadata.yaml").read_text())
    files = metadata["rosbag2_bagfile_information"]["files"]
    assert [(f["message_count"], f["duration"]["nanoseconds"]) for f in files] == [
        (4, 3),
        (4, 3),
        (2, 1),
    ]


def test_a_bag_is_never_overwritten(tmp_path):
    BagWriter(tmp_path).close()
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(InputError, match="not empty"):
        BagWriter(tmp_path)
    assert before == {file: file.read_bytes() for file in tmp_path.iterdir()}


@pytest.mark.parametrize(("name", "type"), [("odom", TEXT), ("/odom", "std_msgs/msg/Strin")])
def test_a_wrong_topic_is_refused(tmp_path, name, type):
    bag = BagWriter(tmp_path)
    with pytest.raises(InputError, match="odom"):
        bag.add_topic(name, type)
    bag.close()
