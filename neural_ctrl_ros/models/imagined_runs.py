"""Imaginary training: the controller's twin runs against the forward model, on its own clock.

    cost = mean over steps and runs of ½ [(e² + ρ ė²)/σ² + λ (Δ(u − trim))²]

It is back-propagated through the model, the integrators, the residual's filter and the
previous-command input. No measurement is read. Each run draws a start, an error of the input gain,
some added delay and a loss of damping, so that the controller does not lean on the model.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, NamedTuple

import numpy as np

from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import compiled, kernel
from neural_ctrl_ros.maths.records import Array, Array4, Record, as_record, assign
from neural_ctrl_ros.maths.vectors import fill
from neural_ctrl_ros.models.axis_networks import (
    CONTROLLER_SIZE,
    ERROR_GAIN,
    ERROR_SPAN,
    GAIN,
    MODEL_SIZE,
    SPEED_SCALE,
    STEP,
    ImaginedAxis,
    Networks,
    command,
    controller_inputs,
    drag,
    trim_for,
    untrained,
)
from neural_ctrl_ros.models.small_network import backpropagate, descend, sigmoid_slope

HORIZON = 25  # steps of one run
TAPS = 12  # steps over which a command is felt
LONGEST_RESPONSE = 0.6  # s of delay plus lag that the taps can hold
# The columns of a run's draw. NOISE is the first of HORIZON samples of noise on ė.
ERROR, RATE, SPEED, ACCELERATION, LOAD, SURPRISE, STRENGTH, DELAY, DAMPING, NOISE = range(10)
_MAX_ADDED_DELAY = 0.04  # s, in training
_FIRST_TRAINING = ((700, 0.01), (300, 0.002))  # updates and their rate


class World(Record):
    """What one axis is imagined to be, and room for one run."""

    axis: ImaginedAxis
    model: Annotated[Array, MODEL_SIZE]
    response: Annotated[Array, TAPS]  # as the vehicle file has it, and so the law
    true_response: Annotated[Array, TAPS]
    preview: float
    taps: Annotated[Array, TAPS]  # from past commands to acceleration
    believed_taps: Annotated[Array, TAPS]
    commands: Annotated[Array, TAPS + HORIZON]
    by_command: Annotated[Array, TAPS + HORIZON]  # the cost's derivative
    tape: Annotated[Array, HORIZON + 1, 3]  # e, v, trim
    gradient: Annotated[Array, CONTROLLER_SIZE]
    unused: Annotated[Array, MODEL_SIZE]
    by_input: Array4


class Twin(Record):
    networks: Networks
    moments: Annotated[Array, 2, CONTROLLER_SIZE]


class Conditions(NamedTuple):
    """Where runs start: around these samples of velocity and residual."""

    velocity: Array = np.zeros(1)
    residual: Array = np.zeros(1)


def make_world(axis: ImaginedAxis, delay: float, lag: float, preview: float) -> World:
    response = step_shares(delay, lag)
    return World(
        axis=as_record(axis),
        model=untrained().model,
        response=response,
        true_response=response,
        preview=preview,
    )


def step_shares(delay: float, lag: float) -> Array:
    """The share of a command that is felt at each later step."""
    elapsed = np.maximum(STEP * np.arange(-1, TAPS) - delay, 0)
    ramp = elapsed + lag * np.expm1(-elapsed / lag)  # the integral of the step response
    response = np.append(np.diff(ramp, 2) / STEP, 0.0)  # room for added delay
    response[-2] += 1 - response.sum()
    return response


def draw_runs(rng: np.random.Generator, world: World, count: int, around: Conditions) -> Array:
    size = world.axis.tolerance
    draws = rng.standard_normal((count, NOISE + HORIZON))
    draws[:, :DELAY] *= (size, size, 0.09, 0.05, 0.03, world.axis.surprise, 0.2)
    draws[:, DELAY] = rng.uniform(0, _MAX_ADDED_DELAY, count)
    draws[:, DAMPING] = rng.uniform(0, 1, count)
    draws[:, NOISE:] *= 0.01
    samples = rng.integers(len(around.velocity), size=count)
    draws[:, SPEED] += around.velocity[samples]
    draws[:, LOAD] += around.residual[samples]
    return draws


def train(world: World, twin: Twin, draws: Array, updates: int, rate: float) -> float:
    """Share `draws` among `updates` steps of Adam, and return the mean cost.

    With a `rate` of zero this only evaluates.
    """
    return _compiled_train()(world, twin, draws, updates, rate)


def first_networks(
    axis: ImaginedAxis, delay: float, lag: float, preview: float, informed: bool = True
) -> Networks:
    """A controller trained on the untrained model, from a fixed seed."""
    networks = Networks()
    assign(networks, _first_networks(axis, delay, lag, preview, informed))
    return networks


@lru_cache(maxsize=16)
def _first_networks(
    axis: ImaginedAxis, delay: float, lag: float, preview: float, informed: bool
) -> Networks:
    world, twin = make_world(axis, delay, lag, preview), Twin(networks=untrained(informed))
    rng = np.random.default_rng(0)
    for updates, rate in _FIRST_TRAINING:
        train(world, twin, draw_runs(rng, world, 8 * updates, Conditions()), updates, rate)
    return twin.networks


@lru_cache(maxsize=1)
def _compiled_train() -> Callable[..., float]:
    return compiled(_train, World(), Twin(), np.zeros((1, 1)), 1, 0.0)


def _train(world: World, twin: Twin, draws: Array, updates: int, rate: float) -> float:
    runs, cost = len(draws) // updates, 0.0
    for update in range(updates):
        fill(world.gradient, 0.0)
        for run in range(update * runs, (update + 1) * runs):
            cost += imagine(world, twin.networks, draws[run]) / (runs * updates)
            if rate > 0:
                backpropagate_run(world, twin.networks, draws[run], 1 / runs)
        if rate > 0:
            descend(twin.networks.controller, world.gradient, twin.moments, rate)
    return cost


@kernel
def imagine(world: World, networks: Networks, draw: Array) -> float:
    """The cost of one run of `networks`, whose own model may differ from the world's."""
    axis, u, strength = world.axis, world.commands, np.exp(draw[STRENGTH])
    _spread(world.taps, world.model, world.true_response, strength, draw[DELAY] / STEP)
    _spread(world.believed_taps, networks.model, world.response, 1.0, 0.0)
    needed = draw[ACCELERATION] - drag(world.model, draw[SPEED]) - draw[LOAD]
    fill(u, needed / (strength * world.model[GAIN]))
    residual = draw[ACCELERATION] - drag(networks.model, draw[SPEED]) - networks.model[GAIN] * u[0]
    residual += draw[SURPRISE]
    e, v, cost = draw[ERROR], draw[SPEED] - draw[RATE], 0.0
    share = blend(axis.observer, STEP)
    load = draw[LOAD] + (1 - draw[DAMPING]) * drag(world.model, draw[SPEED])
    for k in range(HORIZON):
        now, speed = TAPS + k, _reference_speed(draw, k)
        ahead = speed + world.preview * draw[ACCELERATION]
        trim = trim_for(networks, ahead, draw[ACCELERATION], residual)
        world.tape[k, 0], world.tape[k, 1], world.tape[k, 2] = e, v, trim
        u[now] = command(axis, networks, e, speed - v + draw[NOISE + k], u[now - 1], trim)
        acceleration = draw[DAMPING] * drag(world.model, v) + load
        believed = drag(networks.model, speed)
        for j in range(TAPS):
            acceleration += world.taps[j] * u[now - j]
            believed += world.believed_taps[j] * u[now - j]
        residual += share * (acceleration - believed - residual)
        e += STEP * (speed - v + STEP * (draw[ACCELERATION] - acceleration) / 2)
        v += STEP * acceleration
        rate = _reference_speed(draw, k + 1) - v
        cost += (e**2 + axis.rate_cost * rate**2) / axis.tolerance**2
        cost += axis.change_cost * _change(world, k) ** 2
    world.tape[HORIZON, 0], world.tape[HORIZON, 1] = e, v
    return float(cost / (2 * HORIZON))


@kernel
def backpropagate_run(world: World, networks: Networks, draw: Array, weight: float) -> None:
    """Add `weight` times the gradient of the run just imagined. Its model must be the world's."""
    axis, u, by_u, by_input = world.axis, world.commands, world.by_command, world.by_input
    scale, share = weight / HORIZON, blend(axis.observer, STEP)
    by_e = by_v = by_residual = by_change = 0.0
    fill(by_u, 0.0)
    for k in range(HORIZON - 1, -1, -1):
        now, e, v, trim = TAPS + k, world.tape[k, 0], world.tape[k, 1], world.tape[k, 2]
        next_rate = _reference_speed(draw, k + 1) - world.tape[k + 1, 1]
        by_e += scale * world.tape[k + 1, 0] / axis.tolerance**2
        by_v -= scale * axis.rate_cost * next_rate / axis.tolerance**2
        by_next_change, by_change = by_change, scale * axis.change_cost * _change(world, k)
        by_u[now] += by_change
        by_u[now - 1] -= by_change

        by_acceleration = STEP * by_v - STEP**2 / 2 * by_e
        for j in range(TAPS):
            miss = world.taps[j] - world.believed_taps[j]
            by_u[now - j] += by_acceleration * world.taps[j] + share * by_residual * miss
        by_drag = draw[DAMPING] * (by_acceleration + share * by_residual)
        backpropagate(world.model, (v / SPEED_SCALE,), by_drag, world.unused, by_input)
        by_v += by_input[0] / SPEED_SCALE - STEP * by_e
        by_residual *= 1 - share

        seed = by_u[now] if abs(u[now]) < axis.max_demand else 0.0
        rate = _reference_speed(draw, k) - v + draw[NOISE + k]
        inputs = controller_inputs(networks, e, rate, u[now - 1] - trim)
        backpropagate(networks.controller, inputs, seed, world.gradient, by_input)
        by_e += by_input[0] * ERROR_GAIN / ERROR_SPAN * sigmoid_slope(e / ERROR_SPAN)
        by_v -= by_input[1] / SPEED_SCALE
        by_u[now - 1] += by_input[2]
        by_trim = seed - by_input[2] + by_next_change - by_change
        by_residual -= by_trim * networks.informed / networks.model[GAIN]


@kernel
def _change(world: World, k: int) -> float:
    """Of the network's own part. Charging for the trim's would teach it to undo the trim."""
    now, trim_change = TAPS + k, world.tape[k, 2] - world.tape[max(k - 1, 0), 2]
    return float(world.commands[now] - world.commands[now - 1] - trim_change)


@kernel
def _reference_speed(draw: Array, k: int) -> float:
    return float(draw[SPEED] + k * STEP * draw[ACCELERATION])


@kernel
def _spread(taps: Array, model: Array, response: Array, strength: float, late: float) -> None:
    """The model's command path as taps, `late` by a share of one step."""
    earlier = 0.0
    for j in range(TAPS):
        tap = model[GAIN] * response[j]
        taps[j] = strength * (tap + late * (earlier - tap))
        earlier = tap
