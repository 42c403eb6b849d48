"""Writes a rosbag2 MCAP bag that survives the death of its writer."""

import os
import struct
from collections import Counter
from pathlib import Path
from typing import Any

import yaml
from mcap.opcode import Opcode
from mcap.writer import MCAP0_MAGIC, Writer
from rosbags.typesys import Stores, get_typestore

from neural_ctrl_ros.support.errors import InputError, suggestion
from neural_ctrl_ros.support.files import write_atomically

METADATA_FILE = "metadata.yaml"
FLUSHES_PER_FILE = 5000  # each keeps an index entry in memory until its file is closed

# The end of the data, and a footer that says "no index": the shortest valid end of a file.
_SHORT_ENDING = (
    struct.pack("<BQI", Opcode.DATA_END, 4, 0)
    + struct.pack("<BQQQI", Opcode.FOOTER, 20, 0, 0, 0)
    + MCAP0_MAGIC
)


class BagWriter:
    """After each `flush` the newest file is a whole MCAP file; `close` adds index and metadata."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        self._types = get_typestore(Stores.ROS2_JAZZY)
        self._topics: dict[str, dict[str, Any]] = {}
        self._definitions: dict[str, bytes] = {}
        self._counts: Counter[str] = Counter()
        self._files: list[dict[str, Any]] = []
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            if any(self.folder.iterdir()):
                raise InputError(f"{folder}: is not empty: record into a new folder")
            self._begin_file()
        except OSError as error:
            raise InputError(f"{folder}: cannot hold a bag: {error.strerror}") from None

    def add_topic(self, name: str, type: str, latched: bool = False) -> None:
        """`name` is absolute; `type` is a standard message, such as "nav_msgs/msg/Odometry"."""
        if not name.startswith("/") or name in self._topics:
            raise InputError(f"topic '{name}': give each topic once, by its absolute name")
        if type not in self._types.types:
            raise InputError(
                f"topic '{name}': type '{type}': {suggestion(type, self._types.types)}"
            )
        self._definitions[type] = self._types.generate_msgdef(type, ros_version=2)[0].encode()
        self._topics[name] = {
            "name": name,
            "type": type,
            "serialization_format": "cdr",
            "offered_qos_profiles": [_quality_of_service(latched)],
            "type_description_hash": self._types.hash_rihs01(type),
        }
        self._register(name)

    def write(self, name: str, log_time_ns: int, cdr_bytes: bytes) -> None:
        self._writer.add_message(self._channels[name], log_time_ns, cdr_bytes, log_time_ns)
        self._counts[name] += 1
        self._unflushed.append(log_time_ns)

    def flush(self) -> None:
        """Hand all that was written to the operating system. It does not wait for the disk."""
        if self._unflushed:
            self._note_times()
            self._flushes += 1
            if self._flushes >= FLUSHES_PER_FILE:
                self._end_file()
                self._begin_file()
            else:
                self._leave_readable()

    def close(self) -> None:
        if self._stream.closed:
            return
        self._note_times()
        self._end_file()
        limits = [time for file in self._files for time in file["limits"]]
        information = {
            "version": 9,
            "storage_identifier": "mcap",
            **_extent(limits, self._counts.total()),
            "topics_with_message_count": [
                {"topic_metadata": topic, "message_count": self._counts[name]}
                for name, topic in self._topics.items()
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [file["path"] for file in self._files],
            "files": [
                {"path": file["path"], **_extent(file["limits"], file["count"])}
                for file in self._files
            ],
            "custom_data": {},
            "ros_distro": os.environ.get("ROS_DISTRO", "jazzy"),
        }
        text = yaml.safe_dump({"rosbag2_bagfile_information": information}, sort_keys=False)
        write_atomically(self.folder / METADATA_FILE, text.encode())

    def _begin_file(self) -> None:
        name = f"{self.folder.resolve().name}_{len(self._files)}.mcap"
        self._stream = (self.folder / name).open("xb")
        self._files.append({"path": name, "limits": [], "count": 0})
        self._writer = Writer(self._stream)
        self._writer.start("ros2")
        self._schemas: dict[str, int] = {}
        self._channels: dict[str, int] = {}
        self._unflushed: list[int] = []
        self._flushes = 0
        for topic in self._topics:
            self._register(topic)
        self._leave_readable()

    def _end_file(self) -> None:
        with self._stream:
            self._writer.finish()  # type: ignore[no-untyped-call]

    def _leave_readable(self) -> None:
        self._writer.flush()  # type: ignore[no-untyped-call]
        self._stream.write(_SHORT_ENDING)
        self._stream.flush()
        self._stream.seek(-len(_SHORT_ENDING), os.SEEK_CUR)  # what comes next replaces it

    def _note_times(self) -> None:
        file = self._files[-1]
        if self._unflushed:
            times = file["limits"] + self._unflushed
            file["limits"] = [min(times), max(times)]
            file["count"] += len(self._unflushed)
            self._unflushed.clear()

    def _register(self, name: str) -> None:
        topic = self._topics[name]
        type = topic["type"]
        if type not in self._schemas:
            definition = self._definitions[type]
            self._schemas[type] = self._writer.register_schema(type, "ros2msg", definition)
        details = {
            "offered_qos_profiles": yaml.safe_dump(topic["offered_qos_profiles"], sort_keys=False),
            "topic_type_hash": topic["type_description_hash"],
        }
        self._channels[name] = self._writer.register_channel(
            name, "cdr", self._schemas[type], details
        )


def folder_after_crashes(folder: Path) -> Path:
    """`folder`, or the next of `folder_2` and so on if a killed writer has left its bag there."""
    chosen, number = folder, 1
    while any(chosen.glob("*.mcap")) and not (chosen / METADATA_FILE).exists():
        number += 1
        chosen = Path(f"{folder.resolve()}_{number}")
    return chosen


def _extent(times: list[int], count: int) -> dict[str, Any]:
    first, last = min(times, default=0), max(times, default=0)
    return {
        "starting_time": {"nanoseconds_since_epoch": first},
        "duration": {"nanoseconds": last - first},
        "message_count": count,
    }


def _quality_of_service(latched: bool) -> dict[str, Any]:
    """How a player offers the topic: reliably, which suits either kind of subscriber."""
    periods = ("deadline", "lifespan", "liveliness_lease_duration")
    return {
        "history": "keep_last",
        "depth": 100,
        "reliability": "reliable",
        "durability": "transient_local" if latched else "volatile",
        "liveliness": "automatic",
        **{period: {"sec": 9223372036, "nsec": 854775807} for period in periods},  # for ever
        "avoid_ros_namespace_conventions": False,
    }
