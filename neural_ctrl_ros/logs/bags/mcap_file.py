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
    MAX_RECORD_BYTES,
    Channel,
    DamageError,
    Messages,
    read_up_to,
)

_RECORD = struct.Struct("<BQ")  # opcode, length
_MESSAGE = struct.Struct("<H4xQ8x")  # channel, log time
_CHUNK = struct.Struct("<16xQII")  # size and CRC when unpacked, length of the compression's name
_READ = frozenset((Opcode.SCHEMA, Opcode.CHANNEL, Opcode.MESSAGE))


def mcap_messages(stream: BinaryIO) -> Messages:
    contents, damaged = _Contents(), False
    stream.read(len(MCAP0_MAGIC))
    while True:
        head = stream.read(_RECORD.size)
        opcode, length = _RECORD.unpack(head)
        if opcode == Opcode.FOOTER:
            break
        if opcode == Opcode.CHUNK:
            chunk = read_up_to(stream, length)
            unpacked = _unpacked(chunk, whole=len(chunk) == length)
            damaged |= unpacked is None
            yield from contents.messages(unpacked or b"")
        elif opcode in _READ:
            yield from contents.messages(head + read_up_to(stream, length))
        elif opcode:
            stream.seek(length, 1)
        else:  # zeros, as a power cut leaves them
            raise DamageError
    if damaged or not read_up_to(stream, length + len(MCAP0_MAGIC)).endswith(MCAP0_MAGIC):
        raise DamageError


def _unpacked(chunk: bytes, whole: bool) -> bytes | None:
    """None if it is corrupt."""
    size, crc, name_length = _CHUNK.unpack_from(chunk)
    compression = chunk[_CHUNK.size : _CHUNK.size + name_length]
    data, size = chunk[_CHUNK.size + name_length + 8 :], min(size, MAX_RECORD_BYTES)
    try:
        if compression == b"zstd":
            data = zstandard.ZstdDecompressor().stream_reader(data).read(size)
        elif compression == b"lz4":
            data = lz4.frame.LZ4FrameDecompressor().decompress(data, size)
        elif compression:
            return None
    except (zstandard.ZstdError, RuntimeError):
        return None
    return None if whole and (len(data) != size or crc not in (0, zlib.crc32(data))) else data


class _Contents:
    def __init__(self) -> None:
        self._schemas: dict[int, records.Schema] = {}
        self._channels: dict[int, Channel] = {}

    def messages(self, data: bytes) -> Messages:
        """Those in a run of records, as far as the records are whole."""
        end, size, message = 0, len(data), int(Opcode.MESSAGE)
        while end + _RECORD.size <= size:
            opcode, length = _RECORD.unpack_from(data, end)
            start = end + _RECORD.size
            end = start + length
            if end > size:
                raise DamageError
            if opcode == message:
                number, received = _MESSAGE.unpack_from(data, start)
                yield self._channels[number], received, data[start + _MESSAGE.size : end]
            elif opcode in _READ:
                self._declare(opcode, ReadDataStream(BytesIO(data[start:end])))

    def _declare(self, opcode: int, record: ReadDataStream) -> None:
        if opcode == Opcode.SCHEMA:
            declared = records.Schema.read(record)
            self._schemas[declared.id] = declared
            return
        channel = records.Channel.read(record)
        schema = self._schemas.get(channel.schema_id)
        definition = schema.data if schema and schema.encoding.endswith("msg") else b""
        self._channels[channel.id] = Channel(
            channel.topic,
            schema.name if schema else "",
            channel.message_encoding,
            definition.decode(errors="replace"),
        )
