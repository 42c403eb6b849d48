"""An MCAP file from front to back, so that no index is needed and a cut costs only the end."""

import struct
import zlib
from io import BytesIO
from typing import BinaryIO

import lz4.frame
import zstandard
from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.writer import MCAP0_MAGIC

from neural_ctrl_ros.logs.bags.channel import (
    DAMAGE,
    MAX_RECORD_BYTES,
    Channel,
    DamageError,
    Messages,
    OversizeError,
    channel_of,
    read_up_to,
)

_RECORD = struct.Struct("<BQ")  # opcode, length
_MESSAGE = struct.Struct("<H4xQ8x")  # channel, log time
_CHUNK = struct.Struct("<16xQII")  # size and CRC when unpacked, length of the compression's name
_READ = frozenset((Opcode.SCHEMA, Opcode.CHANNEL, Opcode.MESSAGE))
_PAST_ANY_END = 2**40  # bytes; the system refuses to seek much further


def mcap_messages(stream: BinaryIO) -> Messages:
    contents = _Contents()
    stream.read(len(MCAP0_MAGIC))
    while True:
        head = stream.read(_RECORD.size)
        opcode, length = _RECORD.unpack(head)
        if opcode == Opcode.FOOTER:
            break
        if opcode == Opcode.CHUNK:
            chunk = read_up_to(stream, length)
            try:
                yield from contents.messages(_unpacked(chunk, whole=len(chunk) == length))
            except DAMAGE as error:  # the next chunk may be intact
                contents.damage = error
        elif opcode in _READ:
            yield from contents.messages(head + read_up_to(stream, length))
        elif opcode:
            stream.seek(min(length, _PAST_ANY_END), 1)
        else:  # zeros, as a power cut leaves them
            raise DamageError
    if contents.damage:
        raise contents.damage
    if not read_up_to(stream, length + len(MCAP0_MAGIC)).endswith(MCAP0_MAGIC):
        raise DamageError


def _unpacked(chunk: bytes, whole: bool) -> bytes:
    size, crc, name_length = _CHUNK.unpack_from(chunk)
    compression = chunk[_CHUNK.size : _CHUNK.size + name_length]
    data = chunk[_CHUNK.size + name_length + 8 :]
    if size > MAX_RECORD_BYTES:
        raise OversizeError
    try:
        if compression == b"zstd":
            data = zstandard.ZstdDecompressor().stream_reader(data).read(size)
        elif compression == b"lz4":
            data = lz4.frame.LZ4FrameDecompressor().decompress(data, size)
        elif compression:
            raise DamageError
    except (zstandard.ZstdError, RuntimeError):
        raise DamageError from None
    if whole and (len(data) != size or (crc and crc != zlib.crc32(data))):
        raise DamageError
    return data


class _Contents:
    def __init__(self) -> None:
        self.damage: Exception | None = None  # that reading went on after
        self._types: dict[int, str] = {}
        self._channels: dict[int, Channel] = {}

    def messages(self, data: bytes) -> Messages:
        """Those in a run of records, as far as the records are whole."""
        end, size, message = 0, len(data), int(Opcode.MESSAGE)
        while end + _RECORD.size <= size:
            opcode, length = _RECORD.unpack_from(data, end)
            start = end + _RECORD.size
            end = start + length
            if end > size or opcode not in _READ:
                raise DamageError
            if opcode == message:
                number, received = _MESSAGE.unpack_from(data, start)
                if channel := self._channels.get(number):
                    yield channel, received, data[start + _MESSAGE.size : end]
                else:  # it was declared in a chunk that is lost
                    self.damage = self.damage or DamageError()
            else:
                self._declare(opcode, ReadDataStream(BytesIO(data[start:end])))

    def _declare(self, opcode: int, record: ReadDataStream) -> None:
        if opcode == Opcode.SCHEMA:
            schema = records.Schema.read(record)
            self._types[schema.id] = schema.name
        else:
            channel = records.Channel.read(record)
            type = self._types.get(channel.schema_id, "")
            self._channels[channel.id] = channel_of(channel.topic, type, channel.message_encoding)
