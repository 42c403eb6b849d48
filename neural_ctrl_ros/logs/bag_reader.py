"""A bag of our recorder, as a `Log`."""

import json
import logging
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.typesys import Stores, get_typestore

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.mcap_messages import mcap_messages
from neural_ctrl_ros.logs.messages import command_of, pose_of, seconds_of, state_of
from neural_ctrl_ros.logs.passes import passes
from neural_ctrl_ros.logs.topics import Topic
from neural_ctrl_ros.models.update import Update
from neural_ctrl_ros.safety.screening import blank_horizontal
from neural_ctrl_ros.signals.log import Event, Log, Series
from neural_ctrl_ros.support.errors import InputError, suggestion
from neural_ctrl_ros.vehicles.catalogue import vehicle_from

_THRUST = 2  # its column among the command values


def _law_state_of(message: Any) -> tuple[float, dict[str, float]]:
    state = json.loads(message.data)
    return float(state["time"]), dict(state["values"])


_command_of = partial(command_of, mass=1.0)  # scaled once the vehicle is known
_SIGNALS: dict[Topic, Callable[[Any], tuple[float, ...]]] = {
    topics.ODOM: state_of,
    topics.GROUND_TRUTH: state_of,
    topics.REFERENCE: lambda message: pose_of(message.pose.position, message.pose.orientation),
    topics.CMD_WRENCH: _command_of,
    topics.APPLIED_WRENCH: _command_of,
    topics.SHADOW_WRENCH: _command_of,
    topics.CMD_ATTITUDE_THRUST: _command_of,
    topics.SHADOW_ATTITUDE_THRUST: _command_of,
}
_NOTES: dict[Topic, Callable[[Any], Any]] = {
    topics.CONTROLLER_EVENTS: lambda message: Event.from_json(message.data),
    topics.LAW_STATE: _law_state_of,
    topics.MODEL: lambda message: Update.summary_from_bytes(message.data.tobytes()),
}


def read_bag(
    folder: Path | str, namespace: str | None = None, pass_number: int | None = None
) -> Log:
    """The intact part of a bag, which is never changed.

    Where the clock went back, only one pass is read: the longest, or `pass_number`, from 1.
    Whatever was left out is logged as a warning, and is an event of the kind "recording".
    """
    bag = _Bag(Path(folder))
    bag.choose_namespace(namespace)
    bag.choose_pass(pass_number)
    configured = bag.configuration()
    vehicle = vehicle_from(configured.data["vehicle"], f"{folder}: the recorded vehicle")
    command, shadow_command = (
        (topics.CMD_ATTITUDE_THRUST, topics.SHADOW_ATTITUDE_THRUST)
        if vehicle.takes_attitude
        else (topics.CMD_WRENCH, topics.SHADOW_WRENCH)
    )
    axes = configured.data.get("parameters", {}).get("axes", "x,y")
    if not {"x", "y"} & set(axes.split(",")):
        bag.blank_horizontal()
    odometry, commands, reference = bag.required(topics.ODOM, command, topics.REFERENCE)
    truth, shadow = bag.series(topics.GROUND_TRUTH), bag.series(shadow_command)
    for series in filter(None, (commands, shadow)):
        series.values[:, _THRUST] *= vehicle.mass if vehicle.takes_attitude else 1.0
    times = (truth or odometry).times
    if not ((reference.times >= times[0]) & (reference.times <= times[-1])).any():
        raise InputError(f"{folder}: has no reference at any time at which it has a state")

    events = bag.notes(topics.CONTROLLER_EVENTS)
    events = events if configured in events else [configured, *events]
    for warning in bag.warnings:
        logging.getLogger(__name__).warning("%s: %s", folder, warning)
        events.append(Event(float(times[-1]), events[-1].step, "recording", warning))
    return Log(
        vehicle,
        configured.data["controller"],
        odometry,
        commands,
        reference,
        truth,
        shadow,
        events,
        learned=bag.notes(topics.LAW_STATE),
        rounds=bag.notes(topics.MODEL),
        applied=(not vehicle.takes_attitude and bag.series(topics.APPLIED_WRENCH)) or commands,
    )


class _Bag:
    """The wanted topics, decoded. Each entry begins with its message's place in the bag."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.warnings: list[str] = []
        self._rows: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self._widths: dict[str, int] = {}
        self._notes: dict[str, list[tuple[int, Any]]] = defaultdict(list)
        self._namespace = ""
        self._first, self._end = 0.0, math.inf  # the places of the chosen pass
        self._read()

    def choose_namespace(self, wanted: str | None) -> None:
        ending = f"/{topics.CONTROLLER_EVENTS.name}"
        found = [name.removesuffix(ending) or "/" for name in self._notes if name.endswith(ending)]
        if not found:
            raise self._lacks(f"{topics.CONTROLLER_EVENTS.name}, which name the vehicle")
        if wanted is None and len(found) > 1:
            raise InputError(f"{self.path}: has several namespaces: name one of {', '.join(found)}")
        chosen = found[0] if wanted is None else f"/{wanted.strip('/')}"
        if chosen not in found:
            raise InputError(f"{self.path}: no namespace '{chosen}': {suggestion(chosen, found)}")
        self._namespace = chosen.rstrip("/")

    def choose_pass(self, number: int | None) -> None:
        table = self._table(topics.ODOM)
        found = passes(table[:, 1])
        number = 1 + int(np.argmax([len(rows) for rows in found])) if number is None else number
        if not 1 <= number <= len(found):
            raise InputError(f"{self.path}: has no pass {number}: choose from 1 to {len(found)}")
        if len(found) > 1:
            starts = [0.0, *(table[rows[0], 0] for rows in found[1:]), math.inf]
            self._first, self._end = starts[number - 1 : number + 1]
            self.warnings.append(f"time goes back: reading only pass {number} of {len(found)}")

    def configuration(self) -> Event:
        """The last one before the end of the pass."""
        found = [
            event
            for place, event in self._notes[self._name(topics.CONTROLLER_EVENTS)]
            if event.kind in topics.CONFIGURATIONS and place < self._end
        ]
        if not found or not {"vehicle", "controller"} <= found[-1].data.keys():
            raise self._lacks("'configured' event, which names the vehicle")
        if any(event.message != found[-1].message for event in found):
            self.warnings.append(f"configured more than once: shown as {found[-1].message}")
        originals = [event for event in found if event.kind == "configured"]
        return originals[-1] if originals else replace(found[0], kind="configured")

    def blank_horizontal(self) -> None:
        """Read the odometry as a controller without a position sensor does."""
        for row in self._table(topics.ODOM):
            blank_horizontal(row[2:])

    def required(self, *needed: Topic) -> list[Series]:
        found = [self.series(topic) for topic in needed]
        missing = [self._name(t) for t, series in zip(needed, found, strict=True) if not series]
        if missing:
            raise self._lacks(f"two usable messages on {', '.join(missing)}")
        return [series for series in found if series]

    def series(self, topic: Topic) -> Series | None:
        table = self._table(topic)
        in_pass = (table[:, 0] >= self._first) & (table[:, 0] < self._end)
        rows = np.flatnonzero(in_pass & np.isfinite(table).all(axis=1))
        rows = rows[max(passes(table[rows, 1]), key=len)]
        if dropped := int(in_pass.sum()) - len(rows):
            self.warnings.append(
                f"{self._name(topic)}: left out {dropped} repeated, late or non-finite samples"
            )
        return Series(table[rows, 1], table[rows, 2:]) if len(rows) > 1 else None

    def notes(self, topic: Topic) -> list[Any]:
        notes = self._notes[self._name(topic)]
        return [note for place, note in notes if self._first <= place < self._end]

    def _read(self) -> None:
        decode = get_typestore(Stores.ROS2_JAZZY).deserialize_cdr
        known: dict[tuple[str, str], Topic | None] = {}
        unreadable: Counter[str] = Counter()
        for place, (name, type, data) in enumerate(mcap_messages(self.path, self.warnings.append)):
            if (name, type) not in known:
                matches = (t for t in (*_SIGNALS, *_NOTES) if name.endswith(f"/{t.name}"))
                known[name, type] = next((t for t in matches if t.type == type), None)
            if (topic := known[name, type]) is None:
                continue
            try:
                message: Any = decode(data, type)
                if topic in _NOTES:
                    note = _NOTES[topic](message)
                    self._notes[name].append((place, note))
                else:
                    row = [place, seconds_of(message.header.stamp), *_SIGNALS[topic](message)]
                    self._rows[name].fromlist(row)
                    self._widths[name] = len(row)
            except Exception:  # anyone may publish anything, and each decoder fails in its own way
                unreadable[name] += 1
        self.warnings += [
            f"{name}: left out {n} unreadable messages" for name, n in unreadable.items()
        ]

    def _name(self, topic: Topic) -> str:
        return f"{self._namespace}/{topic.name}"

    def _table(self, topic: Topic) -> Any:
        """Columns of place, stamp and values."""
        name = self._name(topic)
        return np.asarray(self._rows[name]).reshape(-1, self._widths.get(name, 2))

    def _lacks(self, what: str) -> InputError:
        causes = "".join(f" ({warning})" for warning in self.warnings)
        return InputError(
            f"{self.path}: has no {what}: record while the controller is active{causes}"
        )
