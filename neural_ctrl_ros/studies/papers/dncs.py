"""The DNCS paper's two scenarios: Tables 3 and 4, and the plots of section 6."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from neural_ctrl_ros.controllers.lqr import regulator_gain
from neural_ctrl_ros.controllers.self_tuned_pd import TunedAxis
from neural_ctrl_ros.maths.records import Array, as_record
from neural_ctrl_ros.studies.papers.dncs_rig import (
    FORCE,
    INPUT_GAIN,
    LINEAR_DRAG,
    MASS,
    POSITION,
    RATE,
    SAMPLE,
    TARGET,
    DncsRig,
    activation,
    run,
)
from neural_ctrl_ros.studies.papers.results import Figure, Plot, Reproduction, trace
from neural_ctrl_ros.vehicles.motion import AXES

# Table 2, for x, y, z and ψ. Changed: each "diagonal" P₂ is read as the vector P₂B; yaw's a and
# leak are smaller; b̂(0) keeps its printed ratio to the true b once the masses are positive.
TABLE_2: dict[str, Any] = {
    "a": [(-0.0025, -0.005), (-0.25, -0.5), (-2, -1), (-2, -2)],
    "k": [(6, 4), (8, 7), (4, 4), (120, 80)],
    "k_id": [(0.5, 0.5), (0.5, 0.5), (0.2, 0.1), (0.2, 0.3)],
    "p": [(50, 30), (37.5, 22.5), (27.5, 16.5), (25, 15)],
    "w0": [(0.2, 0.1), (0.2, 0.1), (1.5, 1), (5, 5)],
    "weight_rate": [20, 12, 3, 20],
    "weight_leak": [2, 1.5, 0.5, 0.05],
    "gain_rate": [0.00016, 0.00045, 0.04, 0.025],
    "gain_leak": [0.6, 0.05, 0.1, 0.05],
    "input_gain": [0.106, 0.099, 0.082, 4.29],
}
# Tables 3 and 4: IAE and ISE of DNCS, the self-tuned PD and LQR, as sums over samples.
_PUBLISHED = {
    (False, 3): ((117.4, 42.0), (285.9, 48.7), (391.0, 57.3)),
    (False, 2): ((703.7, 1288.3), (2085.5, 1867.9), (4140.5, 4369.4)),
    (True, 0): ((855.5, 679.1), (1774.6, 905.5), (3268.5, 2059.4)),
    (True, 1): ((750.8, 523.5), (3168.2, 2048.9), (6446.6, 7003.2)),
    (True, 2): ((239.1, 122.7), (428.5, 154.6), (846.8, 245.6)),
}
_NOTES = {
    "dncs": "Table 2 with corrections",
    "self_tuned_pd": "stand-in tuning rule",
    "lqr": "stand-in weights, chosen to land near the paper's row",
    "dncs, least-squares W₀": "fitted offline to the LQR run",
    "dncs, diagonal P₂": "as printed",
    "stiff PD": "not in the paper: kp = 100 m, kd = 60 m",
}
_FINDINGS = (
    "After corrections, the ranking reproduces on all five traces: DNCS, then the self-tuned PD, "
    "then LQR. The published figures are sums over 5 ms samples, shown here as integrals.",
    "With P₂ diagonal, as printed, position drops out of the learning and the vehicle drifts.",
    "The estimate b̂ does not converge to the true input gain.",
    "The comparison is not a fair one: thrust is unlimited, and a stiff PD beats DNCS everywhere.",
)


def make_rig(helix: bool, **fields: Any) -> DncsRig:
    start = np.array([3.0, -2.0, 2.0, 0.0]) * helix
    identifier = np.column_stack([start, np.zeros(4)])
    common = {"helix": helix, "substeps": 20, "pose": start, "identifier": identifier}
    return DncsRig(**(TABLE_2 | common | fields))


def run_dncs(helix: bool, **changes: Any) -> Array:
    return run(make_rig(helix, neural=True, **changes))


def run_pd(helix: bool, gains: Array, rate: float = 0.0) -> Array:
    tuning = as_record(TunedAxis(rate=rate, max_kp_scale=4, max_kd_scale=4))
    return run(make_rig(helix, pd=gains, scales=1.0, tuning=tuning))


def lqr_gains() -> Array:
    """Of each axis's linear model, in newtons."""
    return np.vstack([
        regulator_gain(
            np.array([[0, 1], [0, -drag / mass]]), np.array([[0], [1 / mass]]),
            np.diag([cost, cost / 10]), np.eye(1),
        )
        for mass, drag, cost in zip(MASS, LINEAR_DRAG, (400, 400, 400, 25), strict=True)
    ])  # fmt: skip


def offline_weights(data: Array) -> Array:
    """W₀ of (28) by least squares, from the recorded positions, rates and forces of any run."""
    weights = np.zeros((4, 2))
    for axis, (a, b) in enumerate(zip(TABLE_2["a"], TABLE_2["input_gain"], strict=True)):
        zeta, force = data[:-1, axis, [POSITION, RATE]], data[:-1, axis, FORCE]
        unknown = np.diff(data[:, axis, RATE]) / SAMPLE - zeta @ a - b * force
        weights[axis] = np.linalg.lstsq(np.vectorize(activation)(zeta), unknown, rcond=None)[0]
    return weights


def reproduce() -> Reproduction:
    runs = {helix: _runs(helix) for helix in (False, True)}
    figures = [item for helix, axis in _PUBLISHED for item in _figures(runs[helix], helix, axis)]
    plots = [item for helix, axis in _PUBLISHED for item in _plots(runs[helix], helix, axis)]
    shown = {name: runs[True][name][..., POSITION] for name in list(_NOTES)[:3]}
    shown["reference"] = runs[True]["lqr"][..., TARGET]
    paths = tuple(trace(name, poses[:, 0], poses[:, 1]) for name, poses in shown.items())
    plots.append(Plot("The helix from above", "x (m)", "y (m)", paths, equal_axes=True))
    title = "Dynamic neural control system"
    return Reproduction("dncs", title, _FINDINGS, tuple(figures), tuple(plots))


def _runs(helix: bool) -> dict[str, Array]:
    lqr = run_pd(helix, lqr_gains())
    fitted = offline_weights(lqr)
    runs = (
        run_dncs(helix),
        run_pd(helix, lqr_gains(), rate=0.3),
        lqr,
        run_dncs(helix, w0=fitted, weights=fitted),
        run_dncs(helix, p=np.multiply(TABLE_2["p"], (0, 1))),
        run_pd(helix, np.outer(MASS, (100, 60))),
    )
    return dict(zip(_NOTES, runs, strict=True))


def _scenario(helix: bool, axis: int) -> str:
    return f"{'helix' if helix else 'yaw and depth'}: {AXES[axis]}"


def _figures(runs: dict[str, Array], helix: bool, axis: int) -> Iterator[Figure]:
    published, unit = dict(zip(_NOTES, _PUBLISHED[helix, axis], strict=False)), _unit(axis)
    for power, metric in enumerate((f"IAE ({unit} s)", f"ISE ({unit}² s)"), 1):
        for name, data in runs.items():
            error = np.abs(data[:, axis, TARGET] - data[:, axis, POSITION])
            total = float(SAMPLE * np.sum(error**power))
            yield Figure(
                "dncs", _scenario(helix, axis), metric, name,
                SAMPLE * published[name][power - 1] if name in published else None,
                total, _NOTES[name],
            )  # fmt: skip


def _plots(runs: dict[str, Array], helix: bool, axis: int) -> Iterator[Plot]:
    own, title = runs["dncs"][:, axis], _scenario(helix, axis)
    t = SAMPLE * np.arange(len(own), dtype=float)
    tracks = [trace(name, t, runs[name][:, axis, POSITION]) for name in list(_NOTES)[:3]]
    tracks.append(trace("reference", t, own[:, TARGET]))
    yield Plot(title, "time (s)", f"{AXES[axis]} ({_unit(axis)})", tuple(tracks))
    gains = (trace("b̂", t, own[:, INPUT_GAIN]), trace("true", t, np.full_like(t, 1 / MASS[axis])))
    yield Plot(title, "time (s)", "input gain (1/kg, 1/kg m²)", gains)


def _unit(axis: int) -> str:
    return "rad" if axis == 3 else "m"
