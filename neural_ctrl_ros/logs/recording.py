"""What a file holds, as it arrived, and the cleaning that is the same for every format."""

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from neural_ctrl_ros.logs.options import LogOptions
from neural_ctrl_ros.logs.passes import passes
from neural_ctrl_ros.logs.stream import Stream
from neural_ctrl_ros.logs.window import cut_to_window
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.signals.alignment import Mask
from neural_ctrl_ros.signals.log import RECORDING, Event, Extra, Log, Series, no_samples
from neural_ctrl_ros.support.errors import InputError, suggestion
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

MAX_SAMPLES = 10_000_000  # of one signal
MAX_HOURS = 100
MAX_RATE = 20_000  # Hz, on average
NONE = "none"  # as the name of a signal: do without it
LARGEST = 1e12
_MAX_LISTED = 30


def finite(values: Array) -> Mask:
    """By value. What is absurdly large does not count."""
    return (values < LARGEST) & (values > -LARGEST)


def complete(values: Array) -> Mask:
    return np.all(finite(values), axis=1)


def any_row(values: Array) -> Mask:
    """For signals in which NaN has a meaning."""
    return np.all(finite(values) | np.isnan(values), axis=1)


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
    return ", ".join(names[:_MAX_LISTED]) + more


def is_named(name: str, wanted: str) -> bool:
    return name.strip("/") == wanted.strip("/")


class Recording:
    def __init__(self, path: Path, options: LogOptions) -> None:
        self.path, self.options = path, options
        self.vehicle = load_vehicle(options.vehicle) if options.vehicle else None
        self.streams: dict[str, Stream] = defaultdict(Stream)
        self.all_notes: dict[str, list[tuple[float, Any]]] = defaultdict(list)  # with their places
        self.warnings: list[str] = []
        self.sources: dict[str, str] = {}
        self.extras: list[Extra] = []
        self.first, self.end = -math.inf, math.inf  # the places of the chosen pass
        self._offsets = no_samples(1)  # of the state's stamps from their receive times

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def refusal(self, problem: str) -> InputError:
        causes = "".join(f" ({warning})" for warning in self.warnings)
        return InputError(f"{self.path}: {problem}{causes}")

    def check_size(self) -> None:
        for name, stream in self.streams.items():
            if len(stream) > MAX_SAMPLES:
                raise InputError(
                    f"{self.path}: {name} has more than the limit of {MAX_SAMPLES:,} samples: "
                    "split the log"
                )

    def present(self, *names: str) -> list[str]:
        return [name for name in names if self.streams.get(name)]

    def choose(self, role: str, *ranks: Sequence[str], allowed: Sequence[str] = ()) -> str:
        """The one that the option `role` names, or else the only one of the best rank, if any."""
        found = list(dict.fromkeys([*(name for rank in ranks for name in rank), *allowed]))
        if (wanted := getattr(self.options, role)) == NONE:
            return ""
        if wanted:
            chosen = next((name for name in found if is_named(name, wanted)), "")
            if not chosen:
                fix = suggestion(wanted, found) if found else "this log has nothing of that kind"
                raise self.refusal(f"--{role} '{wanted}' is not there, or of another type: {fix}")
        else:
            best = next((rank for rank in ranks if rank), [""])
            if len(best) > 1:
                choices = listed([*best, *([] if role == "state" else [NONE])])
                raise self.refusal(f"several fit as the {role}: give --{role} one of {choices}")
            chosen = best[0]
        if chosen:
            others = [name for name in found if name != chosen]
            self.sources[role] = chosen + (f" (or --{role} {listed(others)})" if others else "")
        return chosen

    def choose_pass(self, clock: str) -> None:
        """Keep to one pass of the stamps of `clock`, which also date whatever has no stamp."""
        self.check_size()
        stream, number = self.streams[clock], self.options.pass_number
        dated = np.flatnonzero(finite(stream.stamps))
        found = [dated[rows] for rows in passes(stream.stamps[dated])]
        number = 1 + int(np.argmax([len(rows) for rows in found])) if number is None else number
        if not 1 <= number <= len(found):
            raise InputError(f"{self.path}: has no pass {number}: choose from 1 to {len(found)}")
        if len(found) > 1:
            starts = [-math.inf, *(stream.places[rows[0]] for rows in found[1:]), math.inf]
            self.first, self.end = starts[number - 1 : number + 1]
            self.warn(f"time goes back or jumps: reading only pass {number} of {len(found)}")
        rows = found[number - 1]
        received = np.maximum.accumulate(stream.received[rows])
        self._offsets = Series(received, (stream.stamps[rows] - received)[:, None])

    def dated(self, received: Array) -> Array:
        """Receive times, on the clock of the state's stamps."""
        return received + self._offsets.at(received)[:, 0] if self._offsets else received

    def in_pass(self, stream: Stream) -> Mask:
        return (stream.places >= self.first) & (stream.places < self.end)

    def arrivals(self, name: str) -> Array:
        stream = self.streams[name]
        return np.column_stack([stream.stamps, stream.received])[self.in_pass(stream)]

    def series(
        self, name: str, usable: Callable[[Array], Mask] = complete, quietly: bool = False
    ) -> Series:
        """The usable samples of the pass whose stamps rise."""
        if not (stream := self.streams.get(name)):
            return no_samples(1)
        times, values, in_pass = stream.stamps, stream.values, self.in_pass(stream)
        if undated := np.isnan(times).all():
            times = self.dated(stream.received)
        rows = np.flatnonzero(in_pass & finite(times) & usable(values))
        repeats = int(np.sum(np.diff(times[rows]) == 0)) if undated else 0  # received together
        rows = rows[max(passes(times[rows]), key=len)]
        if (dropped := int(in_pass.sum()) - len(rows) - repeats) > 0 and not quietly:
            self.warn(f"{name}: left out {dropped} repeated, late or non-finite samples")
        return Series(times[rows], values if len(rows) == len(values) else values[rows])

    def notes(self, name: str) -> list[Any]:
        return [note for place, note in self.all_notes[name] if self.first <= place < self.end]

    def show(self, title: str, unit: str, names: Sequence[str], series: Series) -> None:
        """Add the columns that are ever other than zero to the log's extras."""
        used = np.flatnonzero((np.abs(series.values) > 0).any(axis=0))
        if len(series) > 1 and len(used):
            kept = Series(series.times, series.values[:, used])
            self.extras.append(Extra(title, unit, tuple(names[i] for i in used.tolist()), kept))

    def finish(self, log: Log) -> Log:
        """The log within its window, with its sources and the warnings."""
        if len(log.odometry) < 2:
            raise self.refusal(f"has no two usable samples of the state, {self.sources['state']}")
        times = log.states.times
        if times[-1] - times[0] > 3600 * MAX_HOURS:
            raise self.refusal(f"lasts longer than the limit of {MAX_HOURS} hours: split it")
        if len(times) - 1 > MAX_RATE * (times[-1] - times[0]):
            raise self.refusal(
                f"its state comes faster than the limit of {MAX_RATE:,} Hz: check its time's unit"
            )
        if log.reference and not log.reference.between(times[0], times[-1]):
            self.warn("the reference is left out: it has no sample while there is a state")
            log = replace(log, reference=no_samples(4))
        whole = self.path.absolute()
        name = (
            (whole.parent if whole.name == "bag" else whole).name.encode(errors="replace").decode()
        )
        log = replace(log, name=name, sources=self.sources, extras=self.extras)
        log = cut_to_window(log, self.options.start, self.options.end, self.path)
        time, step = float(log.states.times[-1]), log.events[-1].step if log.events else 0
        for warning in self.warnings:
            logging.getLogger(__name__).warning("%s: %s", self.path, warning)
        warnings = [Event(time, step, RECORDING, warning) for warning in self.warnings]
        return replace(log, events=[*log.events, *warnings])
