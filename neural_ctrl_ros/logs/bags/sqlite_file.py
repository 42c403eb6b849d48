"""A rosbag2 SQLite file, opened so that nothing is written beside it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from neural_ctrl_ros.logs.bags.channel import Channel, DamageError, Messages


def sqlite_messages(file: Path, scratch: Path) -> Messages:
    """`scratch` takes a copy, if a recorder that died left its last messages in a side file."""
    side, mode = Path(f"{file}-wal"), "immutable=1"
    if side.is_file() and side.stat().st_size:
        shutil.copyfile(side, scratch / "copy.db3-wal")
        file, mode = shutil.copyfile(file, scratch / "copy.db3"), "mode=rw"
    try:
        with closing(sqlite3.connect(f"{file.resolve().as_uri()}?{mode}", uri=True)) as database:
            database.execute("PRAGMA writable_schema = ON")  # else a cut file does not open at all
            channels = _channels(database)
            rows = database.execute("SELECT topic_id, timestamp, data FROM messages ORDER BY id")
            for topic, received, data in rows:
                if not isinstance(data, bytes) or not isinstance(received, int):
                    raise DamageError
                yield channels[topic], received, data
    except sqlite3.DatabaseError:
        raise DamageError from None


def _channels(database: sqlite3.Connection) -> dict[int, Channel]:
    definitions = {}
    if database.execute("PRAGMA table_info(message_definitions)").fetchall():
        query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
        definitions = dict(database.execute(f"{query} WHERE encoding = 'ros2msg'"))
    topics = database.execute("SELECT id, name, type, serialization_format FROM topics")
    return {
        number: Channel(str(name), str(type), encoding, definitions.get(type, ""))
        for number, name, type, encoding in topics
    }
