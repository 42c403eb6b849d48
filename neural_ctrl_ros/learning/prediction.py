"""Free runs of a model: from a measured state, on the commands alone.

A *trial* is a row of numbers: the physics' parameters, the residual's output weights, and
`NUISANCES` that stand for what is unknown about each window.
"""

import math

import numpy as np

from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.rotations import compose, from_rotation_vector
from neural_ctrl_ros.maths.vectors import Vec3, load, store
from neural_ctrl_ros.models.physics import (
    CELL,
    CELLS,
    CELLS_A_STEP,
    DELAY,
    LAG,
    LEAD_CELLS,
    STEPS,
    Dynamics,
)
from neural_ctrl_ros.models.residual import UNITS
from neural_ctrl_ros.vehicles.motion import Motion, integrate, load_motion

STEP = CELL * CELLS_A_STEP
WEIGHTS = UNITS * 6
# Errors in the first twist (6) and tilt (2); a disturbing acceleration's bend, mean and slope.
_TWIST, _TILT, BEND, PUSH, SLOPE, NUISANCES = 0, 6, 8, 14, 20, 26


def free_runs(
    dynamics: Dynamics,
    trials: Array,
    guesses: Array,
    starts: Array,
    inputs: Array,
    offsets: Array,
    out: Array,
) -> None:
    """Write the twist into `out[trial, window, sample]`, wherever an offset is not negative.

    A trial's nuisances are added to each window's `guesses`.
    """
    felt = np.zeros((STEPS, inputs.shape[2]))
    delayed = np.zeros((CELLS, inputs.shape[2]))
    twists = np.zeros((STEPS + 1, 6))
    nuisance = np.zeros(NUISANCES)
    tail = trials.shape[1] - NUISANCES
    for w in range(len(starts)):
        delay = lag = -1.0
        for t in range(len(trials)):
            trial = trials[t]
            dynamics.set_values(trial)
            _set_weights(dynamics, trial[tail - WEIGHTS :])
            if trial[DELAY] != delay or trial[LAG] != lag:
                delay, lag = trial[DELAY], trial[LAG]
                _actuate(inputs[w], delay, lag, delayed, felt)
            for i in range(NUISANCES):
                nuisance[i] = guesses[w, i] + trial[tail + i]
            start = _corrected(load_motion(starts[w]), nuisance)
            dynamics.steer(start, delayed, felt)
            _run(dynamics, start, felt, nuisance, twists)
            _sample(twists, offsets[w], out[t, w])


@kernel
def _set_weights(dynamics: Dynamics, weights: Array) -> None:
    net = dynamics.residual
    net.active = False
    for i in range(WEIGHTS):
        net.output[i // 6, i % 6] = weights[i]
        if weights[i] != 0:
            net.active = True


@kernel
def _actuate(inputs: Array, delay: float, lag: float, delayed: Array, felt: Array) -> None:
    """Write the inputs after the delay, and each step's mean of them after a first-order lag."""
    shift = int(delay / CELL)
    part, kept = delay / CELL - shift, math.exp(-CELL / lag)
    mean_kept = (1 - kept) * lag / CELL
    for a in range(inputs.shape[1]):
        state, total = inputs[0, a], 0.0
        for cell in range(CELLS):
            newer, older = max(cell - shift, 0), max(cell - shift - 1, 0)
            asked = delayed[cell, a] = inputs[newer, a] * (1 - part) + inputs[older, a] * part
            if cell >= LEAD_CELLS:
                total += asked + (state - asked) * mean_kept
                if (cell - LEAD_CELLS + 1) % CELLS_A_STEP == 0:
                    felt[(cell - LEAD_CELLS) // CELLS_A_STEP, a] = total / CELLS_A_STEP
                    total = 0.0
            state = asked + (state - asked) * kept


@kernel
def _corrected(start: Motion, nuisance: Array) -> Motion:
    tilt = from_rotation_vector(Vec3(nuisance[_TILT], nuisance[_TILT + 1], 0.0))
    return Motion(
        start.position,
        compose(start.attitude, tilt),
        start.velocity + load(nuisance, _TWIST),
        start.rates + load(nuisance, _TWIST + 3),
    )


@kernel
def _run(dynamics: Dynamics, motion: Motion, felt: Array, nuisance: Array, twists: Array) -> None:
    for k in range(STEPS + 1):
        store(twists[k], 0, motion.velocity)
        store(twists[k], 3, motion.rates)
        if k < STEPS:
            moved = integrate(dynamics, motion, dynamics.actuator_loads(motion, felt[k]), STEP)
            time = (k + 0.5 - STEPS / 2) * STEP
            linear, angular = _disturbance(nuisance, 0, time), _disturbance(nuisance, 3, time)
            velocity, rates = moved.velocity + linear * STEP, moved.rates + angular * STEP
            motion = Motion(moved.position, moved.attitude, velocity, rates)


@kernel
def _disturbance(nuisance: Array, axis: int, time: float) -> Vec3:
    straight = load(nuisance, PUSH + axis) + load(nuisance, SLOPE + axis) * time
    return straight + load(nuisance, BEND + axis) * (time * time - (STEPS * STEP) ** 2 / 20)


@kernel
def _sample(twists: Array, offsets: Array, out: Array) -> None:
    """By the cubic through the four nearest steps: a multirotor's rates bend within a step."""
    for i in range(len(offsets)):
        if offsets[i] >= 0:
            k = min(max(int(offsets[i] / STEP), 1), STEPS - 2)
            x = offsets[i] / STEP - k
            outer, inner = x * (x - 1) / 6, (x + 1) * (x - 2) / 2
            for axis in range(6):
                far = twists[k + 2, axis] * (x + 1) - twists[k - 1, axis] * (x - 2)
                near = twists[k, axis] * (x - 1) - twists[k + 1, axis] * x
                out[i, axis] = outer * far + inner * near
