"""The messages to and from one controller in a bag, as they were sent: nothing is cleaned."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neural_ctrl_ros.learning.handover import checksum_of
from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.bags.channel import Channel
from neural_ctrl_ros.logs.bags.decoding import message_reader, sample_reader
from neural_ctrl_ros.logs.bags.storage import bag_messages
from neural_ctrl_ros.logs.events import parse_event
from neural_ctrl_ros.logs.messages import trajectory_of
from neural_ctrl_ros.logs.stream import Stream
from neural_ctrl_ros.signals.log import Event
from neural_ctrl_ros.trajectories.trajectory import Trajectory

_TOGETHER = 50  # places in a bag; messages with one stamp that are further apart are of two passes


class Traffic:
    """Each event and trajectory comes with its place in the bag. Thrust is for a mass of 1 kg."""

    def __init__(self, bag: Path, namespace: str) -> None:
        self.odometry, self.commands, self.shadows, self._references = (Stream() for _ in range(4))
        self.events: list[tuple[int, Event]] = []
        self.trajectories: list[tuple[int, Trajectory]] = []
        self.models: dict[int, Any] = {}  # by checksum
        self._namespace = namespace
        taker_of = cache(self._taker)
        for place, (channel, _, data) in enumerate(bag_messages(bag, lambda _: None)):
            if take := taker_of(channel):
                with suppress(Exception):  # `read_log` has counted those that cannot be read
                    take(place, data)

    @property
    def steps(self) -> Stream:
        """Each step publishes `reference`. In lock-step, commands also go out without a step."""
        return self._references or self.commands

    def _taker(self, channel: Channel) -> Callable[[int, bytes], None] | None:
        def carries(topic: topics.Topic) -> bool:
            return (channel.topic, channel.type) == (f"{self._namespace}/{topic.name}", topic.type)

        streams = {topics.ODOM: self.odometry, topics.REFERENCE: self._references}
        for by_attitude in (False, True):
            streams[topics.command_topic(by_attitude)] = self.commands
            streams[topics.command_topic(by_attitude, shadow=True)] = self.shadows
        for topic in filter(carries, streams):
            read, add = sample_reader(channel), streams[topic].add
            return lambda place, data: add(place, 0.0, *read(data)[::2])
        if any(map(carries, (topics.TRAJECTORY, topics.MODEL, topics.CONTROLLER_EVENTS))):
            decode = message_reader(channel)
            return lambda place, data: self._keep(channel.type, place, decode(data))
        return None

    def _keep(self, type: str, place: int, message: Any) -> None:
        if type == topics.CONTROLLER_EVENTS.type:
            self.events.append((place, parse_event(message)))
        elif type == topics.MODEL.type:
            self.models[checksum_of(message)] = message
        elif trajectory := trajectory_of(message):
            self.trajectories.append((place, trajectory))


def rows_at(stream: Stream, steps: Stream, wanted: NDArray[np.bool_]) -> NDArray[np.intp]:
    """For each wanted step, the row of `stream` that has its stamp; otherwise -1."""
    if not stream:
        return np.full(len(steps), -1)
    order = np.argsort(stream.stamps, kind="stable")
    stamps, places = stream.stamps[order], stream.places
    first, end = (np.searchsorted(stamps, steps.stamps, side) for side in ("left", "right"))
    rows = np.where(wanted & (first < end), order[np.minimum(first, len(order) - 1)], -1)
    taken = set()
    for step in np.flatnonzero(wanted & (end - first > 1)):
        twins = order[first[step] : end[step]]
        distances = np.abs(places[twins] - steps.places[step])
        near = twins[distances <= distances.min() + _TOGETHER]
        rows[step] = next((row for row in near if row not in taken), near[-1])
        taken.add(rows[step])
    return rows
