"""The records of a DataFlash log. Only the wanted ones are decoded.

pymavlink's own reader says nothing of a cut, and some damaged formats make it loop for ever.
"""

import mmap
import struct
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from pymavlink.DFReader import FORMAT_TO_STRUCT, DFFormat, DFMessage

_SIGN = b"\xa3\x95"  # begins each record; then comes its type
_HEAD = 3
_FORMAT = DFFormat(0x80, "FMT", 89, "BBnNZ", "Type,Length,Name,Format,Columns")


def dataflash_messages(
    path: Path, names: Collection[str], on_damage: Callable[[], None]
) -> Iterator[tuple[int, Any]]:
    """The place in the file, and the message."""
    lengths, wanted = {_FORMAT.type: _FORMAT.len}, {_FORMAT.type: _FORMAT}
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        place, size = 0, len(data)
        while 0 <= place < size:
            kind = data[min(place + len(_SIGN), size - 1)]
            end = place + lengths.get(kind, size + 1)
            # There is no checksum: a record counts as intact if the next begins where it ends.
            if end > size or not _SIGN.startswith(data[end : end + len(_SIGN)]):
                on_damage()
                place = data.find(_SIGN, place + 1)
                continue
            if form := wanted.get(kind):
                fields = struct.unpack_from(form.msg_struct, data, place + _HEAD)
                message = DFMessage(form, fields, True, None)
                if form is not _FORMAT:
                    yield place, message
                elif message.Type != _FORMAT.type and (declared := _declared_by(message)):
                    lengths[declared.type] = declared.len
                    wanted[declared.type] = declared if declared.name in names else None
            place = end


def _declared_by(m: Any) -> Any:
    """None if it makes no sense."""
    if not set(m.Format) <= FORMAT_TO_STRUCT.keys():
        return None
    form = DFFormat(m.Type, m.Name, m.Length, m.Format, m.Columns)
    fits = _HEAD + struct.calcsize(form.msg_struct) == form.len
    return form if fits and len(form.columns) <= len(m.Format) else None
