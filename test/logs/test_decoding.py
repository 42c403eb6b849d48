"""The numbers that are picked out of a message's bytes are those that rosbags decodes."""

import math
from itertools import count

import numpy as np
import pytest
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_typestore

from neural_ctrl_ros.logs.bags.channel import Channel
from neural_ctrl_ros.logs.bags.decoding import SIGNALS, sample_reader
from neural_ctrl_ros.logs.messages import command_of, state_of

ROS1, ROS2 = get_typestore(Stores.ROS1_NOETIC), get_typestore(Stores.ROS2_JAZZY)


def xyz(*vectors):
    return tuple(getattr(vector, axis) for vector in vectors for axis in "xyz")


def pose(position, turn):
    return (*xyz(position), turn.w, *xyz(turn))


EXPECTED = {
    "Odometry": state_of,
    "Pose": lambda m: pose(m.position, m.orientation),
    "PoseStamped": lambda m: pose(m.pose.position, m.pose.orientation),
    "PoseWithCovarianceStamped": lambda m: pose(m.pose.pose.position, m.pose.pose.orientation),
    "TransformStamped": lambda m: pose(m.transform.translation, m.transform.rotation),
    "Wrench": lambda m: xyz(m.force, m.torque) + (0,) * 5,
    "WrenchStamped": lambda m: command_of(m, 1.0),
    "Twist": lambda m: xyz(m.linear, m.angular),
    "TwistStamped": lambda m: xyz(m.twist.linear, m.twist.angular),
    "Imu": lambda m: command_of(m, 1.0),
    "BatteryState": lambda m: (m.voltage,),
}


def filled(store, type, numbers, text):
    """No two of its numbers are the same."""

    def value(kind, about):
        if kind == Nodetype.NAME:
            return filled(store, about, numbers, text)
        if kind != Nodetype.BASE:
            (_, (element, _)), length = about
            return np.array([next(numbers) for _ in range(length or 2)], element)
        return text if about[0] == "string" else next(numbers)

    return store.types[type](*(value(*field) for _, field in store.fielddefs[type][1]))


@pytest.mark.parametrize("type", [type for type in SIGNALS if type in ROS2.types])
def test_each_type_in_each_encoding_whatever_the_length_of_its_frames(type):
    for text in ("o" * length for length in range(9)):
        old, new = (filled(store, type, count(1), text) for store in (ROS1, ROS2))
        for encoding, message, data in (
            ("ros1", old, ROS1.serialize_ros1(old, type)),
            ("cdr", new, ROS2.serialize_cdr(new, type, little_endian=True)),
            ("cdr", new, ROS2.serialize_cdr(new, type, little_endian=False)),
        ):
            stamp, frames, values = sample_reader(Channel("/a", type, encoding))(bytes(data))
            assert values == EXPECTED[type.split("/")[-1]](message)
            if header := getattr(message, "header", None):
                assert stamp == header.stamp.sec + header.stamp.nanosec / 1e9
                assert frames == (text.encode(),) * (1 + hasattr(message, "child_frame_id"))
            else:
                assert math.isnan(stamp) and not frames
