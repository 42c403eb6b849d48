"""Mishaps of the vehicle itself."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.rotations import rotate, unrotate
from neural_ctrl_ros.maths.vectors import dot, load, norm, store
from neural_ctrl_ros.studies.faults.trial import Meddling, Trial
from neural_ctrl_ros.vehicles.motion import load_motion

GRIP_TIME = 20.0  # s


def dead_thruster(trial: Trial, rng: Generator) -> Meddling:
    """A quadrotor cannot fly on three rotors, so there one only weakens."""
    flies = trial.loop.vehicle.ground_clearance
    return _scale_thruster(trial, rng, rng.uniform(0.6, 0.9) if flies else 0.0)


def reversed_thruster(trial: Trial, rng: Generator) -> Meddling:
    """A quadrotor then crashes, whatever is commanded."""
    return _scale_thruster(trial, rng, -1.0)


def snag(trial: Trial, rng: Generator) -> Meddling:
    """The tether catches a few metres away, with a little slack, and later comes free."""
    direction = rng.normal(size=3) * (1, 1, 0.3)
    distance = rng.uniform(1, 5)
    anchor = load(trial.world.truth[:3] + direction / np.linalg.norm(direction) * distance, 0)
    length = distance + rng.uniform(0, 0.2)

    def restrain(state: Array) -> bool:
        out = load(state, 0) - anchor
        if norm(out) <= length:
            return False
        motion, out = load_motion(state), out * (1 / norm(out))
        outward = max(dot(rotate(motion.attitude, motion.velocity), out), 0.0)
        store(state, 0, anchor + out * length)
        store(state, 7, motion.velocity - unrotate(motion.attitude, out * outward))
        return True

    return _held(trial, rng.uniform(2, GRIP_TIME), restrain)


def grip(trial: Trial, rng: Generator) -> Meddling:
    """Fixed where it is. A quadrotor can still tilt."""
    caught = trial.world.truth[: 3 if trial.loop.vehicle.ground_clearance else 7].copy()

    def restrain(state: Array) -> bool:
        state[: len(caught)], state[7 : 7 + min(len(caught), 6)] = caught, 0.0
        return True

    return _held(trial, GRIP_TIME, restrain)


def _scale_thruster(trial: Trial, rng: Generator, factor: float) -> Meddling:
    plant: Any = trial.world.draw.plant
    actuators = plant.rotors if trial.loop.vehicle.ground_clearance else plant.propulsion
    actuators.gains[rng.integers(actuators.allocation.count)] *= factor
    yield


def _held(trial: Trial, seconds: float, restrain: Callable[[Array], bool]) -> Meddling:
    truth, taut = trial.world.truth, False
    for _ in trial.steps(seconds):
        free = truth.copy()
        if (taut := restrain(truth)) and trial.message:
            trial.message.state[:] += truth - free
        yield
    if taut:
        trial.releases.append(trial.time)
