"""The very inputs of our controller, from its events."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.inputs.inferred import reference_of
from neural_ctrl_ros.logs.inputs.placing import DROPPED, Placer
from neural_ctrl_ros.logs.inputs.script import Cue, Hole, Script
from neural_ctrl_ros.logs.inputs.traffic import Traffic, rows_at
from neural_ctrl_ros.logs.recording import LARGEST
from neural_ctrl_ros.logs.stream import Stream
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.signals.log import Event, Log
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.trajectories.trajectory import MAX_DURATION, Trajectory
from neural_ctrl_ros.vehicles.drive import COMMAND_SIZE
from neural_ctrl_ros.vehicles.motion import STATE_SIZE
from neural_ctrl_ros.vehicles.multirotor_drive import THRUST
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_PLAIN = {
    "activated": ("reset", None),
    "deactivated": ("reset", None),
    "engaged": ("engage", True),
    "disengaged": ("engage", False),
    "cleared": ("clear", None),
    "brake": ("brake", None),
    "position_lost": ("lose_position", None),
}
_NEAR = 10  # trajectories, around an event's place in the bag


def recorded_script(log: Log, vehicle: Vehicle, traffic: Traffic) -> Script:
    steps = traffic.steps
    times, reader = steps.stamps.copy(), _CueReader(log, traffic)
    placer, waits, cues = Placer(times), _Waits(len(times)), []
    try:
        for place, event in traffic.events:
            row = placer.row_of(event)
            waits.note(event, row)
            cues += [Cue(row, *cue) for cue in reader.cues(place, event)]
        mass = float(cues[0].value["vehicle"]["mass"]) if vehicle.takes_attitude else 1.0
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"{log.name}: its {topics.CONTROLLER_EVENTS.name} are damaged, or of another version "
            f"({error!r:.80}): give --state to replay it without them"
        ) from None

    always, waiting = np.ones(len(times), bool), waits.among(times)
    heard, sent = (
        rows_at(traffic.odometry, steps, ~waiting),
        rows_at(traffic.commands, steps, always),
    )
    commands = _values(traffic.commands, sent, COMMAND_SIZE)
    shadows = _values(traffic.shadows, rows_at(traffic.shadows, steps, always), COMMAND_SIZE)
    for values in (commands, shadows):
        values[:, THRUST] *= mass
    unheard = _runs(times, (heard < 0) & ~waiting, "odometry messages")
    breaks = [*placer.holes(), *unheard]
    return Script(
        log,
        vehicle,
        times,
        heard >= 0,
        _values(traffic.odometry, heard, STATE_SIZE),
        commands,
        shadows,
        _resumed([cues[0]._replace(row=0), *cues[1:]], times, breaks),
        sorted([*breaks, *_runs(times, sent < 0, "commands"), *reader.holes]),
        is_ours=True,
    )


class _CueReader:
    def __init__(self, log: Log, traffic: Traffic) -> None:
        self.holes: list[Hole] = []
        self._log, self._traffic, self._configured = log, traffic, False
        self._places = [place for place, _ in traffic.trajectories]
        self._by_checksum = {crc32(t.knots.tobytes()): t for _, t in traffic.trajectories}

    def cues(self, place: int, event: Event) -> Iterator[tuple[str, Any]]:
        kind, data = event.kind, event.data
        if kind == "configured" or (kind == "reminder" and not self._configured):
            if kind == "reminder":  # otherwise it tells nothing new
                self._lacks(event, "the events up to the one")
            self._configured = True
            needed = {key: data[key] for key in ("controller", "vehicle", "parameters")}
            yield from (("configure", needed), ("engage", data["engaged"]))
        elif not self._configured:
            return
        elif kind in _PLAIN:
            yield _PLAIN[kind]
        elif kind == "parameters":
            yield kind, data["changes"]
        elif kind == "nudge":
            yield kind, data["velocity"]
        elif kind == "goal":
            knots = np.array([data["knot"]], float)
            yield "follow", (Trajectory(knots), float(data["start"]))
        elif kind == "trajectory":
            yield "follow", self._trajectory(place, event)
        elif kind == "model":
            found = [self._traffic.models.get(checksum) for checksum in data.get("crc32", [None])]
            if not all(found):
                self._lacks(event, "the model")
            yield kind, [message for message in found if message]

    def _trajectory(self, place: int, event: Event) -> tuple[Trajectory, float]:
        """Another kind of processor may round its last digits otherwise, and miss the checksum."""
        start = float(event.data["start"])
        if found := self._by_checksum.get(event.data["crc32"]):
            return found, start
        after = bisect_left(self._places, place)
        near = self._traffic.trajectories[max(after - _NEAR, 0) : after + 1]
        for _, found in sorted(near, key=lambda item: (item[0] > place, abs(item[0] - place))):
            if event.message == f"{len(found.knots)} points over {found.duration:.1f} s":
                return found, start
        self._lacks(event, "the trajectory")
        odometry = self._log.odometry
        first = float(np.clip(event.time, *odometry.times[[0, -1]])) - 1
        first = float(odometry.times[odometry.times.searchsorted(first)])
        ahead = odometry.between(first, first + MAX_DURATION - 1)
        return reference_of(replace(self._log, odometry=ahead))

    def _lacks(self, event: Event, what: str) -> None:
        self.holes.append(Hole(event.time, event.time, what))


class _Waits:
    """A step has no odometry from a fault of the odometry until the next `recovered`."""

    def __init__(self, count: int) -> None:
        self._changes = np.full(count + 2, np.nan)
        self._changes[0] = False

    def among(self, times: Array) -> NDArray[np.bool_]:
        """A wait always moves time on. A step that does not had odometry that came too late."""
        known = np.where(np.isnan(self._changes), 0, np.arange(len(self._changes)))
        waiting = self._changes[np.maximum.accumulate(known)][:-2] > 0
        for first, end in _spans(waiting):
            reached = np.maximum.accumulate(times[first:end])
            waiting[first + 1 : end] = times[first + 1 : end] > reached[:-1]
        return waiting

    def note(self, event: Event, row: int) -> None:
        fault = event.data.get("fault")
        if fault in DROPPED:
            self._changes[row + (event.step > 0)] = True
        elif fault in ("gap", "stale"):
            self._changes[row] = True
        elif event.kind in ("recovered", "activated"):
            self._changes[row : row + 2] = False, np.nan


def _values(stream: Stream, rows: NDArray[np.intp], width: int) -> Array:
    values = np.full((len(rows), width), np.nan)
    if stream:
        values[rows >= 0] = stream.values[rows[rows >= 0]].clip(-LARGEST, LARGEST)
    return values


def _spans(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The first row and the end of each run of true values."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def _runs(times: Array, missing: NDArray[np.bool_], what: str) -> list[Hole]:
    return [
        Hole(times[first], times[end - 1], f"{end - first:,} of the {what}")
        for first, end in _spans(missing)
    ]


def _resumed(cues: list[Cue], times: Array, holes: list[Hole]) -> list[Cue]:
    """A long hole passes for a loss of odometry, which drops the reference. So give it again."""
    again = []
    guiding = [cue for cue in cues if cue.kind in ("follow", "brake", "nudge", "reset", "engage")]
    rows, reached = [cue.row for cue in guiding], np.maximum.accumulate(times)
    for hole in (hole for hole in holes if times[-1] > hole.end > hole.start):
        row = int(reached.searchsorted(hole.end, "right")) + 1
        last = bisect_left(rows, row + 1) - 1
        if last >= 0 and guiding[last].kind == "follow":
            again.append(guiding[last]._replace(row=row))
    return sorted([*cues, *again], key=lambda cue: cue.row) if again else cues
