"""The last step of a fit: steady forces, and the residual network, by plain prediction error.

The main fit allows for a slow disturbance, so it says little about a force that lasts. Here no
disturbance is allowed for, since what stays on average belongs in the model. That would bias
inertia, gains and timing in closed loop, so they are left alone.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from neural_ctrl_ros.learning.fitting import Fitter
from neural_ctrl_ros.learning.windows import Windows, joined
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.models.residual import OUTPUT_SHAPE, draw_hidden

FLOWS = ("current_", "wind_")  # what each log has of its own
_STEADY = ("net_buoyancy", "righting_forward", "righting_left", "thrust_gain")
_AERIAL_DRAG = ("linear_drag", "quadratic_drag")  # a multirotor's is a steady force in a wind
_WEIGHT_SPREAD = 0.5  # as a share of the disturbance
_ITERATIONS = 3
_DIFFERENCE = 1e-3  # deviations
_OUTLIER = 3.0  # a window whose squared error is more times the median's counts for less


@dataclass(frozen=True)
class Candidate:
    """A model, with a flow for each log."""

    model: ForwardModel
    flows: Sequence[dict[str, float]]

    def predictions(self, fitter: Fitter, windows: Sequence[Windows]) -> Array:
        models = (replace(self.model, values=self.model.values | flow) for flow in self.flows)
        return np.concatenate([*map(fitter.predictions, models, windows)])


def balanced(start: Candidate, fitter: Fitter, windows: Sequence[Windows]) -> Candidate:
    """Each value may move as far as its deviation allows."""
    model = start.model
    limits = {p.name: (p.lowest, p.highest) for p in model.physics.parameters}
    groups = [
        {name: value for name, value in model.values.items() if name in _STEADY + _AERIAL_DRAG},
        *start.flows,
    ]

    def moved(steps: Array) -> Candidate:
        left = iter(steps.tolist())
        shared, *flows = (
            {
                name: float(np.clip(value + next(left) * model.deviations[name], *limits[name]))
                for name, value in group.items()
            }
            for group in groups
        )
        return Candidate(replace(model, values=model.values | shared | flows[-1]), flows)

    return _least_squares(moved, sum(map(len, groups)), fitter, windows, _ITERATIONS)


def with_residual(start: Candidate, fitter: Fitter, windows: Sequence[Windows]) -> Candidate:
    """The output layer enters almost linearly, so one step is enough."""
    physics = start.model.physics
    hidden, spread = draw_hidden(0, physics.typical_inputs), _WEIGHT_SPREAD * physics.disturbance

    def moved(steps: Array) -> Candidate:
        output = steps.reshape(OUTPUT_SHAPE) * spread
        return replace(start, model=replace(start.model, hidden=hidden, output=output))

    return _least_squares(moved, int(np.prod(OUTPUT_SHAPE)), fitter, windows, 1)


def _least_squares(
    moved: Callable[[Array], Candidate],
    count: int,
    fitter: Fitter,
    parts: Sequence[Windows],
    iterations: int,
) -> Candidate:
    """Gauss-Newton with a unit prior. Each axis of a window counts once, by its end."""
    windows, point = joined(parts), np.zeros(count)

    def ends(steps: Array) -> Array:
        return windows.at_end(moved(steps).predictions(fitter, parts))

    for _ in range(iterations):
        here = ends(point)
        misses = windows.at_end(windows.twists) - here
        slopes = np.array([ends(point + step) - here for step in _DIFFERENCE * np.eye(count)])
        if not np.isfinite(slopes).all():
            break
        sizes = np.sqrt(np.mean(misses**2, axis=0)) + 1e-3
        errors = np.mean((misses / sizes) ** 2, axis=1, keepdims=True)
        weights = 1 / sizes / np.sqrt(np.maximum(errors / (_OUTLIER * np.median(errors)), 1))
        slopes = (slopes * weights / _DIFFERENCE).reshape(count, -1)
        pull = slopes @ (misses * weights).ravel() - point
        point = point + np.linalg.solve(slopes @ slopes.T + np.eye(count), pull)
    return moved(point)
