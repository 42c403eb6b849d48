"""A measured value, and the statistics that give it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from neural_ctrl_ros.logs.passes import Rows
from neural_ctrl_ros.maths.records import Array

_BLOCKS, _RESAMPLINGS = 20, 200


@dataclass(frozen=True)
class Timing:
    name: str
    value: float
    unit: str
    target: str = ""
    spread: tuple[float, float] | None = None  # of repeats: their range, or 90 % of them


def median_of(name: str, repeats: Sequence[float], unit: str, target: str = "") -> Timing:
    return Timing(name, float(np.median(repeats)), unit, target, (min(repeats), max(repeats)))


def latencies(sent: Sequence[int], answered: Mapping[int, int]) -> Array:
    """Seconds for each sample. One without an answer waits for that of a later one, if any."""
    times = np.array([answered[s] - sent[0] if s in answered else np.inf for s in sent])
    first = np.minimum.accumulate(times[::-1])[::-1]
    return (first - (np.array(sent) - sent[0])) / 1e9  # type: ignore[no-any-return]


def percentile(values: Array, percent: float) -> float:
    return float(np.percentile(values, percent, method="higher"))


def paired_ratio(name: str, ours: Array, theirs: Array, percent: float, target: str) -> Timing:
    """Of samples taken in turn. Stalls come in bursts, so whole stretches are resampled."""

    def ratio(rows: Rows | slice) -> float:
        return percentile(ours[rows], percent) / percentile(theirs[rows], percent)

    blocks = np.array_split(np.arange(len(ours)), _BLOCKS)
    draws = np.random.default_rng(0).integers(_BLOCKS, size=(_RESAMPLINGS, _BLOCKS))
    ratios = np.array([ratio(np.concatenate([blocks[i] for i in draw])) for draw in draws])
    spread = (percentile(ratios, 5), percentile(ratios, 95))
    return Timing(name, ratio(slice(None)), "×", target, spread)
