"""What pyulog does not notice in a ULog: a cut, and a header on which it would never end."""

import io
import mmap
from functools import cache
from pathlib import Path
from typing import Any

from pyulog import ULog

_FILE_HEAD, _RECORD_HEAD = 16, 3  # bytes
_MAX_FIELDS = 2**16  # a record has no more bytes than that


def is_cut(path: Path) -> bool:
    """Whether the file ends within a record. Each begins with its length, in two bytes."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        place, size = _FILE_HEAD, len(data)
        while place + _RECORD_HEAD <= size:
            place += _RECORD_HEAD + data[place] + 256 * data[place + 1]
    return place != size


def check_header(path: Path) -> None:
    """pyulog makes an object of each field that a format declares."""
    with _Header(io.FileIO(path)) as file:
        formats = ULog(file, parse_header_only=True).message_formats

    @cache
    def count_fields(name: str) -> int:
        fields = formats[name].fields if name in formats else ()
        return sum(max(count, 1) * count_fields(kind) for kind, count, _ in fields) or 1

    for name in formats:
        if count_fields(name) > _MAX_FIELDS:
            raise ValueError(f"its format {name} has more fields than a record has room for")


class _Header(io.BufferedReader):
    def seek(self, *arguments: Any) -> int:
        """After a record that the file is too short for, pyulog would go back before its start."""
        if not self.peek(1):
            raise EOFError("it ends within its header")
        return super().seek(*arguments)
