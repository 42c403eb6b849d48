"""The messages of any bag in the order they were written, as far as it is intact."""

import re
import shutil
import struct
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import zstandard
from mcap.exceptions import McapError
from mcap.writer import MCAP0_MAGIC

from neural_ctrl_ros.logs.bag_writer import METADATA_FILE
from neural_ctrl_ros.logs.bags.channel import MAX_RECORD_BYTES, DamageError, Messages, Warn
from neural_ctrl_ros.logs.bags.mcap_file import mcap_messages
from neural_ctrl_ros.logs.bags.ros1_file import ROS1_MAGIC, ros1_messages
from neural_ctrl_ros.logs.bags.sqlite_file import sqlite_messages
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import read_yaml

_ZSTD, _SQLITE = b"\x28\xb5\x2f\xfd", b"SQLite format 3\0"
_STORAGE = re.compile(r"(.*?)(\d*)\.(mcap|db3)(\.zstd)?")
_DAMAGE = (DamageError, McapError, struct.error, UnicodeError, KeyError, OverflowError)


def bag_messages(bag: Path, warn: Warn) -> Messages:
    """`bag` is a folder or one file; no index or metadata is needed."""
    try:
        for file in _files_in(bag, warn) if bag.is_dir() else [bag]:
            try:
                with TemporaryDirectory() as scratch:
                    yield from _messages_of(file, Path(scratch))
            except _DAMAGE:
                warn(f"{file.name} is cut short or damaged: reading what is intact")
    except OSError as error:
        raise InputError(f"{error.filename or bag}: cannot be read: {error.strerror}") from None


def payload_of(data: bytes) -> bytes:
    """CDR bytes, from a bag that may compress each message by itself."""
    if data[:4] != _ZSTD:
        return data
    return zstandard.ZstdDecompressor().stream_reader(data).read(MAX_RECORD_BYTES)


def _files_in(folder: Path, warn: Warn) -> list[Path]:
    found: dict[tuple[str, int], Path] = {}
    for file in sorted(folder.iterdir()):  # a file that is still being compressed comes second
        if (name := _STORAGE.fullmatch(file.name)) and not file.name.startswith("."):
            found.setdefault((name[1], int(name[2] or -1)), file)
    if not found:
        raise InputError(f"{folder}: has no .mcap or .db3 file: name a bag's folder, or a log file")
    if len(stems := sorted({stem for stem, _ in found})) > 1:
        raise InputError(f"{folder}: holds files of several bags ({', '.join(stems)}): name one")
    files = [found[key] for key in sorted(found)]
    if not (folder / METADATA_FILE).exists():
        warn(f"there is no {METADATA_FILE}, so the recorder did not finish: reading what it left")
        return files
    with suppress(InputError, KeyError, TypeError):  # the files say all that is needed
        information = read_yaml(folder / METADATA_FILE)["rosbag2_bagfile_information"]
        if (listed := len(information["relative_file_paths"])) > len(files):
            warn(f"{METADATA_FILE} lists {listed} files, and only {len(files)} are there")
    return files


def _messages_of(file: Path, scratch: Path) -> Messages:
    with file.open("rb") as stream:
        magic = stream.peek(len(_SQLITE))
        if magic.startswith(MCAP0_MAGIC):
            yield from mcap_messages(stream)
        elif magic.startswith(ROS1_MAGIC):
            yield from ros1_messages(stream)
        elif magic.startswith(_SQLITE):
            yield from sqlite_messages(file, scratch)
        elif magic.startswith(_ZSTD) and file.parent != scratch:
            unpacked = scratch / "unpacked.mcap"
            with unpacked.open("wb") as copy, suppress(zstandard.ZstdError):
                reader = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
                shutil.copyfileobj(reader, copy)
            yield from _messages_of(unpacked, scratch)
        elif _STORAGE.fullmatch(file.name):
            raise DamageError
        else:
            raise InputError(f"{file}: is not an MCAP, SQLite or ROS 1 (version 2.0) bag")
