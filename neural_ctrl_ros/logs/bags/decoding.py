"""Messages out of their bytes, in CDR or as ROS 1 writes them.

A signal's message is a header and a fixed row of numbers. Picking those straight out of the bytes
is several times faster than building its objects. All other messages are left to rosbags.
"""

import math
import struct
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import zstandard
from rosbags.typesys import Stores, get_typestore

from neural_ctrl_ros.logs.bags.channel import MAX_RECORD_BYTES, ZSTD_MAGIC, Channel

STATE, POSE, WRENCH = "state", "pose", "wrench"
ATTITUDE, TWIST, VOLTAGE = "attitude", "twist", "voltage"
Sample = tuple[float, tuple[bytes, ...], Sequence[float]]  # the stamp, the frames and the values
_BYTE_ORDERS = {b"\0\0": ">", b"\0\1": "<"}  # by CDR's first bytes
_PADDING = 3  # bytes that may follow a message


class Signal(NamedTuple):
    kind: str
    frames: int  # none without a header, and two with a child frame
    fields: str  # that follow, for `struct`
    values: Callable[..., Sequence[float]]
    rest: float = _PADDING  # bytes


def _pose(x: float, y: float, z: float, *rest: float) -> Sequence[float]:
    return (x, y, z, rest[3], *rest[:3], *rest[4:])


def _turtle(x: float, y: float, yaw: float, speed: float, rate: float) -> Sequence[float]:
    return (x, y, 0, math.cos(yaw / 2), 0, 0, math.sin(yaw / 2), speed, 0, 0, 0, 0, rate)


def _wrench(*six: float) -> Sequence[float]:
    return (*six, 0, 0, 0, 0, 0)


def _attitude(x: float, y: float, z: float, w: float, rate: float, up: float) -> Sequence[float]:
    """The thrust is that for a mass of 1 kg."""
    return (0, 0, up, 0, 0, 0, w, x, y, z, rate)


def _as_given(*values: float) -> Sequence[float]:
    return values


SIGNALS = {
    "nav_msgs/msg/Odometry": Signal(STATE, 2, "7d 288x 6d 288x", _pose),
    "turtlesim/msg/Pose": Signal(STATE, 0, "5f", _turtle),
    "geometry_msgs/msg/Pose": Signal(POSE, 0, "7d", _pose),
    "geometry_msgs/msg/PoseStamped": Signal(POSE, 1, "7d", _pose),
    "geometry_msgs/msg/PoseWithCovarianceStamped": Signal(POSE, 1, "7d 288x", _pose),
    "geometry_msgs/msg/TransformStamped": Signal(POSE, 2, "7d", _pose),
    "geometry_msgs/msg/Wrench": Signal(WRENCH, 0, "6d", _wrench),
    "geometry_msgs/msg/WrenchStamped": Signal(WRENCH, 1, "6d", _wrench),
    "geometry_msgs/msg/Twist": Signal(TWIST, 0, "6d", _as_given),
    "geometry_msgs/msg/TwistStamped": Signal(TWIST, 1, "6d", _as_given),
    "sensor_msgs/msg/Imu": Signal(ATTITUDE, 1, "4d 88x d 88x d 72x", _attitude),
    "sensor_msgs/msg/BatteryState": Signal(VOLTAGE, 1, "f", _as_given, math.inf),
}


def sample_reader(channel: Channel) -> Callable[[bytes], Sample]:
    """For a type among `SIGNALS`. Without a header, the stamp is NaN."""
    signal = SIGNALS[channel.type]
    if channel.encoding == "ros1":
        return _reader(signal, "<", is_cdr=False)
    readers = {mark: _reader(signal, order, is_cdr=True) for mark, order in _BYTE_ORDERS.items()}

    def read(data: bytes) -> Sample:
        data = _payload(data)
        return readers[data[:2]](data)

    return read


def message_reader(channel: Channel) -> Callable[[bytes], Any]:
    """For any standard type."""
    if channel.encoding == "ros1":
        return lambda data: _types(Stores.ROS1_NOETIC).deserialize_ros1(data, channel.type)
    return lambda data: _types(Stores.ROS2_JAZZY).deserialize_cdr(_payload(data), channel.type)


_types = cache(get_typestore)


def _reader(signal: Signal, order: str, is_cdr: bool) -> Callable[[bytes], Sample]:
    """A header's stamp follows four bytes: CDR's own, or ROS 1's sequence number."""
    stamp_in = struct.Struct(order + ("4xiI" if is_cdr else "4xII")).unpack_from
    length_in, row = struct.Struct(order + "I").unpack_from, struct.Struct(order + signal.fields)
    text_width, width = (4, 8 if "d" in signal.fields else 4) if is_cdr else (1, 1)

    def read(data: bytes) -> Sample:
        stamp, frames, end = math.nan, [], 4 * is_cdr
        if signal.frames:
            seconds, nanoseconds = stamp_in(data)
            stamp, end = (seconds * 1_000_000_000 + nanoseconds) / 1e9, 12
        for _ in range(signal.frames):
            start = end + -end % text_width + 4
            end = start + length_in(data, start - 4)[0]
            frames.append(data[start : end - is_cdr])  # CDR ends a text with a zero
        end += (4 - end) % width
        if len(data) - end - row.size > signal.rest:
            raise ValueError("the message is longer than its type")
        return stamp, tuple(frames), signal.values(*row.unpack_from(data, end))

    return read


def _payload(data: bytes) -> bytes:
    """A bag may compress each message by itself."""
    if not data.startswith(ZSTD_MAGIC):
        return data
    return zstandard.ZstdDecompressor().stream_reader(data).read(MAX_RECORD_BYTES)
