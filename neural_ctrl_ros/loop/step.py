"""The one control step, compiled. The node, the simulator and the studies all run this."""

from typing import NamedTuple

import numpy as np

from neural_ctrl_ros.controllers.interface import Situation
from neural_ctrl_ros.controllers.seat import Seat
from neural_ctrl_ros.loop.estimate import Estimate, is_jump, observe, predict, remember, take
from neural_ctrl_ros.loop.journal import (
    FINISHED,
    LANDED,
    RECOVERED,
    STARTED,
    TOOK_OFF,
    Journal,
    note,
)
from neural_ctrl_ros.loop.reference import Reference
from neural_ctrl_ros.maths.kernels import component
from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.maths.rotations import from_yaw, rotate, tilt_of
from neural_ctrl_ros.maths.vectors import all_finite, copy, fill, load, norm, store, times
from neural_ctrl_ros.safety.authority import Arbiter, Authority, choose, smooth
from neural_ctrl_ros.safety.faults import Fault, Mode
from neural_ctrl_ros.safety.flight import (
    Flight,
    find_ground,
    flies,
    lean,
    takes_off,
    throttle_back,
    touches_down,
)
from neural_ctrl_ros.safety.governor import (
    Governor,
    govern,
    leash,
    look_ahead,
    pin,
    restart_governor,
)
from neural_ctrl_ros.safety.screening import blank_horizontal, is_usable, read_motion, surprise
from neural_ctrl_ros.safety.supervisor import Supervisor, forgive, inspect, respond
from neural_ctrl_ros.trajectories.interpolation import rest_at
from neural_ctrl_ros.vehicles.drive import Command, Drive
from neural_ctrl_ros.vehicles.motion import (
    ACCELERATION,
    GRAVITY,
    POSE,
    VELOCITY,
    YAW,
    Setpoint,
    State,
    load_motion,
)

COMMANDED, NOTED = 1, 2  # the bits of a step's result
_SHORTEST_STEP = 1e-4  # s
_REORDERING = 0.5  # s; a stamp further back than this is a new timeline
_JITTER = 0.03  # s of lateness that is no gap yet
_QUIET = 2.0  # s before another dropped message of the same kind is noted
_IMPOSSIBLE = 4.0  # times supervisor.max_speed
_LEVEL = 0.3  # times supervisor.max_tilt, below which an upset is over
_LEASH = 1.25  # times the supervisor's error limits


class LoopMemory(Record):
    odometry: State  # the input of `measure`
    command: Command  # the output
    shadow: Command  # what the law would have commanded
    target: Array4  # the pose that was asked for
    now: Situation
    estimate: Estimate
    governor: Governor
    supervisor: Supervisor
    arbiter: Arbiter
    flight: Flight
    journal: Journal
    axes: Array4  # 1 where controlled
    asked: Setpoint
    later: Setpoint
    refuge: Array4  # the pose kept in the hold mode
    jump: Array4
    noted_at: Array4  # for each fault that drops a message
    steps: int
    trouble: int  # the fault of the odometry that is going on, if any
    heard: bool
    running: bool
    engaged: bool
    twist_in_world: bool
    law_cut_short: bool


@component
class Loop(NamedTuple):
    drive: Drive
    reference: Reference
    law: Seat
    baseline: Seat
    memory: LoopMemory

    def tick(self, time: float, arrived: bool, age: float) -> int:
        """One step: on the odometry in `memory` if it has `arrived`, or else on prediction."""
        m = self.memory
        commanded = self.measure(time, age) if arrived else self.coast(time)
        if commanded:
            if m.running and flies(m.flight):
                self.watch_flight()
            if self.in_control():
                self.assess()
            if self.in_control():
                self.actuate()
            else:
                self.release()
                self.reference.evaluate(m.now.time, m.asked)
                copy(m.target, m.asked[POSE] if m.running else m.estimate.pose)
            self.drive.commit(m.now.time, m.now.dt, load_motion(m.now.state), m.command)
            m.steps += 1
        return COMMANDED * commanded + NOTED * (m.journal.count > 0)

    def in_control(self) -> bool:
        m = self.memory
        if flies(m.flight):  # its stop is a landing
            return m.running and not (m.flight.grounded or m.flight.upset)
        return m.running and m.supervisor.mode != Mode.STOP

    def release(self) -> None:
        """Write the safest command that needs no position."""
        m = self.memory
        self.drive.let_go(load_motion(m.now.state), m.command)
        throttle_back(m.flight, m.command)
        copy(m.shadow.values, m.command.values)

    def watch_flight(self) -> None:
        """Take off, touch down, recover from an upset, and end a hold with a landing."""
        m, now, flight = self.memory, self.memory.now, self.memory.flight
        if flight.grounded:
            self.wait_on_ground()
            return
        tilt, limit = tilt_of(load_motion(now.state).attitude), m.supervisor.limits.max_tilt
        flight.trimmed, holding = True, m.supervisor.mode == Mode.HOLD
        flight.held_for = flight.held_for + now.dt if holding else 0.0
        if flight.upset:
            flight.upset = tilt > _LEVEL * limit
            self.settle(True)
        elif tilt > limit:
            flight.upset, m.supervisor.value = True, tilt
            self.trip(Fault.TILT)
        elif flight.held_for > flight.plan.hold_time:
            m.supervisor.value = flight.plan.hold_time
            self.trip(Fault.HELD)
        elif touches_down(flight, now, m.command):
            note(m.journal, LANDED, now.time, 0.0, m.estimate.pose)

    def wait_on_ground(self) -> None:
        m, now = self.memory, self.memory.now
        self.settle(False)
        self.drive.restart(now.time, load_motion(now.state))
        if self.reference.progress(now.time, now.dt, m.governor, m.supervisor.fence):
            note(m.journal, FINISHED, now.time, 0.0, m.estimate.pose)
        self.reference.evaluate(now.time, m.asked)
        m.flight.trimmed = m.arbiter.switched = False
        if takes_off(m.flight, now, m.asked, m.supervisor.mode < Mode.HOLD):
            now.disturbance[2] = GRAVITY - m.flight.hover
            self.drive.feel(now.time, load_motion(now.state), now.felt)
            now.felt[2] = m.flight.hover
            fill(m.arbiter.fading, 0.0)
            forgive(m.supervisor, 0.0)
            note(m.journal, TOOK_OFF, now.time, 0.0, m.estimate.pose)

    def measure(self, stamp: float, age: float) -> bool:
        m, now, estimate = self.memory, self.memory.now, self.memory.estimate
        limits, interval = m.supervisor.limits, stamp - estimate.stamp
        if m.axes[0] == 0 and m.axes[1] == 0:
            blank_horizontal(m.odometry)
        speed = norm(times(load(m.odometry, 7), load(m.axes, 0)))
        if not (is_usable(m.odometry) and abs(stamp) < 1e12) or (
            speed > _IMPOSSIBLE * limits.max_speed
        ):
            return self.reject(Fault.NOT_FINITE, estimate.stamp, 0.0)
        if m.heard and -_REORDERING < interval <= 0:
            return self.reject(Fault.REPEATED, stamp, 0.0)
        if age > limits.max_age:
            return self.reject(Fault.LATE, stamp, age)
        if m.heard and interval < 0:
            m.running = self.reject(Fault.TIME_WENT_BACK, stamp, -interval)
        elif m.running and interval > limits.max_gap + 1.5 * estimate.period:
            m.running = self.reject(Fault.STALE, stamp, interval)
        if m.running and stamp < now.time - estimate.period / 2:  # no filter can go back to it
            now.measured = False
            self.pass_time(now.time)
            return True
        if m.trouble != Fault.NONE:
            m.trouble = Fault.NONE
            note(m.journal, RECOVERED, stamp, 0.0, estimate.pose)

        take(estimate, now, read_motion(m.odometry, m.twist_in_world))
        now.measured = m.heard = True
        if m.running:
            self.pass_time(stamp)
            self.absorb_jump(interval)
        else:
            self.begin(stamp)
        remember(estimate, now, stamp, limits.max_gap)
        return True

    def coast(self, time: float) -> bool:
        m, now, estimate = self.memory, self.memory.now, self.memory.estimate
        silence = time - estimate.stamp
        overdue = estimate.period + max(estimate.period / 2, _JITTER)
        if not (m.heard and overdue <= silence < np.inf):
            return False
        now.measured = False
        if silence > m.supervisor.limits.max_gap + 1.5 * estimate.period:
            m.running = self.reject(Fault.STALE, time, silence)
        elif m.trouble == Fault.NONE:
            self.reject(Fault.GAP, time, silence)
        if flies(m.flight):
            lean(now, m.command, max(time - now.time, 0.0))
        self.pass_time(time)
        if m.running:
            predict(estimate, now)
        return True

    def reject(self, fault: Fault, time: float, value: float) -> bool:
        """Note a fault of the odometry, once for as long as it lasts."""
        m = self.memory
        if m.trouble == fault or m.trouble == Fault.STALE:
            return False
        if fault < Fault.GAP:  # every second message may be a bad one
            if abs(m.now.time - m.noted_at[fault.value]) < _QUIET:
                return False
            m.noted_at[fault.value] = m.now.time
        m.trouble = fault.value
        note(m.journal, fault.value, time, value, m.estimate.pose)
        return False

    def pass_time(self, time: float) -> None:
        now = self.memory.now
        now.dt = max(time - now.time, _SHORTEST_STEP)  # odometry may arrive behind a prediction
        now.time = time
        self.drive.feel(time, load_motion(now.state), now.felt)

    def begin(self, stamp: float) -> None:
        """Forget the past and hold the present pose. While not engaged, every step does."""
        m, now, pose = self.memory, self.memory.now, self.memory.estimate.pose
        now.time, now.dt, m.estimate.stamp = stamp, _SHORTEST_STEP, stamp
        self.drive.restart(stamp, load_motion(now.state))
        self.drive.feel(stamp, load_motion(now.state), now.felt)
        find_ground(m.flight, now)
        self.release()
        self.reference.hold(pose)
        self.settle(m.flight.trimmed)
        fill(m.arbiter.fading, 0.0)
        forgive(m.supervisor, 0.0)
        m.arbiter.switched, m.running = False, m.engaged
        if m.running:
            note(m.journal, STARTED, stamp, 0.0, pose)

    def settle(self, keep_trim: bool) -> None:
        """Start the governor, the observers and both laws from the present motion."""
        m = self.memory
        copy(m.refuge, m.estimate.pose)
        restart_governor(m.governor, m.estimate.pose, m.now.velocity)
        copy(m.estimate.previous_velocity, m.now.velocity)
        fill(m.now.error, 0.0)
        if not keep_trim:
            fill(m.now.disturbance, 0.0)
        self.law.exchange.must_reset = self.baseline.exchange.must_reset = True

    def absorb_jump(self, interval: float) -> None:
        """Move the reference with an estimator's reset, so that the error does not see it."""
        m, now, e = self.memory, self.memory.now, self.memory.estimate
        surprise(e.measured_pose, e.measured_velocity, e.pose, now.velocity, interval, m.jump)
        for axis in range(4):
            m.jump[axis] *= m.axes[axis]
        limits = m.supervisor.limits
        if is_jump(e, m.jump, limits.max_jump, limits.max_heading_jump):
            self.reference.shift(m.jump)
            m.flight.rest += m.jump[2]
            for axis in range(4):
                m.refuge[axis] += m.jump[axis]
                m.governor.setpoint[POSE, axis] += m.jump[axis]
                m.governor.setpoint[VELOCITY, axis] += (
                    now.velocity[axis] - e.previous_velocity[axis]
                )
            copy(e.previous_velocity, now.velocity)
            if abs(m.jump[YAW]) > limits.max_heading_jump:  # the trim was in the old frame
                store(now.disturbance, 0, rotate(from_yaw(m.jump[YAW]), load(now.disturbance, 0)))
                self.law.exchange.must_reset = self.baseline.exchange.must_reset = True
            else:
                m.arbiter.switched = True
            note(m.journal, Fault.JUMP.value, now.time, 0.0, m.jump)

    def assess(self) -> None:
        """Work out the situation, and let the supervisor judge it."""
        m, now, pose = self.memory, self.memory.now, self.memory.estimate.pose
        g, limits = m.governor.setpoint, m.supervisor.limits
        if self.reference.progress(now.time, now.dt, m.governor, m.supervisor.fence):
            note(m.journal, FINISHED, now.time, 0.0, pose)
        self.ask(now.time, m.asked)
        govern(m.governor, m.asked, now.dt)
        for axis in range(4):
            if m.axes[axis] == 0:
                pin(m.governor, axis, pose[axis])
                self.reference.memory.held[axis] = m.refuge[axis] = pose[axis]
        leash(
            m.governor,
            pose,
            _LEASH * limits.max_error,
            _LEASH * limits.max_heading_error,
            now.error,
        )

        self.reference.evaluate(now.time, m.later)
        judged_by_path = self.reference.is_following(now.time) or m.supervisor.mode >= Mode.HOLD
        self.drive.resist(load_motion(now.state), g, 0.0, m.estimate.resistance)
        observe(m.estimate, now)
        for axis in range(4):
            m.target[axis] = (
                m.later[POSE, axis] if judged_by_path and m.axes[axis] else g[POSE, axis]
            )
            now.error_rate[axis] = (g[VELOCITY, axis] - now.velocity[axis]) * m.axes[axis]
            now.needed[axis] = g[ACCELERATION, axis] + m.estimate.resistance[axis]
        for row in range(3):
            copy(now.reference[row], g[row])
        if m.supervisor.mode == Mode.STOP:
            return
        fault = inspect(m.supervisor, now, m.command, m.axes)
        if fault != Fault.NONE:
            self.trip(fault)

    def ask(self, time: float, setpoint: Array) -> None:
        m = self.memory
        if m.supervisor.mode >= Mode.HOLD:
            rest_at(m.refuge, setpoint)
            if m.supervisor.mode == Mode.STOP:
                setpoint[POSE, 2] = m.governor.setpoint[POSE, 2]
                setpoint[VELOCITY, 2] = -m.flight.plan.descent_speed
        else:
            self.reference.evaluate(time, setpoint)
        for axis in range(4):
            if m.axes[axis] == 0:
                setpoint[POSE, axis] = m.governor.setpoint[POSE, axis]
                setpoint[VELOCITY, axis] = setpoint[ACCELERATION, axis] = 0.0

    def trip(self, fault: Fault) -> None:
        m = self.memory
        respond(m.supervisor, fault, self.authority() != Authority.SHADOW, flies(m.flight))
        note(m.journal, fault.value, m.now.time, m.supervisor.value, m.estimate.pose)
        m.arbiter.switched = m.arbiter.distrusted = True
        if m.supervisor.mode == Mode.HOLD:
            self.settle(flies(m.flight) or fault == Fault.FENCE or fault == Fault.DEPTH)
            rest_at(m.refuge, m.asked)
            rest_at(m.refuge, m.now.reference)
        elif (fault == Fault.ERROR or fault == Fault.SATURATION) and not flies(m.flight):
            fill(m.now.disturbance, 0.0)  # it may be a snag's, and the baseline starts from it
            self.baseline.exchange.must_reset = True

    def authority(self) -> int:
        m = self.memory
        return m.arbiter.authority if m.supervisor.mode == Mode.NORMAL else Authority.SHADOW.value

    def actuate(self) -> None:
        m, law, baseline = self.memory, self.law.exchange, self.baseline.exchange
        motion, g = load_motion(m.now.state), m.governor.setpoint
        if m.supervisor.mode == Mode.NORMAL:
            self.brief(self.law, self.authority() != Authority.SHADOW, m.law_cut_short)
            if not all_finite(law.demand):
                self.trip(Fault.LAW_FAILED)
        self.brief(self.baseline, self.authority() != Authority.FULL, False)
        m.law_cut_short = choose(m.arbiter, self.authority(), law.demand, baseline.demand)
        smooth(m.arbiter, m.command.achieved, m.governor.limits, m.now.dt)
        self.drive.shape(motion, m.arbiter.demand, g, m.command)
        if m.supervisor.mode == Mode.NORMAL and self.authority() != Authority.FULL:
            self.drive.shape(motion, law.demand, g, m.shadow)
        else:
            copy(m.shadow.values, m.command.values)

    def brief(self, seat: Seat, driving: bool, cut_short: bool) -> None:
        """Hand a law the situation, with its own preview, and get its demand."""
        m, exchange = self.memory, seat.exchange
        exchange.now = m.now
        now, motion = exchange.now, load_motion(m.now.state)
        now.driving, now.saturated = driving, m.command.saturated or cut_short
        self.ask(now.time + exchange.preview, m.later)
        look_ahead(m.governor, m.asked, m.later, exchange.preview, now.ahead)
        turn = now.ahead[POSE, YAW] - now.reference[POSE, YAW]
        self.drive.resist(motion, now.ahead, turn, now.feedforward)
        for axis in range(4):
            now.feedforward[axis] += now.ahead[ACCELERATION, axis]
        if exchange.predictive:
            copy(now.sent, m.command.values)
            copy(now.granted, m.command.achieved)
            for i in range(4):
                lead = exchange.preview * i / 3
                self.ask(now.time + lead, m.later)
                look_ahead(m.governor, m.asked, m.later, lead, now.horizon[i])
        seat.consult()
        for axis in range(4):
            if m.axes[axis] == 0:
                exchange.demand[axis] = 0.0
            elif abs(exchange.demand[axis]) > 1e6:
                exchange.demand[axis] = np.nan
