"""The messages to and from one controller in a bag, as they were sent: nothing is cleaned."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rosbags.typesys import Stores, get_typestore

from neural_ctrl_ros.learning.handover import checksum_of
from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.bags.storage import bag_messages, payload_of
from neural_ctrl_ros.logs.messages import command_of, seconds_of, state_of, trajectory_of
from neural_ctrl_ros.logs.recording import Stream
from neural_ctrl_ros.signals.log import Event
from neural_ctrl_ros.trajectories.trajectory import Trajectory

_TOGETHER = 50  # places in a bag; messages with one stamp that are further apart are of two passes


class Traffic:
    """Each event and trajectory comes with its place in the bag. Thrust is for a mass of 1 kg."""

    def __init__(self, path: Path, namespace: str) -> None:
        self.odometry, self.commands, self.shadows, self._references = (Stream() for _ in range(4))
        self.events: list[tuple[int, Event]] = []
        self.trajectories: list[tuple[int, Trajectory]] = []
        self.models: dict[int, Any] = {}  # by checksum
        takers = {f"{namespace}/{t.name}": (t.type, take) for t, take in self._takers().items()}
        decode = get_typestore(Stores.ROS2_JAZZY).deserialize_cdr
        path = path.parent if path.name == "metadata.yaml" else path
        bag = path / "bag" if (path / "bag").is_dir() else path
        for place, (channel, _, data) in enumerate(bag_messages(bag, lambda _: None)):
            type, take = takers.get(f"/{channel.topic.lstrip('/')}", ("", None))
            if take and type == channel.type:
                with suppress(Exception):  # `read_log` has counted those that cannot be read
                    take(place, decode(payload_of(data), type))

    @property
    def steps(self) -> Stream:
        """Each step publishes `reference`. In lock-step, commands also go out without a step."""
        return self._references or self.commands

    def _takers(self) -> dict[topics.Topic, Callable[[int, Any], None]]:
        def stamped(stream: Stream, numbers: Callable[[Any], Any]) -> Callable[[int, Any], None]:
            return lambda place, m: stream.add(place, 0.0, seconds_of(m.header.stamp), numbers(m))

        def take_trajectory(place: int, message: Any) -> None:
            if trajectory := trajectory_of(message):
                self.trajectories.append((place, trajectory))

        return {
            topics.ODOM: stamped(self.odometry, state_of),
            topics.REFERENCE: stamped(self._references, lambda _: (0.0,)),
            **{
                topics.command_topic(by_attitude, shadow): stamped(
                    self.shadows if shadow else self.commands, lambda m: command_of(m, 1.0)
                )
                for by_attitude in (False, True)
                for shadow in (False, True)
            },
            topics.TRAJECTORY: take_trajectory,
            topics.MODEL: lambda _, message: self.models.update({checksum_of(message): message}),
            topics.CONTROLLER_EVENTS: lambda place, message: self.events.append(
                (place, Event.from_json(message.data))
            ),
        }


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
