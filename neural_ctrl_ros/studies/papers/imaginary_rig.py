"""One axis of a robot at 10 Hz, under the Real-World controller, beside its imaginary world.

m v̇ = τ + disturbance − (d₁ + d₂ |v − flow|)(v − flow), with one sample of delay and a lag.
"""

import numpy as np

from neural_ctrl_ros.learning.imaginary_axis import SHORTEST_HISTORY, AxisLearner
from neural_ctrl_ros.learning.imaginary_model import ACCELERATION, FELT, VELOCITY
from neural_ctrl_ros.maths.filters import blend
from neural_ctrl_ros.maths.kernels import compiled
from neural_ctrl_ros.maths.records import Array, Record
from neural_ctrl_ros.models.axis_networks import (
    STEP,
    ImaginedAxis,
    Networks,
    command,
    predicted,
    trim_for,
    updated_residual,
)
from neural_ctrl_ros.models.imagined_runs import TAPS, World, first_networks, make_world

# The columns of a script, which has one row a step. `run` fills those from POSITION on.
TARGET, TARGET_RATE, TARGET_ACCELERATION, MASS, DISTURBANCE, POSITION, COMMAND, WIDTH = range(8)
_LAG, _PREVIEW, _SUBSTEPS = 0.1, 0.2, 10
_ROUND, _REMEMBERED = 5, 300  # steps


class Robot(Record):
    nominal_mass: float  # turns a command into a force
    linear_drag: float
    quadratic_drag: float
    flow: float
    position: float
    velocity: float
    force: float
    residual: float


def run(
    robot: Robot, axis: ImaginedAxis, script: Array, noise: Array, *, informed: bool, learning: bool
) -> Array:
    """The true position at each step. As in the paper, every twin is copied over, ungated."""
    world = make_world(axis, STEP, _LAG, _PREVIEW)
    learner = AxisLearner(world, first_networks(axis, STEP, _LAG, _PREVIEW, informed), 0)
    script, history = script.copy(), np.zeros((len(script), 4))
    arguments = (robot, world, learner.incumbent.networks, script, noise, history)
    drive = compiled(_drive, *arguments, 0, 0)
    for start in range(0, len(script), _ROUND):
        end = min(start + _ROUND, len(script))
        drive(*arguments, start, end)
        if learning and end >= SHORTEST_HISTORY:
            remembered = history[max(end - _REMEMBERED, 0) : end]
            learner.improve_model(remembered, _ROUND)
            learner.train_twin(remembered[-_ROUND:], _ROUND)
            learner.promote()
    return script[:, POSITION]


def _drive(
    robot: Robot, world: World, networks: Networks, script: Array, noise: Array, history: Array,
    start: int, end: int,
) -> None:  # fmt: skip
    h = STEP / _SUBSTEPS
    for k in range(start, end):
        row, previous = script[k], script[k - 1, COMMAND]  # the last row's is still zero at first
        velocity, row[POSITION] = robot.velocity + noise[k, 1], robot.position
        ahead = row[TARGET_RATE] + _PREVIEW * row[TARGET_ACCELERATION]
        trim = trim_for(networks, ahead, row[TARGET_ACCELERATION], robot.residual)
        error, rate = row[TARGET] - robot.position - noise[k, 0], row[TARGET_RATE] - velocity
        row[COMMAND] = command(world.axis, networks, error, rate, previous, trim)
        for _ in range(_SUBSTEPS):
            robot.force += blend(1 / _LAG, h) * (robot.nominal_mass * previous - robot.force)
            through = robot.velocity - robot.flow
            drag = (robot.linear_drag + robot.quadratic_drag * abs(through)) * through
            robot.velocity += h * (robot.force + row[DISTURBANCE] - drag) / row[MASS]
            robot.position += h * robot.velocity

        later, felt = robot.velocity + noise[(k + 1) % len(noise), 1], 0.0
        for j in range(min(TAPS, k + 1)):
            felt += world.response[j] * script[k - j, COMMAND]
        seen = history[k]
        seen[VELOCITY], seen[ACCELERATION] = (velocity + later) / 2, (later - velocity) / STEP
        seen[FELT] = felt
        expected = predicted(networks.model, row[TARGET_RATE], felt)
        miss = seen[ACCELERATION] - expected
        robot.residual = updated_residual(world.axis, robot.residual, miss, STEP)
