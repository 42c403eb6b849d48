"""A long run, tenth by tenth, and whether anything in it grew or drifted."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.forward import nominal_model
from neural_ctrl_ros.signals.log import Log, Series
from neural_ctrl_ros.signals.metrics import distances_of, scored_from, tracking_error
from neural_ctrl_ros.studies.soak.samples import Sample

PARTS = 10
# The first part is for learning, and for queues to fill.
_EARLY, _LATE = slice(1, 4), slice(7, None)
_MAX_MEGABYTES, _MAX_GROWTH = 250.0, 5.0
_MAX_ERROR_RATIO, _MAX_RESIDUAL_RATIO = 1.2, 2.0
_MAX_SHIFT = 0.5  # of how wrong a vehicle file may be in that parameter
_CATCHING_UP = 10.0  # s

Rows = dict[str, list[float]]  # a value for each part; NaN where none is known


@dataclass(frozen=True)
class Endurance:
    hours: list[float]  # at which each part ends
    megabytes: Rows  # the most, by node
    errors: Rows
    law: Rows  # what it reports having learned; means
    model: Rows
    cpu_minutes: dict[str, float]
    failures: list[str]


def judge(log: Log, samples: list[Sample], duration: float) -> Endurance:
    ends = np.linspace(0, duration, PARTS + 1)[1:]
    error = _scored_error(log, duration)
    distances = np.split(distances_of(error), np.searchsorted(error.times, ends[:-1]))
    errors = {
        "RMS, cm": [100 * math.sqrt(_mean(part**2)) for part in distances],
        "worst, cm": [100 * float(part.max(initial=0.0)) for part in distances],
    }
    megabytes = {
        name: [max(part, default=math.nan) for part in parts]
        for name, parts in _by_part(((s.time, s.megabytes) for s in samples), ends).items()
    }
    model = _means(((s.time, s.model | {"residual": s.residual}) for s in samples), ends)
    failures = [
        *(f"{event.kind} at {event.time:.0f} s: {event.message}" for event in log.interventions),
        *_gaps(log, duration),
        *(f"{name} did not last" for name in megabytes if name not in samples[-1].megabytes),
        *_growth(megabytes),
        *_rise("the RMS error", errors["RMS, cm"], _MAX_ERROR_RATIO),
        *_rise("the norm of the residual's weights", model["residual"], _MAX_RESIDUAL_RATIO),
        *_shifts(log, model),
    ]
    cpu = {name: seconds / 60 for each in samples for name, seconds in each.cpu_seconds.items()}
    law = _means(log.learned, ends)
    return Endurance((ends / 3600).tolist(), megabytes, errors, law, model, cpu, failures)


def _scored_error(log: Log, duration: float) -> Series:
    """Lock-step does not wait for a path that is asked for, so each begins with catching up."""
    error = tracking_error(log).between(scored_from(log), duration)
    starts = np.array([-np.inf, *(each.time for each in log.events if each.kind == "trajectory")])
    scored = error.times - starts[np.searchsorted(starts, error.times, "right") - 1] > _CATCHING_UP
    return Series(error.times[scored], error.values[scored])


def _gaps(log: Log, duration: float) -> Iterator[str]:
    period = float(np.median(np.diff(log.states.times)))
    for name in ("states", "commands", "reference"):
        if (missing := round(duration / period) - len(getattr(log, name))) > 0:
            yield f"the bag lacks {missing:,} steps of the {name}"


def _growth(megabytes: Rows) -> Iterator[str]:
    for name, row in megabytes.items():
        if (most := np.nanmax(row)) > _MAX_MEGABYTES:
            yield f"{name} took {most:.0f} MB; the limit is {_MAX_MEGABYTES:.0f}"
        if (growth := np.fmax.reduce(row[_LATE]) - np.fmax.reduce(row[_EARLY])) > _MAX_GROWTH:
            yield f"{name} grew by {growth:.0f} MB"


def _rise(what: str, row: list[float], limit: float) -> Iterator[str]:
    early, late = _mean(row[_EARLY]), _mean(row[_LATE])
    if late > limit * early > 0:
        yield f"{what} rose from {early:.3g} to {late:.3g}"


def _shifts(log: Log, model: Rows) -> Iterator[str]:
    nominal = nominal_model(log.vehicle) if log.vehicle else None
    for parameter in nominal.physics.parameters if nominal else ():
        if parameter.name not in model:
            yield "no model was learned"
            return
        early, late = (_mean(model[parameter.name][part]) for part in (_EARLY, _LATE))
        shift = math.log(late / early) if parameter.relative else late - early
        if abs(shift) > _MAX_SHIFT * parameter.spread:
            yield f"{parameter.name} drifted from {early:.3g} to {late:.3g}"


def _by_part(
    dated: Iterable[tuple[float, dict[str, float]]], ends: Array
) -> dict[str, list[list[float]]]:
    parts: dict[str, list[list[float]]] = {}
    for time, values in dated:
        index = int(np.searchsorted(ends[:-1], time))
        for name, value in values.items():
            parts.setdefault(name, [[] for _ in ends])[index].append(value)
    return parts


def _means(dated: Iterable[tuple[float, dict[str, float]]], ends: Array) -> Rows:
    return {name: list(map(_mean, parts)) for name, parts in _by_part(dated, ends).items()}


def _mean(values: list[float] | Array) -> float:
    known = np.asarray(values)[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan
