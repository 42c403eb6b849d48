"""What every kind of bag file yields."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

MAX_RECORD_BYTES = 2**28


@dataclass(frozen=True, eq=False)
class Channel:
    topic: str
    type: str  # as ROS 2 spells it
    encoding: str  # "cdr" or "ros1", or one that is not read
    definition: str = ""  # in the .msg language, if the file has it


Messages = Iterator[tuple[Channel, int, bytes]]  # with the receive time, in ns
Warn = Callable[[str], None]


class DamageError(Exception):
    """Raised once all that could be read of a file has been yielded."""


def read_up_to(stream: BinaryIO, size: int) -> bytes:
    if size > MAX_RECORD_BYTES:
        raise DamageError
    return stream.read(size)
