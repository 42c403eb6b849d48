"""How good a candidate's outcomes are, and how near each comes to breaking a rule."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean, geometric_mean

from neural_ctrl_ros.studies.benchmark.rules import EXTRA_DELAY, JITTER_CAP, MAX_DELAYED_RATIO
from neural_ctrl_ros.studies.tuning.problem import Case, Outcome

Outcomes = Mapping[Case, Outcome]

HEADING_WEIGHT = 0.25  # halving the heading error is worth a sixth of the position error
_FLOOR = 1e-4  # m or rad; below this no error is better than another
_FAILURE = 10.0  # the strain of a run that fails at its very end
# The search stays this far inside the rules, so that they hold on plants that it has not seen.
_JITTER_AIM, _RATIO_AIM = 0.95, 0.95
_RULE_PRICE = 3.0  # more than the error can gain by going past a rule
# A loop near its limit swings in heading long before it fails, and a mean hardly sees one such run.
_SWING, _SWING_PRICE = 0.15, 0.3  # rad RMS
_NEAR = 0.7  # the strain from which a case is worth watching


def cost(outcomes: Outcomes) -> float:
    """The mean logarithm of the error."""
    return fmean(
        math.log(max(o.position, _FLOOR)) + HEADING_WEIGHT * math.log(max(o.heading, _FLOOR))
        for o in _as_drawn(outcomes)
    )


def strain(outcomes: Outcomes, case: Case) -> float:
    """The share that a case takes of what its rule allows: over 1, it breaks the rule.

    No run may fail. Jitter and the error under extra delay are judged as the benchmark reports
    them, on a scenario's mean: one plant that no gains suit must not make all gains timid.
    """
    outcome = outcomes[case]
    if outcome.lost:
        return _FAILURE + outcome.lost
    if case.worst:
        return 0.0
    peers = [c for c, o in outcomes.items() if c._replace(seed=case.seed) == case and not o.lost]
    if case.delayed:
        ratio = geometric_mean(
            max(outcomes[c].position, _FLOOR)
            / max(outcomes[c._replace(delayed=False)].position, _FLOOR)
            for c in peers
        )
        return min(ratio / MAX_DELAYED_RATIO, _FAILURE)
    return min(fmean(outcomes[c].jitter for c in peers) / JITTER_CAP, _FAILURE)


def penalty(outcomes: Outcomes) -> float:
    """What is added to the cost for coming too near the rules."""
    jitter = max(strain(outcomes, case) for case in outcomes if not case.delayed)
    ratio = max((strain(outcomes, case) for case in outcomes if case.delayed), default=0.0)
    swing = max(outcome.heading for outcome in outcomes.values())
    return (
        _RULE_PRICE * math.log(max(jitter / _JITTER_AIM, 1))
        + _RULE_PRICE * math.log(max(ratio / _RATIO_AIM, 1))
        + _SWING_PRICE * math.log(max(swing / _SWING, 1))
        + sum(1 + outcome.lost for outcome in outcomes.values() if outcome.lost)
    )


@dataclass(frozen=True)
class Verdict:
    cost: float
    rms_position_m: float
    rms_heading_rad: float
    jitter: float  # the worst scenario's
    delayed_ratio: float  # likewise
    failures: int
    broken: str  # the rule that is broken worst, if any is


def verdict(outcomes: Outcomes) -> Verdict:
    drawn = _as_drawn(outcomes)
    hardest = hardest_first(outcomes, outcomes)[0]
    return Verdict(
        cost(outcomes),
        geometric_mean(max(outcome.position, _FLOOR) for outcome in drawn),
        geometric_mean(max(outcome.heading, _FLOOR) for outcome in drawn),
        JITTER_CAP * max(strain(outcomes, case) for case in outcomes if not case.delayed),
        MAX_DELAYED_RATIO * max(strain(outcomes, case) for case in outcomes if case.delayed),
        sum(outcome.lost > 0 for outcome in outcomes.values()),
        _describe(hardest, outcomes) if strain(outcomes, hardest) > 1 else "",
    )


def hardest_first(outcomes: Outcomes, cases: Iterable[Case]) -> list[Case]:
    """Among the cases of one scenario, which share a strain, the most typical comes first."""

    def rank(case: Case) -> tuple[float, float]:
        pair = {c: outcomes[c] for c in (case, case._replace(delayed=False))}
        shared = strain(outcomes, case)
        return -shared, abs(strain(pair, case) - shared)

    return sorted(cases, key=rank)


def worth_watching(outcomes: Outcomes) -> list[Case]:
    """The cases that fail or swing most, and a typical one of the scenario nearest each rule."""
    swinging = sorted((c for c in outcomes if not c.delayed), key=lambda c: -outcomes[c].heading)
    near = [case for case in hardest_first(outcomes, outcomes) if strain(outcomes, case) > _NEAR]
    return [
        *swinging[:1],
        *[case for case in swinging[1:] if case.worst][:1],
        *[case for case in near if case.delayed][:1],
        *[case for case in near if not (case.delayed or outcomes[case].lost)][:1],
    ]


def _as_drawn(outcomes: Outcomes) -> list[Outcome]:
    return [outcome for case, outcome in outcomes.items() if not (case.worst or case.delayed)]


def _describe(case: Case, outcomes: Outcomes) -> str:
    outcome, jitter = outcomes[case], JITTER_CAP * strain(outcomes, case)
    plant = "the worst plant" if case.worst else f"seed {case.seed}"
    where = f"{case.scenario}, {plant}" if outcome.lost else case.scenario
    if case.delayed:
        what = "it fails" if outcome.lost else "the error more than doubles"
        return f"{what} with {1000 * EXTRA_DELAY:g} ms more delay ({where})"
    return f"{'it fails' if outcome.lost else f'jitter is {jitter:.2%}'} ({where})"
