"""The topics of a bag that can hold a state, a reference or commands, decoded by their type."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.bags.channel import Channel
from neural_ctrl_ros.logs.bags.decoding import ATTITUDE, SIGNALS, message_reader, sample_reader
from neural_ctrl_ros.logs.bags.storage import bag_messages
from neural_ctrl_ros.logs.events import parse_event, parse_law_state
from neural_ctrl_ros.logs.messages import pose_of, seconds_of
from neural_ctrl_ros.logs.options import LogOptions
from neural_ctrl_ros.logs.recording import Recording, is_named
from neural_ctrl_ros.models.update import Update

Taker = Callable[[int, float, bytes], None]  # of a place, a receive time and a message's bytes
TARGET, PATH = "target", "path"  # kinds, beside those of `SIGNALS`
_SIZE_CHECKS = 2**12  # messages between them
_MAX_FRAMES = 10  # that are remembered of one topic
_NOTES: dict[topics.Topic, Callable[[Any], Any]] = {
    topics.CONTROLLER_EVENTS: parse_event,
    topics.LAW_STATE: parse_law_state,
    topics.MODEL: lambda message: Update.summary_from_bytes(message.data.tobytes()),
}


class BagContents(Recording):
    def __init__(self, path: Path, options: LogOptions) -> None:
        super().__init__(path, options)
        self.types: dict[str, str] = {}  # of every topic
        self.kinds: dict[str, str] = {}  # of those that are decoded
        self._frames: dict[str, set[tuple[bytes, ...]]] = defaultdict(set)
        self._path_starts: dict[str, float] = {}
        self._read()

    def of_kind(self, *kinds: str) -> list[str]:
        return self.present(*(name for name, kind in self.kinds.items() if kind in kinds))

    def frames_of(self, name: str) -> list[tuple[str, str]]:
        """The frames and child frames in a topic's headers."""
        pairs = ((*frames, b"")[:2] for frames in sorted(self._frames[name]) if frames)
        return [(a.decode(errors="replace"), b.decode(errors="replace")) for a, b in pairs]

    def _read(self) -> None:
        takers: dict[Channel, Taker | None] = {}
        unreadable: Counter[str] = Counter()
        for place, (channel, received, data) in enumerate(bag_messages(self.path, self.warn)):
            if channel not in takers:
                takers[channel] = self._taker(channel)
            try:
                if take := takers[channel]:
                    take(place, received / 1e9, data)
            except Exception:  # anyone may publish anything, and each decoder fails in its own way
                unreadable[channel.topic] += 1
            if not place % _SIZE_CHECKS:
                self.check_size()
        for name, count in unreadable.items():
            self.warn(f"{name}: left out {count} unreadable messages")

    def _taker(self, channel: Channel) -> Taker | None:
        name, type = channel.topic, channel.type
        if self.types.setdefault(name, type) != type or channel.encoding not in ("cdr", "ros1"):
            return None
        for topic, read in _NOTES.items():
            if topic.type == type and name.endswith(f"/{topic.name}"):
                decode, notes = message_reader(channel), self.all_notes[name]
                return lambda place, _, data: notes.append((place, read(decode(data))))
        if type == topics.TRAJECTORY.type:
            self.kinds[name] = PATH
            return partial(self._take_path, name, message_reader(channel))
        if type not in SIGNALS:
            return None
        kind = SIGNALS[type].kind
        is_command = name.endswith("_attitude_thrust") or is_named(name, self.options.commands)
        if kind == ATTITUDE and not is_command:  # an Imu is mostly just that
            return None
        is_target = type == topics.REFERENCE.type and name.endswith(f"/{topics.REFERENCE.name}")
        self.kinds[name] = TARGET if is_target else kind
        return self._sample_taker(channel)

    def _sample_taker(self, channel: Channel) -> Taker:
        read, add = sample_reader(channel), self.streams[channel.topic].add
        seen = self._frames[channel.topic]

        def take(place: int, received: float, data: bytes) -> None:
            stamp, frames, values = read(data)
            add(place, received, stamp, values)
            if len(seen) < _MAX_FRAMES:
                seen.add(frames)

        return take

    def _take_path(
        self, name: str, decode: Callable[[bytes], Any], place: int, received: float, data: bytes
    ) -> None:
        """Each trajectory takes the place of what was still to come of the one before."""
        ours = f"{name.rpartition('/')[0]}/{topics.CONTROLLER_EVENTS.name}" in self.types
        if ours and not is_named(name, self.options.reference):  # that records its reference itself
            return
        message, stream = decode(data), self.streams[name]
        start = seconds_of(message.header.stamp) or received
        points = [(start + seconds_of(p.time_from_start), p.transforms[0]) for p in message.points]
        if start >= self._path_starts.get(name, math.inf):
            stream.forget_from(points[0][0] if points else start)
        self._path_starts[name] = start
        for time, to in points:
            stream.add(place, received + time - start, time, pose_of(to.translation, to.rotation))
