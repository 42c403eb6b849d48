"""A ROS 1 bag from front to back, so that one that was never closed needs no new index."""

import bz2
import struct
from io import BytesIO
from typing import BinaryIO

import lz4.frame

from neural_ctrl_ros.logs.bags.channel import (
    DAMAGE,
    MAX_RECORD_BYTES,
    Channel,
    DamageError,
    Messages,
    channel_of,
    read_up_to,
)

ROS1_MAGIC = b"#ROSBAG V2.0\n"
_MESSAGE, _HEADER, _CHUNK, _CONNECTION = b"\x02", b"\x03", b"\x05", b"\x07"
_LENGTH, _TIME = struct.Struct("<I"), struct.Struct("<II")


def ros1_messages(stream: BinaryIO) -> Messages:
    stream.read(len(ROS1_MAGIC))
    yield from _messages(stream, {}, in_chunk=False)


def _messages(stream: BinaryIO, channels: dict[bytes, Channel], in_chunk: bool) -> Messages:
    index_at, damaged = None, False
    while head := stream.read(_LENGTH.size):
        fields = _fields(read_up_to(stream, *_LENGTH.unpack(head)))
        (length,) = _LENGTH.unpack(stream.read(_LENGTH.size))
        kind, data = fields[b"op"], read_up_to(stream, length)
        if kind == _CHUNK and not in_chunk:
            try:
                chunk = BytesIO(_unpacked(fields[b"compression"], data))
                yield from _messages(chunk, channels, in_chunk=True)
            except DAMAGE:  # the next chunk may be intact
                damaged = True
        if len(data) < length:
            raise DamageError
        if kind == _MESSAGE:
            seconds, nanoseconds = _TIME.unpack(fields[b"time"])
            yield channels[fields[b"conn"]], seconds * 1_000_000_000 + nanoseconds, data
        elif kind == _CONNECTION:
            topic, type = fields[b"topic"].decode(), _fields(data)[b"type"].decode()
            channels[fields[b"conn"]] = channel_of(topic, type, "ros1")
        elif kind == _HEADER:
            index_at = int.from_bytes(fields[b"index_pos"], "little")
    if damaged or not (in_chunk or (index_at and index_at <= stream.tell())):
        raise DamageError


def _fields(header: bytes) -> dict[bytes, bytes]:
    fields, end = {}, 0
    while end < len(header):
        start = end + _LENGTH.size
        end = start + _LENGTH.unpack_from(header, end)[0]
        name, _, value = header[start:end].partition(b"=")
        fields[name] = value
    return fields


def _unpacked(compression: bytes, data: bytes) -> bytes:
    if compression == b"none":
        return data
    unpacker = {b"bz2": bz2.BZ2Decompressor, b"lz4": lz4.frame.LZ4FrameDecompressor}[compression]
    try:
        return unpacker().decompress(data, MAX_RECORD_BYTES)
    except (OSError, RuntimeError):
        raise DamageError from None
