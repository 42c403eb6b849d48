"""One step of the predictive law, for any kind of vehicle."""

from neural_ctrl_ros.controllers.interface import Situation
from neural_ctrl_ros.controllers.predictive.actuators import (
    CHANNELS,
    Actuators,
    catch_up,
    remember_command,
    rest,
)
from neural_ctrl_ros.controllers.predictive.craft import Craft
from neural_ctrl_ros.controllers.predictive.estimator import (
    correct,
    linearise,
    predict,
    take_advice,
)
from neural_ctrl_ros.controllers.predictive.ladder import Ladder, climb, restart_ladder
from neural_ctrl_ros.controllers.predictive.planner import Planner, plan
from neural_ctrl_ros.controllers.predictive.state import RATE, Estimator, restart
from neural_ctrl_ros.maths.kernels import kernel
from neural_ctrl_ros.maths.records import Array, Array4, Array6, Record
from neural_ctrl_ros.maths.rotations import Quat, normalised, unrotate
from neural_ctrl_ros.maths.vectors import copy, dot, load, norm
from neural_ctrl_ros.models.physics import DELAY, LAG
from neural_ctrl_ros.vehicles.motion import (
    ACCELERATION,
    VELOCITY,
    Motion,
    Setpoint,
    State,
    load_motion,
    store_motion,
)


class Core(Record):
    actuators: Actuators
    estimator: Estimator
    planner: Planner
    ladder: Ladder
    effort: Array6
    previous: State
    previous_reference: Setpoint
    reference_acceleration: Array4
    change: float  # of the command, in the last step
    fresh: bool
    advised: bool  # there are new priors to weigh in
    primed: bool


@kernel
def begin(core: Core, craft: Craft, now: Situation) -> None:
    restart(core.estimator, now.error, now.error_rate)
    restart_ladder(core.ladder)
    craft.read_sent(now, core.effort)
    rest(core.actuators, now.time, core.effort)
    copy(core.planner.command, core.effort)
    core.change, core.fresh, core.advised = 0.0, True, False


@kernel
def control(core: Core, craft: Craft, now: Situation, preview: float, demand: Array) -> None:
    estimate(core, craft, now)
    f = core.estimator
    rung = climb(core.ladder, norm(load(f.x, 0)), core.change, now)
    before = load(core.planner.command, 0)
    plan(core.planner, craft, f, core.actuators, core.ladder.gains[rung], now, preview)
    core.change = norm(load(core.planner.command, 0) - before)
    craft.write_demand(now, core.planner.command, demand)


@kernel
def estimate(core: Core, craft: Craft, now: Situation) -> float:
    """Bring the actuators and the filter up to now. Returns the cost of the measurement."""
    f, actuators, cost = core.estimator, core.actuators, 0.0
    if not core.fresh:
        craft.read_sent(now, core.effort)
        remember_command(actuators, now.time - now.dt, core.effort)
        catch_up(actuators, now.time, now.dt, core.effort)
    motion = craft.sight(now, actuators, core.fresh)
    if core.fresh:
        _keep(core, motion, now)
    linearise(f, craft, _midway(core, motion, now), core.effort, actuators.sensitivity)
    if not core.fresh:
        for axis in range(4):
            both = core.previous_reference[ACCELERATION, axis] + now.reference[ACCELERATION, axis]
            core.reference_acceleration[axis] = both / 2
        predict(f, core.reference_acceleration, now.dt)
        if now.measured:
            cost = correct(f, now.error, now.error_rate, now.dt)
    if core.advised:
        take_advice(f)
    craft.dynamics.set_values(f.values)
    actuators.delay = f.values[DELAY]
    for i in range(CHANNELS):
        if actuators.lags[i, 2] == 0:
            actuators.lags[i, 0] = f.values[LAG]
    _keep(core, motion, now)
    core.fresh = core.advised = False
    return cost


@kernel
def _keep(core: Core, motion: Motion, now: Situation) -> None:
    store_motion(core.previous, motion)
    for row in range(3):
        copy(core.previous_reference[row], now.reference[row])


@kernel
def _midway(core: Core, motion: Motion, now: Situation) -> Motion:
    """The motion half-way through the last step, with the filter's velocity."""
    before, q = load_motion(core.previous), motion.attitude
    sign = 1.0 if before.attitude.w * q.w + dot(before.attitude.v, q.v) > 0 else -1.0
    attitude = normalised(Quat(q.w + sign * before.attitude.w, q.v + before.attitude.v * sign))
    asked = (load(core.previous_reference[VELOCITY], 0) + load(now.reference[VELOCITY], 0)) * 0.5
    velocity = unrotate(attitude, asked + load(core.estimator.x, RATE))
    return Motion(motion.position, attitude, velocity, (before.rates + motion.rates) * 0.5)
