"""The imaginary world's learner on whole logs: all of a log's windows at once, until it settles."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from neural_ctrl_ros.learning.belief import Belief
from neural_ctrl_ros.learning.fitting import Fitter, errors_of
from neural_ctrl_ros.learning.identification import findings_of, honest, model_from
from neural_ctrl_ros.learning.windows import Windows, joined
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.forward import ForwardModel, nominal_model
from neural_ctrl_ros.models.physics import Doubt
from neural_ctrl_ros.signals.log import Log
from neural_ctrl_ros.studies.identification.balancing import (
    FLOWS,
    Candidate,
    balanced,
    with_residual,
)
from neural_ctrl_ros.studies.identification.changes import changes_in
from neural_ctrl_ros.studies.identification.estimates import (
    Anchor,
    Axis,
    Estimate,
    axes_in,
    drag_estimates,
    estimates_of,
)
from neural_ctrl_ros.studies.identification.excerpts import Excerpts, excerpts_of
from neural_ctrl_ros.studies.identification.link import with_link
from neural_ctrl_ros.support.errors import InputError, RunError
from neural_ctrl_ros.vehicles.vehicle import Vehicle

PREDICTORS = ("nominal", "learned", "constant_velocity")
_MARGINS = (1.0, 2.0)  # on the disturbance: to come near, and then to settle
_ITERATIONS = 8  # at most, at each margin
_SETTLED = 0.03  # spreads
_LEAST_TURNING = 0.04  # rad/s
_UNRELATED = 1.5  # times the error of constant velocity, at which the commands explain nothing


@dataclass(frozen=True)
class Identification:
    model: ForwardModel
    estimates: list[Estimate]
    axes: list[Axis]
    anchor: str
    findings: tuple[str, ...]
    warnings: list[str]
    excerpts: list[Excerpts]
    checked: Windows  # of all logs, one after the other
    predictions: dict[str, Array]  # of the checked twists, by predictor

    @property
    def velocity_rmse(self) -> dict[str, float]:
        """After one horizon, in m/s, by predictor."""
        return {name: errors_of(self.predictions[name], self.checked)[0] for name in PREDICTORS}

    @property
    def rate_rmse(self) -> dict[str, float]:
        """Throughout the horizon, in rad/s."""
        return {name: errors_of(self.predictions[name], self.checked)[1] for name in PREDICTORS}


def identify(
    logs: Log | Sequence[Log],
    vehicle: Vehicle | None = None,
    *,
    residual: bool = True,
    on_progress: Callable[[str, int, int], None] = lambda *_: None,
) -> Identification:
    """One vehicle's model. Each log has its own current or wind; the model keeps the last one's."""
    logs = [logs] if isinstance(logs, Log) else logs
    nominal = _nominal_for(logs, vehicle)
    excerpts = [excerpts_of(log, nominal) for log in logs]
    fitter, count = Fitter(nominal), len(nominal.values)
    scale, flows = fitter.scale, []
    lasting = np.array([not name.startswith(FLOWS) for name in scale.names], float)
    belief = Belief(np.zeros(count), np.eye(count))
    for done, each in enumerate(excerpts):
        on_progress(f"fitting {each.log.name}", done, len(excerpts))
        belief = _settle(fitter, each, belief.faded(lasting))
        values = model_from(belief, scale, nominal).values
        flows.append({name: values[name] for name in values if name.startswith(FLOWS)})

    to_fit, to_check = [e.fitted for e in excerpts], [e.checked for e in excerpts]
    fitted, checked = joined(to_fit), joined(to_check)
    allowing = honest(belief, nominal.physics, fitted)
    model = model_from(allowing, scale, nominal)
    anchor = Anchor(model)
    physics = Candidate(anchor.applied(model, scale.doubt(allowing)), flows)
    candidates = [balanced(physics, fitter, to_fit)]
    if residual:
        candidates.append(with_residual(candidates[0], fitter, to_fit))
    runs = [(each.model, each.predictions(fitter, to_check)) for each in candidates]
    best, learned = min(runs, key=lambda run: float(np.prod(errors_of(run[1], checked))))
    unchanged = np.broadcast_to(checked.twists[:, :1], learned.shape)
    predictions = (fitter.predictions(nominal, checked), learned, unchanged)
    axes = axes_in(fitted)
    doubts = scale.doubt(belief), _widened(scale.doubt(allowing), physics.model, best)
    best = replace(best, deviations=anchor.deviations(doubts[1]))
    estimates = [
        *estimates_of(best, model, anchor, doubts[0]),
        *drag_estimates(best, anchor, axes, *doubts),
    ]
    whole, remark = with_link(best, nominal, logs[-1])
    result = Identification(
        whole,
        estimates,
        axes,
        anchor.text,
        findings_of(best, doubts[1]),
        [*filter(None, [remark]), *_remarks(excerpts, candidates[0], fitter)],
        excerpts,
        checked,
        dict(zip(PREDICTORS, predictions, strict=True)),
    )
    return replace(result, warnings=[*_misgivings(result), *result.warnings])


def _nominal_for(logs: Sequence[Log], vehicle: Vehicle | None) -> ForwardModel:
    if vehicle is None:
        for log in logs:
            if log.vehicle is None:
                raise InputError(f"{log.name}: does not name its vehicle: give --vehicle")
            if (vehicle := vehicle or log.vehicle) != log.vehicle:
                raise InputError(
                    f"{log.name} and {logs[0].name} have different vehicle files: give --vehicle"
                )
    if vehicle is None or not logs:
        raise InputError("there is no log: name at least one")
    if (nominal := nominal_model(vehicle)) is None:
        raise InputError(f"{vehicle.name}: no physics is known for a {vehicle.kind} vehicle")
    return nominal


def _settle(fitter: Fitter, excerpts: Excerpts, prior: Belief) -> Belief:
    point = prior.mean
    for margin in _MARGINS:
        for _ in range(_ITERATIONS):
            fitter.forget()
            try:
                with np.errstate(all="ignore"):
                    belief, _ = fitter.fit_physics(excerpts.fitted, prior, point, 1, margin)
            except np.linalg.LinAlgError:
                raise RunError(
                    f"{excerpts.log.name}: the model diverges on this data: check that the vehicle "
                    "file is this vehicle's, and the units of the commands"
                ) from None
            step, point = np.abs(belief.mean - point).max(), belief.mean
            if step < _SETTLED * (10 if margin < _MARGINS[-1] else 1):
                break
    return belief


def _widened(doubt: Doubt, before: ForwardModel, after: ForwardModel) -> Doubt:
    """A value is in doubt by as much again as balancing has moved it."""

    def of_sum(weights: Mapping[str, float]) -> float:
        moved = sum(w * (after.values[name] - before.values[name]) for name, w in weights.items())
        return math.hypot(doubt(weights), moved)

    return of_sum


def _remarks(excerpts: list[Excerpts], physics: Candidate, fitter: Fitter) -> Iterator[str]:
    for each, flow in zip(excerpts, physics.flows, strict=True):
        predictions = replace(physics, flows=[flow]).predictions(fitter, [each.fitted])
        for text in (*each.log.warnings, *each.warnings, *changes_in(each, predictions)):
            yield f"{each.log.name}: {text}" if len(excerpts) > 1 else text


def _misgivings(result: Identification) -> list[str]:
    """Raises `InputError` if the vehicle was held, or out of the water."""
    found, errors = [], result.velocity_rmse
    if not errors["learned"] < errors["nominal"]:
        found.append("the model predicts no better than the vehicle file: keep the file")
    if (
        min(e["learned"] / (e["constant_velocity"] + 1e-9) for e in (errors, result.rate_rmse))
        > _UNRELATED
    ):
        if max(axis.speed for axis in result.axes[3:]) < _LEAST_TURNING:
            raise InputError(
                f"{result.excerpts[0].log.name}: has no motion that follows its commands: it never "
                "turns, and its velocity does not answer the thrust: drive it free, on each axis"
            )
        found.append(
            "constant velocity predicts better: it moves very steadily, or by other commands"
        )
    if bounded := [estimate.name for estimate in result.estimates if estimate.at_bound]:
        found.append(
            f"at the limit of what the vehicle file allows: {', '.join(bounded)}. "
            "Check that file, or identify again from the new one"
        )
    return found
