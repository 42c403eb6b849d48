"""What a fit says: each parameter with its doubt, their common scale, and the axes that moved."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from neural_ctrl_ros.learning.windows import Windows
from neural_ctrl_ros.models.forward import ForwardModel, nominal_model
from neural_ctrl_ros.models.physics import Doubt

_AXES = ("surge", "sway", "heave", "roll", "pitch", "yaw")
_FORCES = ("inertia_", "linear_drag_", "quadratic_drag_", "net_buoyancy", "righting_", "thruster_")
_DETERMINED = 0.5  # the doubt that is left, over the vehicle file's
_SURE_DRAG = 0.1  # likewise for a drag at the usual speed, over its value
_LEAST_SWING = 0.04  # m/s or rad/s, as a standard deviation
_SLOWEST = 0.1  # m/s or rad/s at which a drag is quoted


@dataclass(frozen=True)
class Estimate:
    name: str
    unit: str
    nominal: float
    value: float
    deviation: float  # one standard deviation, with an allowance for what the physics lacks
    determined: bool  # by the data, rather than by the vehicle file
    at_bound: bool = False
    note: str = ""


@dataclass(frozen=True)
class Axis:
    name: str
    unit: str
    measured: bool
    speed: float  # RMS, without the noise
    swing: float  # standard deviation, likewise

    @property
    def excited(self) -> bool:
        return self.swing >= _LEAST_SWING


class Anchor:
    """Motion stays the same if all forces and inertias are scaled alike. This fixes that scale."""

    def __init__(self, model: ForwardModel) -> None:
        self._values = model.values
        self._gains = [name for name in model.values if name.startswith("thruster_")]
        mean = float(np.mean([model.values[name] for name in self._gains] or [1.0]))
        self._scale = mean if mean > 0.1 else 1.0  # reversed thrusters leave nothing to go by
        self.text = (
            "the thrusters' mean gain is taken as 1, so masses, drags and buoyancy are in the "
            "newtons of the vehicle file's thrust curves"
            if self._gains
            else "mass and inertia are taken as the vehicle file's, so the gains are of thrust "
            "over mass and of torque over inertia"
        )

    def applied(self, model: ForwardModel, doubt: Doubt) -> ForwardModel:
        values = {
            p.name: min(max(model.values[p.name] / self._divisor(p.name), p.lowest), p.highest)
            for p in model.physics.parameters
        }
        return replace(model, values=values, deviations=self.deviations(doubt))

    def deviations(self, doubt: Doubt) -> dict[str, float]:
        return {name: self.doubt_of({name: 1.0}, doubt) for name in self._values}

    def doubt_of(self, weights: Mapping[str, float], doubt: Doubt) -> float:
        """Of a weighted sum of anchored values, given the doubt of those that were fitted."""
        slopes = {name: weight / self._divisor(name) for name, weight in weights.items()}
        total = sum(self._values[n] * w for n, w in slopes.items() if n.startswith(_FORCES))
        for name in self._gains:
            slopes[name] = slopes.get(name, 0.0) - total / self._scale / len(self._gains)
        return doubt(slopes)

    def _divisor(self, name: str) -> float:
        return self._scale if name.startswith(_FORCES) else 1.0


def estimates_of(
    model: ForwardModel, fitted: ForwardModel, anchor: Anchor, of_data: Doubt
) -> Iterator[Estimate]:
    """`fitted` is `model` before it was anchored."""
    for p in model.physics.parameters:
        value, raw = model.values[p.name], fitted.values[p.name]
        before = p.spread * (value if p.relative else 1.0)
        determined = bool(anchor.doubt_of({p.name: 1.0}, of_data) < _DETERMINED * before)
        bounds = [bound for bound in (p.lowest, p.highest) if bound]  # zero is no limit of the file
        at_bound = bool(np.isclose(raw, bounds, rtol=1e-3).any())
        deviation = model.deviations[p.name]
        yield Estimate(p.name, p.unit, float(p.nominal), value, deviation, determined, at_bound)


def drag_estimates(
    model: ForwardModel, anchor: Anchor, axes: list[Axis], of_data: Doubt, in_all: Doubt
) -> Iterator[Estimate]:
    """Linear and quadratic drag are hard to tell apart, but their sum at the usual speed is not."""
    nominal = nominal_model(model.vehicle)
    assert nominal is not None
    for index, axis in enumerate(axes):
        speed = round(max(axis.speed, _SLOWEST), 2)
        weights = {f"linear_drag_{axis.name}": speed, f"quadratic_drag_{axis.name}": speed**2}
        if weights.keys() <= model.values.keys():
            files, value = (
                sum(each.values[name] * weight for name, weight in weights.items())
                for each in (nominal, model)
            )
            yield Estimate(
                f"drag_{axis.name}",
                "N" if index < 3 else "N m",
                files,
                value,
                anchor.doubt_of(weights, in_all),
                bool(axis.excited and anchor.doubt_of(weights, of_data) < _SURE_DRAG * value),
                note=f"at {speed:g} {axis.unit}",
            )


def axes_in(windows: Windows) -> list[Axis]:
    """The product of neighbouring samples keeps motion, and drops white noise."""
    axes = []
    for index, name in enumerate(_AXES):
        known = (windows.offsets[:, 1:] >= 0) & (windows.measured[:, index, None] > 0)
        now, before = (windows.twists[:, rows, index][known] for rows in (np.s_[1:], np.s_[:-1]))
        power, mean = (float(x.sum()) / max(len(now), 1) for x in (now * before, now))
        speed, swing = np.sqrt(np.maximum([power, power - mean**2], 0)).tolist()
        axes.append(Axis(name, "m/s" if index < 3 else "rad/s", bool(known.any()), speed, swing))
    return axes
