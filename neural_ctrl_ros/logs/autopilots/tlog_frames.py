"""The frames of a .tlog: each follows its receive time. Only the wanted ones are decoded."""

import mmap
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from pymavlink.dialects.v20 import ardupilotmega as mavlink

_STAMP = 8  # bytes: microseconds, big-endian
_V1, _V2 = mavlink.PROTOCOL_MARKER_V1, mavlink.PROTOCOL_MARKER_V2
_RECORD = re.compile(rb"\x00[\x00-\x0f].{6}[\xfd\xfe]", re.DOTALL)  # a date before 2112


def tlog_messages(
    path: Path, types: Collection[str], on_damage: Callable[[], None]
) -> Iterator[tuple[int, float, Any]]:
    """The place in the file, the receive time and the message."""
    wanted = {getattr(mavlink, f"MAVLINK_MSG_ID_{name}") for name in types}
    decode = mavlink.MAVLink(None).decode
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        place, size = 0, len(data)
        while place < size:
            start = place + _STAMP
            length, kind = _length_and_kind(data[start : start + mavlink.HEADER_LEN_V2])
            end = start + length
            if not length or end > size:
                intact = False
            elif kind in wanted:
                try:
                    message, intact = decode(bytearray(data[start:end])), True
                    yield place, int.from_bytes(data[place:start], "big") / 1e6, message
                except mavlink.MAVError:
                    intact = False
            else:
                intact = end == size or _RECORD.match(data, end) is not None
            if not intact:
                on_damage()
                following = _RECORD.search(data, place + 1)
                end = following.start() if following else size
            place = end


def _length_and_kind(head: bytes) -> tuple[int, int]:
    if len(head) > 5 and head[0] == _V1:
        return mavlink.HEADER_LEN_V1 + head[1] + 2, head[5]
    if len(head) > 9 and head[0] == _V2:
        signature = mavlink.MAVLINK_SIGNATURE_BLOCK_LEN * (head[2] & mavlink.MAVLINK_IFLAG_SIGNED)
        return mavlink.HEADER_LEN_V2 + head[1] + 2 + signature, int.from_bytes(head[7:], "little")
    return 0, 0
