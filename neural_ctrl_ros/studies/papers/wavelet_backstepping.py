"""'A wavelet neural control scheme for a quadrotor unmanned aerial vehicle': its simulations."""

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.studies.papers.results import Figure, Plot, Reproduction, trace
from neural_ctrl_ros.studies.papers.wavelet_form import (
    CONSTANT,
    DURATION,
    SIGMOID,
    STEP,
    Flown,
    fly,
)

PAPER = "wavelet_backstepping"
RHONN = "rhonn_backstepping"
TIMES: Array = np.arange(round(DURATION / STEP), dtype=np.float64) * STEP
_CHANNELS = (("x", 0), ("y", 1), ("z", 2), ("pitch", 4), ("roll", 3), ("yaw", 5))
_PUBLISHED = {  # Tables 1 to 4, in the order of the channels above
    ("circle", "identification", PAPER): (213, 171, 1289, 112, 85, 97),
    ("circle", "identification", RHONN): (3908, 3906, 8341, 3905, 3892, 8178),
    ("circle", "tracking", PAPER): (75974, 4960, 111253, 3503, 2553, 274),
    ("circle", "tracking", RHONN): (68455, 22092, 111574, 6181, 4629, 7953),
    ("square", "identification", PAPER): (155, 155, 1001, 38, 33, 101),
    ("square", "identification", RHONN): (3025, 3021, 1001, 3015, 3012, 101),
    ("square", "tracking", PAPER): (2440, 2872, 86096, 2018, 2119, 223),
    ("square", "tracking", RHONN): (5785, 4694, 86096, 3100, 3013, 223),
}  # in millionths
_NOTES = {RHONN: "stand-in: the paper does not give the RHONN's terms"}
_FINDINGS = (
    "The paper gives no gains, start, altitude or square. They are chosen here, so its figures "
    "serve as upper bounds; most of the tracking error is the first step.",
    "Reproduces: at equal gains the wavelet network identifies position better than the RHONN, "
    "and a torque pulse, noise and a change of inertia leave the tracking as it was.",
    "Does not reproduce: any merit of the wavelet. It is nearly 1 in this workspace, where the "
    "RHONN's terms are 1/2 and 1/4. A constant, or the RHONN with rates scaled to match, does "
    "as well.",
    "Exact backstepping diverges. The law works only with one term left out of the derivative of "
    "its virtual control, and only within a few metres of the origin.",
)


def circle(centre: float = 0.0) -> Array:
    """At a height of 1 m, `centre` metres along x."""
    turning = 0.5 * np.exp(0.251j * TIMES)[:, None] * 0.251j ** np.arange(3)
    turning[:, 0] += centre
    return _at_height(turning)


def square() -> Array:
    """Side 1 m, a corner every 10 s, through the paper's filter: 0.55 rad/s, damping 0.9."""
    pole = 0.55 * (-0.9 + 1j * np.sqrt(1 - 0.9**2))
    path = np.zeros((len(TIMES), 3), complex)
    for corner, side in enumerate((1, 1j, -1, -1j)):
        since = TIMES[10 * (corner + 1) <= TIMES, None] - 10 * (corner + 1)
        decay = (1 + 1j * pole.real / pole.imag) * pole ** np.arange(3) * np.exp(pole * since)
        path[-len(since) :] += side * ((1, 0, 0) - decay.real)
    return _at_height(path)


def mean_squares(flown: Flown, measure: str = "tracking") -> Array:
    errors = flown.wanted - flown.position if measure == "tracking" else flown.identification_error
    return np.mean(errors**2, axis=0)


def reproduce() -> Reproduction:
    round_path, square_path = circle(), square()
    runs = {
        ("circle", PAPER): fly(round_path),
        ("circle", RHONN): fly(round_path, SIGMOID),
        ("circle", "RHONN, rates scaled"): fly(round_path, SIGMOID, rates=(4, 16)),
        ("circle", "wavelet replaced by 1"): fly(round_path, CONSTANT),
        ("circle", "on tracking errors"): fly(round_path, on_errors=True),
        ("circle", "exact backstepping"): fly(round_path, exact=True),
        ("circle 8 m from the origin", PAPER): fly(circle(8), start=(8, 0)),
        ("square", PAPER): fly(square_path),
        ("square", RHONN): fly(square_path, SIGMOID),
        ("square, disturbed", PAPER): fly(square_path, disturbed=True),
    }
    figures = [
        figure
        for (scenario, controller), flown in runs.items()
        for measure in ("tracking", "identification")
        for figure in _figures(scenario, measure, controller, flown)
    ]
    plots = [
        plot
        for scenario in ("circle", "square", "square, disturbed")
        for plot in _plots(
            scenario, {c: runs[scenario, c] for c in (PAPER, RHONN) if (scenario, c) in runs}
        )
    ]
    title = "A wavelet neural control scheme for a quadrotor unmanned aerial vehicle"
    return Reproduction(PAPER, title, _FINDINGS, tuple(figures), tuple(plots))


def _at_height(plane: Array) -> Array:
    return np.stack([plane.real, plane.imag, np.tile((1.0, 0, 0), (len(plane), 1))], axis=2)


def _figures(scenario: str, measure: str, controller: str, flown: Flown) -> list[Figure]:
    published, measured = (
        _PUBLISHED.get((scenario, measure, controller)),
        mean_squares(flown, measure),
    )
    return [
        Figure(
            PAPER,
            scenario,
            f"{measure} MSE, {name} ({'m²' if column < 3 else 'rad²'})",
            controller,
            published[i] / 1e6 if published else None,
            float(measured[column]),
            _NOTES.get(controller, ""),
        )
        for i, (name, column) in enumerate(_CHANNELS if published else _CHANNELS[:3])
    ]


def _plots(scenario: str, runs: dict[str, Flown]) -> list[Plot]:
    paths = {"reference": runs[PAPER].wanted} | {name: run.position for name, run in runs.items()}
    above = tuple(trace(name, path[:, 0], path[:, 1]) for name, path in paths.items())
    angles = tuple(
        trace(f"{angle}, {name}", TIMES, run.position[:, column])
        for name, run in runs.items()
        for angle, column in _CHANNELS[3:]
    )
    return [
        Plot(f"The {scenario}, from above", "x (m)", "y (m)", above, equal_axes=True),
        Plot(f"Attitude on the {scenario}", "time (s)", "angle (rad)", angles),
    ]
