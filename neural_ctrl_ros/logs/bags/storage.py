"""The messages of any bag in the order they were written, as far as it is intact."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import zstandard
from mcap.writer import MCAP0_MAGIC

from neural_ctrl_ros.logs.bag_writer import METADATA_FILE
from neural_ctrl_ros.logs.bags.channel import (
    DAMAGE,
    MAX_RECORD_BYTES,
    ZSTD_MAGIC,
    DamageError,
    Messages,
    OversizeError,
    Warn,
)
from neural_ctrl_ros.logs.bags.mcap_file import mcap_messages
from neural_ctrl_ros.logs.bags.ros1_file import ROS1_MAGIC, ros1_messages
from neural_ctrl_ros.logs.bags.sqlite_file import sqlite_messages
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import read_yaml

MAX_UNPACKING = 1000  # times a compressed file's size, past `MAX_RECORD_BYTES`
MAX_DENSITY = 10  # messages for each byte of a file; real ones differ at least in their times
_SQLITE = b"SQLite format 3\0"
_STORAGE = re.compile(r"(.*?)(\d*)\.(mcap|db3)(\.zstd)?")
_BLOCK = 2**16  # bytes


def bag_messages(bag: Path, warn: Warn) -> Messages:
    """`bag` is a folder or one file; no index or metadata is needed."""
    try:
        for file in _files_in(bag, warn) if bag.is_dir() else [bag]:
            try:
                with TemporaryDirectory() as scratch:
                    messages = _messages_of(file, Path(scratch))
                    yield from islice(messages, MAX_DENSITY * file.stat().st_size)
                    if next(messages, None):
                        raise InputError(
                            f"{file}: is no recording: it unpacks to more than the limit of "
                            f"{MAX_DENSITY} messages for each byte"
                        )
            except OversizeError:
                cause = f"damaged, or has a record past the limit of {MAX_RECORD_BYTES >> 20} MiB"
                warn(f"{file.name} is {cause}: reading what is intact")
            except DAMAGE:
                warn(f"{file.name} is cut short or damaged: reading what is intact")
    except OSError as error:
        raise InputError(f"{error.filename or bag}: cannot be read: {error.strerror}") from None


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
        elif magic.startswith(ZSTD_MAGIC) and file.parent != scratch:
            yield from _messages_of(_unpacked(file, stream, scratch), scratch)
        elif _STORAGE.fullmatch(file.name):
            raise DamageError
        else:
            raise InputError(f"{file}: is not an MCAP, SQLite or ROS 1 (version 2.0) bag")


def _unpacked(file: Path, stream: BinaryIO, scratch: Path) -> Path:
    copy, limit = scratch / "unpacked.mcap", MAX_RECORD_BYTES + MAX_UNPACKING * file.stat().st_size
    reader = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
    with copy.open("wb") as output, suppress(zstandard.ZstdError):
        while output.write(reader.read(_BLOCK)):
            if output.tell() > limit:
                raise InputError(
                    f"{file}: unpacks to more than the limit of {MAX_UNPACKING:,} times its size: "
                    "if that is right, unpack it with zstd first"
                )
    return copy
