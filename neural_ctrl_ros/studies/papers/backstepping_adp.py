"""The backstepping ADP paper's two examples: Tables 2 and 3, and the plots of section 4."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.studies.papers.auv_policies import (
    explore,
    first_actor,
    improved_actor,
    make_rig,
    riccati_actor,
)
from neural_ctrl_ros.studies.papers.auv_rig import REFERENCE, STATE, STEP, run
from neural_ctrl_ros.studies.papers.results import Figure, Plot, Reproduction, rms, trace

_PAPER = "backstepping_adp"
_ERRORS = ("u", "v", "w", "q", "r", "x", "y", "z", "θ", "ψ")
_EXAMPLES = {  # Tables 2 and 3
    "known dynamics": (12, 27, 38, 37, 26, 19, 29, 36, 25, 23),
    "unknown force": (12, 20, 40, 40, 40, 19, 30, 52, 55, 50),
}
_PRINTED_RATE, _CONVERGED, _DURATION = 0.01, 0.001, 100.0
_FINDINGS = (
    "The vehicle, costs, bases, unknown force and convergence threshold (0.001) are stand-ins: "
    "the paper gives none. A convergence time is empty where the error never stays within it.",
    "Backstepping converges in tens of seconds and plain ADP does not, as published, but only "
    "with the position error in the world frame. In the body frame both converge.",
    "Convergence to zero under an unknown force does not reproduce.",
    "At the printed rates the critic and actor learn nothing, so the runs that converge start "
    "from the Riccati policy. Least-squares policy iteration does learn it, from 200 s of data.",
)


def fly(k1: float, actor: Array | float, **fields: Any) -> tuple[Array, Array]:
    """A trace under the printed laws, and the actor at its end."""
    rig = make_rig(k1, actor, learning_rate=_PRINTED_RATE, **fields)
    return run(rig, np.zeros((round(_DURATION / STEP), 3))), rig.actor.copy()


def errors_of(data: Array) -> Array:
    """e_ξ, then e_η in the world frame."""
    return np.hstack([data[:, :5], data[:, STATE : STATE + 5] - data[:, REFERENCE : REFERENCE + 5]])


def convergence_time(errors: Array) -> float | None:
    """From when all of `errors` stay within the threshold, if that is 10 s before the end."""
    outside = np.flatnonzero(~(np.abs(errors).reshape(len(errors), -1).max(axis=1) < _CONVERGED))
    time = STEP * float(outside.max(initial=-1) + 1)
    return time if time < _DURATION - 10 else None


def reproduce() -> Reproduction:
    oracle, plain = riccati_actor(1.0), riccati_actor(0.0)
    figures: list[Figure] = []
    plots: list[Plot] = []
    for example, published in _EXAMPLES.items():
        go = partial(fly, disturbed=example == "unknown force")
        runs = {
            "backstepping_adp": go(1.0, oracle, turning=False)[0],
            "adp": go(0.0, plain, turning=False)[0],
            "backstepping_adp, body frame": go(1.0, oracle)[0],
            "adp, body frame": go(0.0, plain)[0],
            "backstepping_adp, from zero weights": go(1.0, 0.0)[0],
        }
        figures += _example_figures(example, published, runs)
        plots += _example_plots(example, {name: runs[name] for name in ("backstepping_adp", "adp")})
    figures += _learning_figures(oracle)
    title = "Backstepping with actor-critic ADP"
    return Reproduction(_PAPER, title, _FINDINGS, tuple(figures), tuple(plots))


def _example_figures(
    example: str, published: tuple[int, ...], runs: dict[str, Array]
) -> Iterator[Figure]:
    figure, note = partial(Figure, _PAPER, example), "stand-in vehicle"
    for name, time, errors in zip(_ERRORS, published, errors_of(runs[_PAPER]).T, strict=True):
        yield figure(f"convergence of {name} (s)", _PAPER, time, convergence_time(errors), note)
    for name, data in runs.items():
        slowest = max(published) if name == _PAPER else None
        time_taken = convergence_time(errors_of(data))
        yield figure("slowest convergence (s)", name, slowest, time_taken, note)
    for name, data in runs.items():
        late = np.linalg.norm(errors_of(data)[len(data) // 2 :, 5:8], axis=1)
        yield figure("position RMS after 50 s (m)", name, None, rms(late), note)


def _learning_figures(oracle: Array) -> Iterator[Figure]:
    actor = first_actor()
    actors = {"first policy": actor, "printed laws, after 100 s": fly(1.0, actor)[1]}
    data = explore(actor)
    for iteration in (1, 2, 3):
        actors[f"policy iteration {iteration}"] = actor = improved_actor(actor, data)
    figure = partial(Figure, _PAPER, "learning", note="not in the paper")
    for name, actor in actors.items():
        distance = float(100 * np.linalg.norm(actor - oracle) / np.linalg.norm(oracle))
        yield figure("distance from the Riccati gain (%)", name, None, distance)
    for name, actor in actors.items():
        time = convergence_time(errors_of(fly(1.0, actor)[0]))
        yield figure("slowest convergence (s)", name, None, time)


def _example_plots(example: str, runs: dict[str, Array]) -> Iterator[Plot]:
    own = runs[_PAPER]
    t = STEP * np.arange(len(own), dtype=float)
    for first, label in ((0, "e_ξ (m/s, rad/s)"), (5, "e_η (m, rad)")):
        for name, data in runs.items():
            errors = errors_of(data)
            traces = tuple(trace(_ERRORS[i], t, errors[:, i]) for i in range(first, first + 5))
            yield Plot(f"{example}: {name}", "time (s)", label, traces)
    states = {name: data[:, STATE:REFERENCE] for name, data in runs.items()}
    states["reference"] = own[:, REFERENCE:]
    surge = tuple(trace(name, t, values[:, 5]) for name, values in states.items())
    yield Plot(f"{example}: surge", "time (s)", "u (m/s)", surge)
    paths = tuple(trace(name, values[:, 0], values[:, 1]) for name, values in states.items())
    yield Plot(f"{example}: from above", "x (m)", "y (m)", paths, equal_axes=True)
