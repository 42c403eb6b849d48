"""One round for the forward model: fit candidates, check them, and promote the best."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from neural_ctrl_ros.learning.belief import Belief
from neural_ctrl_ros.learning.experience import Experience
from neural_ctrl_ros.learning.fitting import Fitter
from neural_ctrl_ros.learning.windows import Windows, cut
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.models.residual import draw_hidden

_LEAST_FITTED, _LEAST_CHECKED = 2, 2  # windows
_DETERMINED = 0.4  # a deviation under this share of the prior's


@dataclass(frozen=True)
class Verdict:
    status: str
    promoted: bool = False
    nominal_error: float | None = None
    model_error: float | None = None


class Identifier:
    """Windows are fitted while they are recent. Then they join `_past`, the prior of later fits."""

    def __init__(self, nominal: ForwardModel, model: ForwardModel | None, seed: int) -> None:
        self.nominal, self.model = nominal, model or nominal
        self._fitter = Fitter(nominal.physics)
        self._hidden = draw_hidden(seed, nominal.physics.typical_inputs)
        self._past = self._latest = self._fitter.scale.belief_in(self.model)
        self._retired = -math.inf
        self.findings = self._findings(self._past) if model else ()

    def new_timeline(self) -> None:
        self._past, self._retired = self._latest, -math.inf

    def improve(self, experience: Experience, origin: float, retire_before: float) -> Verdict:
        fitted = cut(experience, self.nominal.physics, origin, held_out=False)
        fitted = fitted.chosen(fitted.times >= self._retired)
        checked = cut(experience, self.nominal.physics, origin, held_out=True)
        if len(fitted.times) < _LEAST_FITTED or len(checked.times) < _LEAST_CHECKED:
            return Verdict("nothing learned: too little motion")

        def error(model: ForwardModel) -> float:
            return math.sqrt(self._fitter.errors(model, checked).mean())

        with np.errstate(all="ignore"):
            try:
                candidates = self._fit(fitted, retire_before)
            except np.linalg.LinAlgError:
                self._latest = self._past
                return Verdict("nothing learned: the model diverges on this data")
            nominal, incumbent = error(self.nominal), error(self.model)
            errors = [error(candidate) for candidate in candidates]
        best = min(errors)
        rival, name = min((nominal, "nominal"), (incumbent, "current"))
        figures = f"{100 * best:.1f} cm/s on held-out data, the {name} model {100 * rival:.1f}"
        if not best < rival:
            status = f"not promoted: the candidate is off by {figures}"
            return Verdict(status, False, _known(nominal), _known(incumbent))
        self.model, self.findings = candidates[errors.index(best)], self._findings(self._latest)
        return Verdict(f"promoted: the new model is off by {figures}", True, _known(nominal), best)

    def _fit(self, windows: Windows, retire_before: float) -> list[ForwardModel]:
        fitter, scale, weights = self._fitter, self._fitter.scale, np.ones(len(windows.times))
        self._latest, evidence = fitter.fit_physics(windows, weights, self._past, self._latest.mean)
        leaving = windows.times < retire_before
        if leaving.any():
            kept = np.exp(-leaving.sum() / scale.memory)
            self._past = evidence.added_to(self._past, weights * leaving).faded(kept)
            self._retired = retire_before
        values = scale.bounded_values(self._latest.mean)
        physics = replace(
            self.nominal,
            values=dict(zip(scale.names, values.tolist(), strict=True)),
            deviations=dict(zip(scale.names, scale.deviations(self._latest).tolist(), strict=True)),
        )
        output = fitter.fit_residual(windows, weights, values, self._hidden)
        return [physics, replace(physics, hidden=self._hidden, output=output)]

    def _findings(self, belief: Belief) -> tuple[str, ...]:
        values, doubt = self.model.values, partial(self._fitter.scale.doubt, belief)
        timing = [
            f"{name} {1000 * values[name]:.0f} ms"
            for i, name in enumerate(("delay", "lag"))
            if belief.covariance[i, i] < _DETERMINED**2
        ]
        return (*timing, *self.model.physics.findings(values, doubt))


def _known(error: float) -> float | None:
    return error if math.isfinite(error) else None
