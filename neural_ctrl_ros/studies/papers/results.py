"""What reproducing a paper yields: rows of figures, and plots as plain data."""

import math
from dataclasses import dataclass

import numpy as np

from neural_ctrl_ros.maths.records import Array

_MAX_POINTS = 1000  # of one trace; keeps the report small


@dataclass(frozen=True)
class Figure:
    """One number of ours. Lower is better unless the metric says otherwise."""

    paper: str
    scenario: str
    metric: str  # with its unit
    controller: str
    published: float | None  # None where the paper prints none
    measured: float | None  # None where the run diverged, or never converged
    note: str = ""  # labels a stand-in for something that the paper does not give

    def __post_init__(self) -> None:
        known = self.measured is not None and math.isfinite(self.measured)
        object.__setattr__(self, "measured", self.measured if known else None)


@dataclass(frozen=True)
class Trace:
    name: str
    x: Array
    y: Array


@dataclass(frozen=True)
class Plot:
    title: str
    x_label: str
    y_label: str
    traces: tuple[Trace, ...]
    equal_axes: bool = False  # for a path seen from above


@dataclass(frozen=True)
class Reproduction:
    paper: str  # as in `catalogue.PAPERS`
    title: str
    findings: tuple[str, ...]  # what reproduces and what does not, a sentence or two each
    figures: tuple[Figure, ...]
    plots: tuple[Plot, ...]


def rms(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))


def trace(name: str, x: Array, y: Array) -> Trace:
    """A trace thinned to what a plot can show."""
    stride = -(-len(x) // _MAX_POINTS)
    return Trace(name, x[::stride].copy(), y[::stride].copy())
