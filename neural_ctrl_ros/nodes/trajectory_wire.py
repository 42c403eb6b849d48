"""A trajectory to and from the CDR bytes of a MultiDOFJointTrajectory.

rclpy makes some fifteen objects for each point. For a long trajectory that takes seconds and over
100 MB, and collecting and freeing them stops every thread, the control loop's too.
"""

import struct
from array import array
from typing import Any, NamedTuple

import numpy as np

from neural_ctrl_ros.logs.messages import pose_of
from neural_ctrl_ros.maths.vectors import Vec3
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.trajectories.trajectory import Trajectory, check_count

_LITTLE_ENDIAN = b"\0\1\0\0"  # alignment is counted from the end of these four bytes
_JOINT = "base_link"
_AXES = [0, 1, 2, 5]  # of a twist
# A point from its transform on, so that doubles are aligned. It ends with the next point's count.
_POINT = np.dtype(
    [
        *[("position", "<f8", 3), ("rotation", "<f8", 4)],
        *[("velocities", "<u8"), ("velocity", "<f8", 6)],
        *[("accelerations", "<u8"), ("acceleration", "<f8", 6)],
        *[("sec", "<i4"), ("nanosec", "<u4"), ("transforms", "<u8")],
    ]
)


class Received(NamedTuple):
    stamp: float
    frame: str
    trajectory: Trajectory | None  # none means: stop and hold


class _Quaternion(NamedTuple):
    x: float
    y: float
    z: float
    w: float


def encode(trajectory: Trajectory | None, stamp: float = 0.0, frame: str = "") -> bytes:
    knots = trajectory.knots if trajectory else np.zeros((0, 13))
    head = struct.pack("<iI", *divmod(round(stamp * 1e9), 10**9)) + _string(frame)
    head += struct.pack("<I", 1) + _string(_JOINT) + struct.pack("<I", len(knots))
    if not trajectory:
        return _LITTLE_ENDIAN + head
    points = np.zeros(len(knots), _POINT)
    points["transforms"] = points["velocities"] = points["accelerations"] = 1
    points["position"] = knots[:, 1:4]
    points["rotation"][:, 2:] = np.column_stack([np.sin(knots[:, 4] / 2), np.cos(knots[:, 4] / 2)])
    points["velocity"][:, _AXES], points["acceleration"][:, _AXES] = knots[:, 5:9], knots[:, 9:]
    points["sec"], points["nanosec"] = np.divmod(np.rint(knots[:, 0] * 1e9).astype(np.int64), 10**9)
    head = _padded(head + struct.pack("<I", 1), 8)
    return b"".join([_LITTLE_ENDIAN, head, points.view(np.uint8)[:-8].data])


def decode(data: bytes) -> Received:
    try:
        return _Reader(data).message()
    except (struct.error, UnicodeDecodeError):
        raise InputError("it is not a whole MultiDOFJointTrajectory") from None


class _Reader:
    def __init__(self, data: bytes) -> None:
        order = "<" if data[:2] == _LITTLE_ENDIAN[:2] else ">"
        self._data, self._at = memoryview(data)[len(_LITTLE_ENDIAN) :], 0
        self._count, self._time, self._transform, self._twist = (
            struct.Struct(order + layout) for layout in ("I", "iI", "7d", "3d16xd")
        )

    def message(self) -> Received:
        stamp, frame = self._seconds(), self._text()
        for _ in range(self._length()):
            self._text()
        if not (count := self._length()):
            return Received(stamp, frame, None)
        check_count(count)
        times, poses, velocities, accelerations = (array("d") for _ in range(4))
        for _ in range(count):
            if self._length() != 1:
                raise InputError("every point needs exactly one transform")
            values = self._read(self._transform, 8)
            poses.extend(pose_of(Vec3(*values[:3]), _Quaternion(*values[3:])))
            velocities.extend(self._first_twist())
            accelerations.extend(self._first_twist())
            times.append(self._seconds())
        rows = (
            np.reshape(values, (count, 4)) if len(values) == 4 * count else None
            for values in (velocities, accelerations)
        )
        return Received(
            stamp, frame, Trajectory.from_points(times, np.reshape(poses, (count, 4)), *rows)
        )

    def _read(self, layout: struct.Struct, alignment: int = 4) -> tuple[Any, ...]:
        start = self._at + -self._at % alignment
        self._at = start + layout.size
        return layout.unpack_from(self._data, start)

    def _length(self) -> int:
        return int(self._read(self._count)[0])

    def _seconds(self) -> float:
        seconds, nanoseconds = self._read(self._time)
        return float((seconds * 10**9 + nanoseconds) / 1e9)

    def _text(self) -> str:
        length = self._length()
        self._at += length
        return str(self._data[self._at - length : self._at], "utf-8").rstrip("\0")

    def _first_twist(self) -> tuple[float, ...]:
        if not (count := self._length()):
            return ()
        first = self._read(self._twist, 8)
        self._at += (count - 1) * self._twist.size
        return first


def _string(text: str) -> bytes:
    content = text.encode() + b"\0"
    return _padded(struct.pack("<I", len(content)) + content, 4)


def _padded(content: bytes, alignment: int) -> bytes:
    return content + bytes(-len(content) % alignment)
