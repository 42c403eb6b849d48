"""The messages of an MCAP bag in the order they were written, as far as it is intact."""

import re
import struct
from collections.abc import Callable, Iterator
from pathlib import Path

from mcap.exceptions import InvalidMagic, McapError
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from zstandard import ZstdError

from neural_ctrl_ros.logs.bag_writer import METADATA_FILE
from neural_ctrl_ros.support.errors import InputError

MAX_RECORD_BYTES = 2**28
_DAMAGE = (McapError, ZstdError, struct.error, ValueError, KeyError, OverflowError, MemoryError)


def mcap_messages(bag: Path, warn: Callable[[str], None]) -> Iterator[tuple[str, str, bytes]]:
    """Topic, type and CDR bytes. `bag` is a folder or one file; no index or metadata is needed."""
    files = sorted(bag.glob("*.mcap"), key=_split_number) if bag.is_dir() else [bag]
    if not files:
        raise InputError(f"{bag}: has no .mcap file: name the folder 'bag' of a run")
    if bag.is_dir() and not (bag / METADATA_FILE).exists():
        warn(f"there is no {METADATA_FILE}, so the recorder did not finish: reading what it left")
    for file in files:
        try:
            yield from _messages_of(file)
        except OSError as error:
            raise InputError(f"{file}: cannot be read: {error.strerror}") from None
        except _DAMAGE as error:
            if isinstance(error, InvalidMagic) and len(files) == 1 and file.suffix != ".mcap":
                raise InputError(f"{file}: is not an MCAP file: name a run's bag") from None
            warn(f"{file.name} is cut short or damaged: reading the part before that")


def _messages_of(file: Path) -> Iterator[tuple[str, str, bytes]]:
    types: dict[int, str] = {}
    topics: dict[int, tuple[str, str]] = {}
    with file.open("rb") as stream:
        reader = StreamReader(stream, validate_crcs=True, record_size_limit=MAX_RECORD_BYTES)
        for record in reader.records:
            if isinstance(record, Message):
                yield (*topics[record.channel_id], record.data)
            elif isinstance(record, Schema):
                types[record.id] = record.name
            elif isinstance(record, Channel):
                topics[record.id] = (record.topic, types.get(record.schema_id, ""))


def _split_number(file: Path) -> tuple[int, str]:
    number = re.search(r"\d+$", file.stem)
    return (int(number[0]) if number else 0, file.name)
