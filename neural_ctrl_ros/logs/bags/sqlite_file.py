"""A rosbag2 SQLite file, opened so that nothing is written beside it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from neural_ctrl_ros.logs.bags.channel import DamageError, Messages, channel_of


def sqlite_messages(file: Path, scratch: Path) -> Messages:
    """`scratch` takes a copy, if a recorder that died left its last messages in a side file."""
    side, mode = Path(f"{file}-wal"), "immutable=1"
    if side.is_file() and side.stat().st_size:
        shutil.copyfile(side, scratch / "copy.db3-wal")
        file, mode = shutil.copyfile(file, scratch / "copy.db3"), "mode=rw"
    try:
        with closing(sqlite3.connect(f"{file.resolve().as_uri()}?{mode}", uri=True)) as database:
            database.execute("PRAGMA writable_schema = ON")  # else a cut file does not open at all
            database.set_authorizer(_only_tables)
            topics = database.execute("SELECT id, name, type, serialization_format FROM topics")
            channels = {number: channel_of(*map(str, about)) for number, *about in topics}
            rows = database.execute("SELECT topic_id, timestamp, data FROM messages ORDER BY id")
            for topic, received, data in rows:
                if not isinstance(data, bytes) or not isinstance(received, int):
                    raise DamageError
                yield channels[topic], received, data
    except sqlite3.DatabaseError:
        raise DamageError from None


def _only_tables(*request: int | str | None) -> int:
    """A view could be a query that never ends."""
    return sqlite3.SQLITE_DENY if request[-1] else sqlite3.SQLITE_OK
