"""Mishaps in what the controller is sent: models, references and parameters."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from neural_ctrl_ros.models.forward import nominal_model
from neural_ctrl_ros.models.update import Update
from neural_ctrl_ros.studies.faults.trial import Meddling, Trial
from neural_ctrl_ros.support.settings import flatten
from neural_ctrl_ros.trajectories.trajectory import Trajectory

_GARBAGE = (math.nan, math.inf, -1e300, 1e9, -1.0, 0.0)


def poisoned_model(trial: Trial, rng: Generator) -> Meddling:
    """Well formed, sure of itself and wrong: anywhere in the bounds that a model file allows."""
    loop, nominal = trial.loop, nominal_model(trial.loop.vehicle)
    assert nominal is not None
    share, size = rng.choice((0.1, 0.5, 1)), rng.choice((0, 0.1, 1))
    values = {
        p.name: rng.uniform(p.lowest, p.highest) if rng.random() < share else p.nominal
        for p in nominal.physics.parameters
    }
    model = replace(
        nominal,
        values=values,
        deviations={name: deviation / 100 for name, deviation in nominal.deviations.items()},
        hidden=rng.normal(size=nominal.hidden.shape),
        output=rng.normal(size=nominal.output.shape) * size,
    )
    trained = next((update.weights for update in reversed(trial.updates) if update.weights), {})
    weights = {name: w * rng.normal(1, 1, w.shape) for name, w in trained.items()}
    _send(trial, Update(loop.time, loop.time, loop.time, model, weights))
    yield


def stale_model(trial: Trial, rng: Generator) -> Meddling:
    """The imaginary world dies. Its first result arrives again, due long ago or far ahead."""
    trial.learner = None
    if first := next((update for update in trial.updates if update.promoted), None):
        _send(trial, replace(first, due=first.due + rng.choice((0, 1e6))))
    yield


def wild_reference(trial: Trial, rng: Generator) -> Meddling:
    """Goals, paths or a joystick of any size; once, or in a stream."""
    loop, kind = trial.loop, rng.integers(3)

    def send() -> None:
        count = 1 if kind != 1 else rng.integers(2, 30)
        values = rng.normal(size=(count, 4)) * 10 ** rng.uniform(-1, 4)
        if rng.random() < 0.2:
            values[0, rng.integers(4)] = rng.choice(_GARBAGE)
        if kind == 2:
            loop.nudge(values[0].tolist())
        else:
            times = np.cumsum(rng.uniform(0, 10 ** rng.uniform(-2, 1), count))
            loop.follow(Trajectory.from_points(times, loop.pose + values))

    if kind == 2:
        loop.brake()
    for step in trial.steps(rng.choice((0, 2))):
        if step % 5 == 0:
            trial.attempt(send)
        yield


def parameter_change(trial: Trial, rng: Generator) -> Meddling:
    """The authority, learning, or one of the law's gains: by up to ten times, or to nonsense."""
    loop = trial.loop
    own = loop.controller.gains.model_fields
    gains = {k: v for k, v in flatten(loop.settings).items() if k.split(".")[0] in own}
    name = str(rng.choice(["authority", *gains] if rng.random() < 0.8 else ["authority"]))
    value: object
    if name == "authority":
        value = str(rng.choice(("shadow", "limited", "full")))
    elif isinstance(gains[name], float) and rng.random() < 0.8:
        value = gains[name] * 10 ** rng.uniform(-1, 1)
    else:
        value = not gains[name] if isinstance(gains[name], bool) else float(rng.choice(_GARBAGE))
    trial.attempt(loop.set_parameters, {name: value} | trial.pinned)
    yield


def _send(trial: Trial, update: Update) -> None:
    loop = trial.loop
    trial.attempt(lambda: loop.offer(Update.from_bytes(update.to_bytes(), loop.vehicle)))
