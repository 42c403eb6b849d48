"""What every kind of bag file yields."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

from mcap.exceptions import McapError

MAX_RECORD_BYTES = 2**28
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


@dataclass(frozen=True, eq=False)
class Channel:
    topic: str  # with a leading slash
    type: str  # as ROS 2 spells it
    encoding: str  # "cdr" or "ros1", or one that is not read


def channel_of(topic: str, type: str, encoding: str) -> Channel:
    spelt = type.replace("/", "/msg/") if type.count("/") == 1 else type
    return Channel(f"/{topic.lstrip('/')}", spelt, encoding)


Messages = Iterator[tuple[Channel, int, bytes]]  # with the receive time, in ns
Warn = Callable[[str], None]


class DamageError(Exception):
    """Raised once all that could be read of a file has been yielded."""


class OversizeError(DamageError):
    """A length is past `MAX_RECORD_BYTES`, by damage or in truth."""


DAMAGE = (DamageError, McapError, struct.error, UnicodeError, KeyError, OverflowError)


def read_up_to(stream: BinaryIO, size: int) -> bytes:
    if size > MAX_RECORD_BYTES:
        raise OversizeError
    return stream.read(size)
