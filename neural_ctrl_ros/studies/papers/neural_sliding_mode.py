"""The neural sliding-mode paper's sections 5.2 to 5.4. It prints plots, and no figures."""

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.studies.papers.results import Figure, Plot, Reproduction, Trace, rms, trace
from neural_ctrl_ros.studies.papers.sliding_form import (
    DURATION,
    OBSERVED,
    PLAIN,
    STEP,
    SWITCHED,
    Slid,
    run,
)

PAPER = "neural_sliding_mode"
TIMES: Array = np.arange(round(DURATION / STEP), dtype=np.float64) * STEP
_SCORED = TIMES >= 5
_SETTLED = 0.01
_CHANNELS = ("roll", "pitch", "yaw", "altitude")
_MISMATCHED, _BOTH, _RIVAL = "5.2: d₁ = 0.5 sin 4t", "5.3: d₁ = d₂ = sin 4t", "5.4: against [21]"
_PLAIN, _SWITCHED = "sliding_mode", "first-order neural sliding mode"
_NOTES = {
    _PLAIN: "stand-in for the paper's [28], whose law it does not give: knows A, has no observer",
    _SWITCHED: "stand-in for the paper's [21], whose law it does not give: a first-order surface "
    "and a sign function, with the same observers and network",
}
_FINDINGS = (
    "The paper gives no reference, step or numerical result, and its law needs corrections to "
    "run: the reference's acceleration, a floor under |e|, and the sign of the weight laws.",
    "Reproduces: fast settling, a smooth command, and rejection of a mismatched disturbance that "
    "defeats plain sliding mode. The first observer does that work.",
    "Against a stand-in for section 5.4's rival, the smaller chattering reproduces and the "
    "faster tracking does not.",
    "Does not reproduce: that the network approximates A, or helps at all; convergence in finite "
    "time; a benefit of the third-order manifold over a first-order one with the same observers.",
)


def rms_error(slid: Slid) -> float:
    return rms(slid.error[_SCORED])


def roughness(slid: Slid) -> float:
    """The RMS change of BU from one step to the next."""
    return rms(np.diff(slid.control[_SCORED], axis=0))


def settling_time(slid: Slid) -> float:
    """From when every error stays under 0.01; NaN if that is not before the scored part."""
    last = TIMES[~(np.abs(slid.error) < _SETTLED).all(axis=1)][-1]
    return float(last) if last < TIMES[_SCORED][0] else np.nan


def reproduce() -> Reproduction:
    strong = {"observers.l1": 20}
    proposed = run(1, 1)
    runs = {
        (_MISMATCHED, PAPER): run(0.5, 0),
        (_MISMATCHED, "+ start on the fast mode"): run(0.5, 0, start_on_fast_mode=True),
        (_MISMATCHED, _PLAIN): run(0.5, 0, PLAIN),
        (_BOTH, PAPER): proposed,
        (_BOTH, "+ start on the fast mode"): run(1, 1, start_on_fast_mode=True),
        (_BOTH, "+ L₁ = 20"): run(1, 1, changes=strong, start_on_fast_mode=True),
        (_BOTH, "+ L₁ = 20, no network"): run(
            1, 1, changes=strong, start_on_fast_mode=True, network=False
        ),
        (_BOTH, "no first observer"): run(1, 1, changes={"observers.l1": 0}),
        (_BOTH, _PLAIN): run(1, 1, PLAIN),
        (_BOTH, "first-order surface, both observers"): run(1, 1, OBSERVED, strong, network=False),
        (_RIVAL, PAPER): proposed,
        (_RIVAL, _SWITCHED): run(1, 1, SWITCHED),
    }
    figures = [
        Figure(PAPER, scenario, metric, name, None, value, _NOTES.get(name, ""))
        for (scenario, name), slid in runs.items()
        for metric, value in (
            ("RMS error after 5 s (rad, m)", rms_error(slid)),
            ("settling time (s)", settling_time(slid)),
            ("RMS change of BU in a step (rad/s², m/s²)", roughness(slid)),
        )
    ]
    for name, missed in (
        (PAPER, proposed.approximation - proposed.drift),
        ("Â = 0", proposed.drift),
    ):
        metric = "RMS of Â − A after 5 s (rad/s², m/s²)"
        figures.append(Figure(PAPER, _BOTH, metric, name, None, rms(missed[_SCORED])))
    plots = [
        plot
        for scenario, rival in ((_MISMATCHED, _PLAIN), (_BOTH, _PLAIN), (_RIVAL, _SWITCHED))
        for plot in _comparison(scenario, {n: runs[scenario, n] for n in (PAPER, rival)})
    ]
    plots += [
        _plot(
            f"{_BOTH}: the network",
            "rad/s², m/s²",
            {"A": proposed.drift, "Â": proposed.approximation},
        ),
        _plot(f"{_BOTH}: adaptive gains", "gain", {"K₁": proposed.k1, "K₂": proposed.k2}),
    ]
    title = (
        "Adaptive Integral Sliding Mode Control for Symmetric UAV with Mismatched Disturbances "
        "Based on an Improved Recurrent Neural Network"
    )
    return Reproduction(PAPER, title, _FINDINGS, tuple(figures), tuple(plots))


def _comparison(scenario: str, runs: dict[str, Slid]) -> list[Plot]:
    reference = 0.5 * np.sin(TIMES)[:, None] * np.ones(4)
    states = {name: reference - slid.error for name, slid in runs.items()}
    return [
        _plot(f"{scenario}: tracking", "rad, m", {"reference": reference} | states),
        _plot(f"{scenario}: error", "rad, m", {name: slid.error for name, slid in runs.items()}),
        _plot(
            f"{scenario}: BU", "rad/s², m/s²", {name: slid.control for name, slid in runs.items()}
        ),
    ]


def _plot(title: str, unit: str, series: dict[str, Array]) -> Plot:
    """Roll and altitude; pitch and yaw are much like roll."""
    traces: list[Trace] = [
        trace(f"{_CHANNELS[i]}, {name}", TIMES, values[:, i])
        for name, values in series.items()
        for i in (0, 3)
    ]
    return Plot(title, "time (s)", unit, tuple(traces))
