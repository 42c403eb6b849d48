"""Mishaps of the odometry and its clock."""

import math

import numpy as np
from numpy.random import Generator

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.studies.faults.trial import Meddling, Trial
from neural_ctrl_ros.vehicles.motion import STATE_SIZE

_GARBAGE = (math.nan, math.inf, -math.inf, 1e30, -1e12)


def _length(rng: Generator) -> float:
    """From a few messages to a few seconds."""
    return float(10 ** rng.uniform(-1.3, 0.6))


def dropout(trial: Trial, rng: Generator) -> Meddling:
    for _ in trial.steps(_length(rng)):
        trial.message = None
        yield


def not_finite(trial: Trial, rng: Generator) -> Meddling:
    """In one value of the state, in every message or in some."""
    place, value, share = rng.integers(STATE_SIZE), rng.choice(_GARBAGE), rng.choice((0.1, 0.5, 1))
    for _ in trial.steps(_length(rng)):
        if rng.random() < share and trial.message:
            trial.message.state[place] = value
        yield


def frozen(trial: Trial, rng: Generator) -> Meddling:
    """The estimate stands still, with its stamp or without."""
    steps, with_stamp = trial.steps(_length(rng)), rng.random() < 0.5
    while (kept := trial.message) is None:
        yield
    state = kept.state.copy()
    for _ in steps:
        yield
        if message := trial.message:
            stamp = kept.stamp if with_stamp else message.stamp
            trial.message = message._replace(stamp=stamp, state=state.copy())
    yield


def jump(trial: Trial, rng: Generator) -> Meddling:
    """The estimator is reset: from now on its frame is shifted, and perhaps turned."""
    shift = rng.normal(size=3) * (1, 1, 0.3) * 10 ** rng.uniform(-1.5, 0.5)
    angle = rng.uniform(-math.pi, math.pi) * rng.choice((0, 0.1, 1))
    c, s, ch, sh = math.cos(angle), math.sin(angle), math.cos(angle / 2), math.sin(angle / 2)
    turn = np.eye(7)
    turn[:2, :2] = ((c, -s), (s, c))
    turn[3:, 3:] = ((ch, 0, 0, -sh), (0, ch, -sh, 0), (0, sh, ch, 0), (sh, 0, 0, ch))
    offset = np.zeros(7)
    offset[:3] = trial.seen[:3] + shift - turn[:3, :3] @ trial.seen[:3]

    def move(state: Array) -> None:
        state[:7] = turn @ state[:7] + offset

    while True:
        trial.seen = trial.seen.copy()
        move(trial.seen)
        if trial.message:
            move(trial.message.state)
        yield


def time_back(trial: Trial, rng: Generator) -> Meddling:
    trial.clock_offset -= 10 ** rng.uniform(-1.3, 2)
    yield


def growing_delay(trial: Trial, rng: Generator) -> Meddling:
    """On the odometry's way in, or on the command's way out. It stays."""
    most, inbound = rng.uniform(0.05, 0.8), rng.random() < 0.5
    steps, world = trial.steps(rng.uniform(2, 15)), trial.world.memory
    before = int(world.delay_substeps)
    for step in steps:
        delay = most * (step + 1) / len(steps)
        if inbound:
            trial.latency = delay
        else:
            world.delay_substeps = before + round(delay / trial.period * world.substeps)
        yield
