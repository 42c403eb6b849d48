"""Heading keeping and path following under unknown disturbances, on stand-in robots."""

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.axis_networks import STEP, ImaginedAxis
from neural_ctrl_ros.studies.papers import imaginary_rig as rig
from neural_ctrl_ros.studies.papers.results import Figure, Plot, Reproduction, rms, trace

_PAPER = "imaginary_world"
_NOTE = "stand-in robot, not Twin-Burger data"
VARIANTS = {  # whether the controller has the trim, and whether it learns
    "paper's inputs, frozen": (False, False),
    "paper's inputs, learning": (False, True),
    "with trim, frozen": (True, False),
    "with trim, learning": (True, True),
}
PHASES = ("calm", "with torque", "inertia doubled too")  # 100 s each
_SEEDS = 3
_FINDINGS = (
    "The text that we have ends at its first equation. It names these two experiments but gives "
    "no learning law, vehicle or figure, so only the qualitative claim can be checked.",
    "That claim holds: under an unknown disturbance, imaginary training cuts the error.",
    "With the paper's inputs it does so by retraining a bias, which is an integrator. A trim from "
    "the forward model and its residual does the same faster, with no training.",
)


def keep_heading(informed: bool, learning: bool, seed: int) -> tuple[Array, Array]:
    """Reference and heading. The reference switches every 25 s; see `PHASES`."""
    t = STEP * np.arange(3000)
    script = np.zeros((len(t), rig.WIDTH))
    script[:, rig.TARGET] = np.where(t % 50 < 25, 0.35, -0.35)
    script[:, rig.DISTURBANCE], script[:, rig.MASS] = 3.0 * (t >= 100), np.where(t < 200, 30, 60)
    robot = rig.Robot(nominal_mass=30, linear_drag=5, quadratic_drag=30)
    axis = ImaginedAxis(
        tolerance=0.1, rate_cost=0.5, change_cost=100, surprise=0.1, observer=1, max_demand=10 / 30
    )
    noise = np.random.default_rng(seed).normal(0, (0.005, 0.003), (len(t), 2))
    heading = rig.run(robot, axis, script, noise, informed=informed, learning=learning)
    return script[:, rig.TARGET], heading


def follow_path(informed: bool, learning: bool) -> tuple[Array, Array]:
    """Reference and position: a figure of eight in a current, with far more drag than expected."""
    t, rng = STEP * np.arange(1200), np.random.default_rng(0)
    targets, positions = [], []
    for size, period, mass, robot in (
        (2, 40, 19.9, rig.Robot(nominal_mass=14.5, linear_drag=13.7, quadratic_drag=141, flow=0.2)),
        (1, 20, 20.6, rig.Robot(nominal_mass=20.6, quadratic_drag=217, flow=0.1)),
    ):
        script, w = np.zeros((len(t), rig.WIDTH)), 2 * np.pi / period
        for order in range(3):
            script[:, rig.TARGET + order] = size * w**order * np.sin(w * t + order * np.pi / 2)
        script[:, rig.MASS], robot.velocity = mass, size * w
        noise = rng.normal(0, 0.01, (len(t), 2))
        targets.append(script[:, rig.TARGET])
        positions.append(
            rig.run(robot, ImaginedAxis(), script, noise, informed=informed, learning=learning)
        )
    return np.array(targets), np.array(positions)


def reproduce() -> Reproduction:
    figures, headings, errors, paths = [], [], [], []
    t = STEP * np.arange(3000, dtype=float)
    for name, variant in VARIANTS.items():
        runs = np.degrees([keep_heading(*variant, seed) for seed in range(_SEEDS)])
        held = (runs[:, 0] - runs[:, 1]).reshape(_SEEDS, len(PHASES), 4, 250)[..., 150:]
        for i, phase in enumerate(PHASES):
            scenario, metric = f"heading: {phase}", "RMS in the last 10 s of each hold (°)"
            figures.append(Figure(_PAPER, scenario, metric, name, None, rms(held[:, i]), _NOTE))
        headings.append(trace(name, t, runs[0, 1]))

        target, position = follow_path(*variant)
        distance = np.linalg.norm(target - position, axis=0)
        late = rms(distance[200:])
        figures.append(Figure(_PAPER, "path", "RMS after 20 s (m)", name, None, late, _NOTE))
        errors.append(trace(name, t[: len(distance)], distance))
        paths.append(trace(name, position[0, 800:], position[1, 800:]))
    headings.append(trace("reference", t, runs[0, 0]))
    paths.append(trace("reference", target[0, 800:], target[1, 800:]))
    plots = (
        Plot(
            "Torque from 100 s, twice the inertia from 200 s",
            "time (s)",
            "heading (°)",
            (*headings,),
        ),
        Plot("Path following", "time (s)", "error (m)", (*errors,)),
        Plot("Path following: the last lap", "x (m)", "y (m)", (*paths,), equal_axes=True),
    )
    figures.sort(key=lambda figure: figure.scenario)
    title = "Real-World and Imaginary-World networks"
    return Reproduction(_PAPER, title, _FINDINGS, tuple(figures), plots)
