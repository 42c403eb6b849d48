"""The topics of a bag that can hold a state, a reference or commands, decoded by their type."""

import json
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.msg import normalize_msgtype

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.bags.channel import Channel
from neural_ctrl_ros.logs.bags.storage import bag_messages, payload_of
from neural_ctrl_ros.logs.messages import command_of, pose_of, seconds_of, state_of
from neural_ctrl_ros.logs.options import LogOptions
from neural_ctrl_ros.logs.recording import Recording, Stream
from neural_ctrl_ros.models.update import Update
from neural_ctrl_ros.signals.log import Event

Taker = Callable[[int, float, bytes], None]  # of a place, a receive time and a message's bytes
STATE, POSE, TARGET, PATH = "state", "pose", "target", "path"
WRENCH, ATTITUDE, TWIST, VOLTAGE = "wrench", "attitude", "twist", "voltage"
_SIZE_CHECKS = 2**18  # messages between them


def _pose(position: Any, q: Any) -> tuple[float, ...]:
    return (position.x, position.y, position.z, q.w, q.x, q.y, q.z)


def _six(first: Any, second: Any) -> tuple[float, ...]:
    return (first.x, first.y, first.z, second.x, second.y, second.z)


def _turtle(pose: Any) -> tuple[float, ...]:
    turn = (math.cos(pose.theta / 2), 0, 0, math.sin(pose.theta / 2))
    return (pose.x, pose.y, 0, *turn, pose.linear_velocity, 0, 0, 0, 0, pose.angular_velocity)


_COMMAND = partial(command_of, mass=1.0)  # scaled once the vehicle is known
_BY_TYPE: dict[str, tuple[str, Callable[[Any], tuple[float, ...]]]] = {
    "nav_msgs/msg/Odometry": (STATE, state_of),
    "turtlesim/msg/Pose": (STATE, _turtle),
    "geometry_msgs/msg/PoseStamped": (POSE, lambda m: _pose(m.pose.position, m.pose.orientation)),
    "geometry_msgs/msg/Pose": (POSE, lambda m: _pose(m.position, m.orientation)),
    "geometry_msgs/msg/PoseWithCovarianceStamped": (
        POSE,
        lambda m: _pose(m.pose.pose.position, m.pose.pose.orientation),
    ),
    "geometry_msgs/msg/TransformStamped": (
        POSE,
        lambda m: _pose(m.transform.translation, m.transform.rotation),
    ),
    "geometry_msgs/msg/WrenchStamped": (WRENCH, _COMMAND),
    "geometry_msgs/msg/Wrench": (WRENCH, lambda m: (*_six(m.force, m.torque), 0, 0, 0, 0, 0)),
    "geometry_msgs/msg/TwistStamped": (TWIST, lambda m: _six(m.twist.linear, m.twist.angular)),
    "geometry_msgs/msg/Twist": (TWIST, lambda m: _six(m.linear, m.angular)),
    "sensor_msgs/msg/BatteryState": (VOLTAGE, lambda m: (m.voltage,)),
}


def _event_of(message: Any) -> Event:
    event = Event.from_json(message.data)
    return replace(event, time=float(event.time), kind=str(event.kind), data=dict(event.data))


def _law_state_of(message: Any) -> tuple[float, dict[str, float]]:
    state = json.loads(message.data)
    return float(state["time"]), dict(state["values"])


_NOTES: dict[topics.Topic, Callable[[Any], Any]] = {
    topics.CONTROLLER_EVENTS: _event_of,
    topics.LAW_STATE: _law_state_of,
    topics.MODEL: lambda message: Update.summary_from_bytes(message.data.tobytes()),
}


class BagContents(Recording):
    """Topics are named with a leading slash."""

    def __init__(self, path: Path, options: LogOptions) -> None:
        super().__init__(path, options)
        self.types: dict[str, str] = {}  # of every topic
        self.kinds: dict[str, str] = {}  # of those that are decoded
        self.frames: dict[str, set[tuple[str, str]]] = {}  # of states and poses
        self._standard = get_typestore(Stores.ROS2_JAZZY)
        self._path_starts: dict[str, float] = {}
        self._read()

    def of_kind(self, *kinds: str) -> list[str]:
        return self.present(*(name for name, kind in self.kinds.items() if kind in kinds))

    def _read(self) -> None:
        takers: dict[Channel, Taker | None] = {}
        unreadable: Counter[str] = Counter()
        for place, (channel, received, data) in enumerate(bag_messages(self.path, self.warn)):
            try:
                if channel not in takers:
                    takers[channel] = self._taker(channel)
                if take := takers[channel]:
                    take(place, received / 1e9, data)
            except Exception:  # anyone may publish anything, and each decoder fails in its own way
                unreadable[channel.topic] += 1
                takers.setdefault(channel, None)
            if not place % _SIZE_CHECKS:
                self.check_size()
        for name, count in unreadable.items():
            self.warn(f"{name}: left out {count} unreadable messages")

    def _taker(self, channel: Channel) -> Taker | None:
        name, type = f"/{channel.topic.lstrip('/')}", normalize_msgtype(channel.type)
        if self.types.setdefault(name, type) != type or channel.encoding not in ("cdr", "ros1"):
            return None
        for topic, read in _NOTES.items():
            if topic.type == type and name.endswith(f"/{topic.name}"):
                decode, notes = self._decoder(channel, type), self.all_notes[name]
                return lambda place, _, data: notes.append((place, read(decode(data))))
        if type == topics.TRAJECTORY.type:
            self.kinds[name] = PATH
            return partial(self._take_path, name, self._decoder(channel, type))
        if type == topics.CMD_ATTITUDE_THRUST.type:  # an Imu, which is mostly just that
            if not name.endswith("_attitude_thrust") and not _is(name, self.options.commands):
                return None
            kind, numbers = ATTITUDE, _COMMAND
        elif type == topics.REFERENCE.type and name.endswith(f"/{topics.REFERENCE.name}"):
            kind, numbers = TARGET, lambda m: pose_of(m.pose.position, m.pose.orientation)  # type: ignore[assignment]
        elif type in _BY_TYPE:
            kind, numbers = _BY_TYPE[type]  # type: ignore[assignment]
        else:
            return None
        self.kinds[name] = kind
        frames = self.frames.setdefault(name, set())
        return partial(_take, self._decoder(channel, type), numbers, self.streams[name], frames)

    def _decoder(self, channel: Channel, type: str) -> Callable[[bytes], Any]:
        store = self._standard
        if channel.encoding == "ros1" or type not in store.types:
            store = get_typestore(Stores.EMPTY)
            store.register(get_types_from_msg(channel.definition, type))
        if channel.encoding == "ros1":
            return lambda data: store.deserialize_ros1(data, type)
        return lambda data: store.deserialize_cdr(payload_of(data), type)

    def _take_path(
        self, name: str, decode: Callable[[bytes], Any], place: int, received: float, data: bytes
    ) -> None:
        """Each trajectory takes the place of what was still to come of the one before."""
        ours = f"{name.rpartition('/')[0]}/{topics.CONTROLLER_EVENTS.name}" in self.types
        if ours and not _is(name, self.options.reference):  # that records its reference itself
            return
        message, stream = decode(data), self.streams[name]
        start = seconds_of(message.header.stamp) or received
        points = [(start + seconds_of(p.time_from_start), p.transforms[0]) for p in message.points]
        if start >= self._path_starts.get(name, math.inf):
            stream.forget_from(points[0][0] if points else start)
        self._path_starts[name] = start
        for time, to in points:
            stream.add(place, received + time - start, time, pose_of(to.translation, to.rotation))


def _take(
    decode: Callable[[bytes], Any],
    numbers: Callable[[Any], tuple[float, ...]],
    stream: Stream,
    frames: set[tuple[str, str]],
    place: int,
    received: float,
    data: bytes,
) -> None:
    message, stamp = decode(data), math.nan
    if header := getattr(message, "header", None):
        stamp = seconds_of(header.stamp)
        if len(frames) < 10:
            frames.add((header.frame_id, getattr(message, "child_frame_id", "")))
    stream.add(place, received, stamp, numbers(message))


def _is(name: str, wanted: str) -> bool:
    return name.strip("/") == wanted.strip("/")
