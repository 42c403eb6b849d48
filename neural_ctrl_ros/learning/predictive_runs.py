"""The predictive law's own kernels, run on recorded data and on an imagined vehicle."""

from typing import Annotated, NamedTuple

import numpy as np

from neural_ctrl_ros.controllers.interface import Situation
from neural_ctrl_ros.controllers.predictive.actuators import (
    CHANNELS,
    Actuators,
    remember_command,
    rest,
    run,
)
from neural_ctrl_ros.controllers.predictive.craft import Craft, model_acceleration
from neural_ctrl_ros.controllers.predictive.flow import carry, flow_of, noise_intensity, set_span
from neural_ctrl_ros.controllers.predictive.step import Core, begin, control, estimate
from neural_ctrl_ros.maths.kernels import component
from neural_ctrl_ros.maths.records import Array, Array4, Array6, Record
from neural_ctrl_ros.maths.rotations import unrotate, wrap
from neural_ctrl_ros.maths.vectors import UP, copy, load
from neural_ctrl_ros.vehicles.drive import COMMAND_SIZE, Command, Drive
from neural_ctrl_ros.vehicles.motion import (
    GRAVITY,
    STATE_SIZE,
    YAW,
    Motion,
    load_motion,
    on_axes,
    store_motion,
)

ROWS = 800
DRAWS = 11  # random numbers a step: eight for the sensors, three for the flow


class Tables(Record):
    times: Annotated[Array, ROWS]  # this and the next two are replayed
    states: Annotated[Array, ROWS, STATE_SIZE]
    commands: Annotated[Array, ROWS, COMMAND_SIZE]
    draws: Annotated[Array, ROWS, DRAWS]
    errors: Annotated[Array, ROWS, 4]  # this and the next come of a rehearsal
    sent: Annotated[Array, ROWS, COMMAND_SIZE]


class Stage(Record):
    """The imagined vehicle, and scratch for both kinds of run."""

    now: Situation
    command: Command
    actuators: Actuators
    strength: float  # of the true actuators, over the model's
    noise: Annotated[Array, 8]  # deviations
    pose: Array4
    velocity: Array4
    flow: Annotated[Array, 9]
    trim: Array6
    effort: Array6
    mean_effort: Array6
    demand: Array4
    acceleration: Array4


@component
class Runs(NamedTuple):
    core: Core
    craft: Craft
    true_craft: Craft
    drive: Drive
    stage: Stage
    tables: Tables

    def replay(self, rows: int, skipped: float) -> float:
        """The filter's cost on one stretch, after its first `skipped` seconds. No reference."""
        now, pose, cost = self.stage.now, self.stage.pose, 0.0
        times, states, commands = self.tables.times, self.tables.states, self.tables.commands
        now.measured, now.granted[2] = True, GRAVITY
        for i in range(rows):
            now.time, now.dt = times[i], times[i] - times[max(i - 1, 0)]
            copy(now.state, states[i])
            copy(now.sent, commands[max(i - 1, 0)])
            on_axes(load_motion(now.state), pose, now.velocity)
            for axis in range(4):
                change = -pose[axis] - now.error[axis]
                now.error[axis] += wrap(change) if axis == YAW else change
                now.error_rate[axis] = -now.velocity[axis]
            if i == 0:
                begin(self.core, self.craft, now)
            cost += estimate(self.core, self.craft, now) * (times[i] > times[0] + skipped)
        return cost

    def rehearse(self, steps: int, dt: float, preview: float) -> None:
        """Hold a pose in the learned flow, and write each step's error and command."""
        stage, now, true = self.stage, self.stage.now, self.true_craft
        now.dt, now.measured, now.driving, now.state[3] = dt, True, True, 1.0
        self.drive.let_go(load_motion(now.state), stage.command)
        copy(now.sent, stage.command.values)
        copy(now.granted, stage.command.achieved)
        true.read_sent(now, stage.trim)
        rest(stage.actuators, 0.0, stage.trim)
        begin(self.core, self.craft, now)
        draws, errors, sent = self.tables.draws, self.tables.errors, self.tables.sent
        for i in range(steps):
            now.time = i * dt
            for channel in range(CHANNELS):
                stage.mean_effort[channel] = stage.actuators.state[channel, 0]
            motion = self.true_motion(stage.mean_effort)
            store_motion(now.state, motion)
            for axis in range(4):
                now.error[axis] = stage.noise[axis] * draws[i, axis] - stage.pose[axis]
                now.velocity[axis] = (
                    stage.velocity[axis] + stage.noise[4 + axis] * draws[i, 4 + axis]
                )
                now.error_rate[axis] = -now.velocity[axis]
            control(self.core, self.craft, now, preview, stage.demand)
            self.drive.shape(motion, stage.demand, now.reference, stage.command)
            copy(now.sent, stage.command.values)
            copy(now.granted, stage.command.achieved)
            copy(errors[i], stage.pose)
            copy(sent[i], now.sent)
            self.play(draws[i], dt)

    def true_motion(self, effort: Array) -> Motion:
        stage = self.stage
        copy(stage.effort, effort)
        q = self.true_craft.imagine(stage.now, 0, 0.0, stage.effort).attitude
        rates = self.true_craft.rocking(stage.actuators) + UP * stage.velocity[YAW]
        return Motion(
            load(stage.pose, 0), q, unrotate(q, load(stage.velocity, 0)), unrotate(q, rates)
        )

    def play(self, draws: Array, dt: float) -> None:
        stage, true, f = self.stage, self.true_craft, self.core.estimator
        true.read_sent(stage.now, stage.effort)
        remember_command(stage.actuators, stage.now.time, stage.effort)
        set_span(f.transition, f.spectrum, dt)
        for axis in range(3):
            size = np.sqrt(noise_intensity(f.spectrum) * dt) * (
                f.spectrum.vertical if axis == 2 else 1
            )
            carry(f.transition.matrix, stage.flow, 3 * axis)
            for i in range(3):
                stage.flow[3 * axis + i] += size * draws[8 + axis] * f.transition.half[i, 2]
        flow, flow_rate = flow_of(stage.flow, 0)
        steps = max(round(dt / 0.02), 1)
        h = dt / steps
        for step in range(steps):
            run(
                stage.actuators,
                stage.actuators.state,
                stage.now.time + step * h,
                h,
                stage.mean_effort,
            )
            motion = self.true_motion(stage.mean_effort)
            for i in range(CHANNELS):
                stage.mean_effort[i] += (stage.strength - 1) * (
                    stage.mean_effort[i] - stage.trim[i]
                )
            model_acceleration(true, motion, stage.mean_effort, flow, flow_rate, stage.acceleration)
            for axis in range(f.axes):
                stage.pose[axis] += h * (stage.velocity[axis] + h / 2 * stage.acceleration[axis])
                stage.velocity[axis] += h * stage.acceleration[axis]
