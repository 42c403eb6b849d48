"""One round for the forward model: fit candidates, check them, and promote the best."""

import math
from dataclasses import dataclass, replace

import numpy as np

from neural_ctrl_ros.learning.belief import Belief, Scale
from neural_ctrl_ros.learning.evidence import Evidence
from neural_ctrl_ros.learning.experience import Experience
from neural_ctrl_ros.learning.fitting import Fitter
from neural_ctrl_ros.learning.windows import Cycle, Windows, cut
from neural_ctrl_ros.models.findings import time_finding
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.models.physics import CHANGING, LEAD_CELLS, Doubt, Physics
from neural_ctrl_ros.models.residual import draw_hidden

_LEAST_FITTED, _LEAST_CHECKED = 2, 2  # windows
_ITERATIONS = (4, 3, 2, 1)  # of the first fits, or the first since a jump; then always the last
_RESIDUAL_EVERY = 12  # fits
_JUMP = 3.0  # spreads; the size expected of a sudden change
_SURPRISE = 8.0  # twice the logarithm of the likelihood ratio at which one is believed


@dataclass(frozen=True)
class Verdict:
    status: str
    promoted: bool = False
    nominal_error: float | None = None
    model_error: float | None = None


class Identifier:
    """Windows are fitted while they are recent. Then they join `_past`, the prior of later fits."""

    def __init__(
        self, nominal: ForwardModel, model: ForwardModel | None, seed: int, residual: bool
    ) -> None:
        self.nominal, self.model = nominal, model or nominal
        self._fitter = Fitter(nominal)
        self._hidden = draw_hidden(seed, nominal.physics.typical_inputs)
        self._residual, self._output = residual, nominal.output
        self._fits = self._settled = 0  # in all, and since the last jump
        self._past = self._latest = self._fitter.scale.belief_in(self.model)
        self._retired = self._jumped = -math.inf
        self.findings = findings_of(model, self._fitter.scale.doubt(self._past)) if model else ()

    def new_timeline(self) -> None:
        self._past, self._retired, self._jumped = self._latest, -math.inf, -math.inf
        self._fitter.forget()

    def improve(self, experience: Experience, origin: float, retire_before: float) -> Verdict:
        fitted = cut(experience, self.nominal, Cycle(origin), held_out=False)
        fitted = fitted.chosen(fitted.times >= self._retired)
        checked = cut(experience, self.nominal, Cycle(origin), held_out=True)
        if len(fitted.times) < _LEAST_FITTED or len(checked.times) < _LEAST_CHECKED:
            return Verdict("nothing learned: too little motion")

        with np.errstate(all="ignore"):
            try:
                self._fit(fitted, retire_before)
            except np.linalg.LinAlgError:
                self._latest = self._past
                self._fitter.forget()
                return Verdict("nothing learned: the model diverges on this data")
            belief = honest(self._latest, self.nominal.physics, fitted)
            candidates = self._candidates(belief)
            if (since := checked.times >= self._jumped).sum() >= _LEAST_CHECKED:
                checked = checked.chosen(since)
            nominal, incumbent, *errors = (
                self._fitter.errors(model, checked)
                for model in (self.nominal, self.model, *candidates)
            )
        best, rival = min(errors, key=math.prod), min(nominal, incumbent, key=math.prod)
        name = "nominal" if rival is nominal else "current"
        figures = f"{_worded(best)} on held-out data, the {name} model by {_worded(rival)}"
        if not math.prod(best) < math.prod(rival):
            status = f"not promoted: the candidate is off by {figures}"
            return Verdict(status, False, _known(nominal[0]), _known(incumbent[0]))
        self.model = candidates[errors.index(best)]
        self.findings = findings_of(self.model, self._fitter.scale.doubt(belief))
        status = f"promoted: the new model is off by {figures}"
        return Verdict(status, True, _known(nominal[0]), best[0])

    def _fit(self, windows: Windows, retire_before: float) -> None:
        scale, evidence = self._fitter.scale, self._fit_physics(windows)
        surprise, first, parameter = evidence.likeliest_jump(
            self._past, np.where(scale.memory <= CHANGING, _JUMP, 0.0)
        )
        if surprise > _SURPRISE:
            self._jumped = windows.times[first]
            self._retire(evidence, windows, self._jumped)
            self._past = self._past.widened(_JUMP * np.eye(len(scale.names))[parameter])
            windows, self._settled = windows.chosen(windows.times >= self._retired), 1
            evidence = self._fit_physics(windows)
        self._retire(evidence, windows, retire_before)
        self._fits += 1
        if self._residual and self._fits % _RESIDUAL_EVERY == 0:
            values = scale.bounded_values(self._latest.mean)
            self._output = self._fitter.fit_residual(windows, values, self._hidden)

    def _candidates(self, belief: Belief) -> list[ForwardModel]:
        physics = model_from(belief, self._fitter.scale, self.nominal)
        if not self._output.any():
            return [physics]
        return [physics, replace(physics, hidden=self._hidden, output=self._output)]

    def _fit_physics(self, windows: Windows) -> Evidence:
        iterations = _ITERATIONS[min(self._settled, len(_ITERATIONS) - 1)]
        self._latest, evidence = self._fitter.fit_physics(
            windows, self._past, self._latest.mean, iterations
        )
        self._settled += 1
        return evidence

    def _retire(self, evidence: Evidence, windows: Windows, before: float) -> None:
        if count := int((windows.times < before).sum()):
            kept = np.exp(-count / self._fitter.scale.memory)
            self._past, self._retired = evidence.added_to(self._past, count).faded(kept), before


def honest(belief: Belief, physics: Physics, windows: Windows) -> Belief:
    """Allowing for what the physics lacks, as far as data moved the belief."""
    learned = np.sqrt(np.clip(1 - np.diag(belief.covariance), 0, 1))
    inputs = windows.inputs[:, LEAD_CELLS:].reshape(-1, windows.inputs.shape[2])
    return belief.widened(physics.mismatch(inputs) * learned)


def model_from(belief: Belief, scale: Scale, nominal: ForwardModel) -> ForwardModel:
    return replace(
        nominal,
        values=dict(zip(scale.names, scale.bounded_values(belief.mean).tolist(), strict=True)),
        deviations=dict(zip(scale.names, scale.deviations(belief).tolist(), strict=True)),
    )


def findings_of(model: ForwardModel, doubt: Doubt) -> tuple[str, ...]:
    return (
        *time_finding("delay", model.values, doubt),
        *time_finding("lag", model.values, doubt),
        *model.physics.findings(model.values, doubt),
    )


def _worded(errors: tuple[float, float]) -> str:
    return f"{100 * errors[0]:.1f} cm/s and {math.degrees(errors[1]):.1f} °/s"


def _known(error: float) -> float | None:
    return error if math.isfinite(error) else None
