"""From runs to rows. Errors are averaged as logarithms, and intervals are Student's, at 95 %."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import stdtrit

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.studies.benchmark.rules import BASELINES

Row = dict[str, Any]
_SMALLEST = 1e-12  # an error of zero has no logarithm


def summarise(runs: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """A row for each scenario and controller, and one for each controller over all scenarios.

    All controllers ran the same seeds, so ratios are paired by seed. A seed draws like plants in
    every scenario, so the overall interval takes each seed as one sample.
    """
    groups: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: run["seed"]):
        groups[run["scenario"], run["controller"]].append(run)
    errors = {key: _logarithms(group, "rms_position_m") for key, group in groups.items()}
    leads: dict[tuple[str, str], Array] = {}
    rows: list[Row] = []
    for (scenario, controller), group in groups.items():
        means = {b: errors[scenario, b].mean() for b in BASELINES if (scenario, b) in errors}
        best = min(means, key=means.__getitem__, default=None)
        if best:
            leads[scenario, controller] = errors[scenario, best] - errors[scenario, controller]
        lead = _estimate("times_lower", leads.get((scenario, controller)))
        rows.append(_row(group) | {"best_baseline": best} | lead)

    overall = []
    for controller in dict.fromkeys(controller for _, controller in groups):
        keys = [key for key in groups if key[1] == controller]
        own = [row for row in rows if row["controller"] == controller]
        overall.append(
            {"vehicle": own[0]["vehicle"], "controller": controller}
            | _estimate("rms_position_m", np.mean([errors[key] for key in keys], axis=0))
            | _estimate("times_lower", np.mean([leads[k] for k in keys], axis=0) if leads else None)
            | {"jitter": max(row["jitter"] for row in own)}
            | {key: sum(row[key] for row in own) for key in ("failures", "runs")}
        )
    return rows, overall


def _row(runs: list[Row]) -> Row:
    worst = max(runs, key=lambda run: run["rms_position_m"])
    recoveries = [run["recovery_s"] for run in runs if "recovery_s" in run]
    recovery = np.median([math.inf if time is None else time for time in recoveries] or math.inf)
    return {
        **{key: runs[0][key] for key in ("vehicle", "scenario", "controller")},
        **_estimate("rms_position_m", _logarithms(runs, "rms_position_m")),
        **{
            key: math.exp(_logarithms(runs, key).mean())
            for key in ("rms_position_start_m", "rms_heading_rad")
        },
        "jitter": max(run["jitter"] for run in runs),
        "mean_jitter": float(np.mean([run["jitter"] for run in runs])),
        "effort": float(np.mean([run["effort"] for run in runs])),
        "failures": sum(bool(run["failure"]) for run in runs),
        "runs": len(runs),
        "worst_seed": worst["seed"],
        "worst_rms_position_m": worst["rms_position_m"],
        "redraws": sum(run["plant"]["redraws"] for run in runs),
        "recovery_s": float(recovery) if recovery < math.inf else None,
        "unrecovered": recoveries.count(None),
    }


def _logarithms(runs: list[Row], key: str) -> Array:
    return np.log([max(run[key], _SMALLEST) for run in runs])


def _estimate(name: str, logarithms: Array | None) -> Row:
    """The geometric mean and its interval. One sample has no interval."""
    if logarithms is None:
        return {name: None, f"{name}_interval": None}
    mean, count, interval = logarithms.mean(), len(logarithms), None
    if count > 1:
        half = stdtrit(count - 1, 0.975) * logarithms.std(ddof=1) / math.sqrt(count)
        interval = [math.exp(mean - half), math.exp(mean + half)]
    return {name: math.exp(mean), f"{name}_interval": interval}
