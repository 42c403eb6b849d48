"""The control loop as Python sees it: the compiled step, and all that happens between steps."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from neural_ctrl_ros.controllers import pid
from neural_ctrl_ros.controllers.registry import DEFAULT_CONTROLLER, controller_for
from neural_ctrl_ros.controllers.seat import SeatedLaw
from neural_ctrl_ros.loop.guidance import LoopGuidance
from neural_ctrl_ros.loop.journal import (
    FINISHED,
    FREED,
    LANDED,
    RECOVERED,
    STARTED,
    STUCK,
    TOOK_OFF,
    drain,
)
from neural_ctrl_ros.loop.parts import Loop
from neural_ctrl_ros.loop.settings import change_settings, gains_in, resolve_settings
from neural_ctrl_ros.loop.step import COMMANDED, NOTED, tick
from neural_ctrl_ros.loop.transitions import release, set_free
from neural_ctrl_ros.maths.kernels import bound
from neural_ctrl_ros.maths.records import Array, assign
from neural_ctrl_ros.models.update import Update
from neural_ctrl_ros.safety.authority import Authority
from neural_ctrl_ros.safety.faults import BLOCKED, Fault, Mode
from neural_ctrl_ros.safety.flight import NEAR
from neural_ctrl_ros.safety.supervisor import expect_nothing, forgive, respond, tolerate_position
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import flatten
from neural_ctrl_ros.vehicles.catalogue import load_vehicle
from neural_ctrl_ros.vehicles.motion import AXES, state_at
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_MILESTONES = {
    FINISHED: "finished",
    RECOVERED: "recovered",
    TOOK_OFF: "took_off",
    LANDED: "landed",
    FREED: "freed",
}
_WARM_UP_TIME = 60.0  # s that a plain Python law may take for its very first steps
_CLEARING_GRACE = 1.0  # s
_SAME_STAMP = 1e-6  # s
_POSITION_PATIENCE = 0.2  # s for which samples without x and y are only dropped


class ControlLoop(LoopGuidance):
    """A law behind the wrapper, for one vehicle. Building it compiles it.

    After a `step` or `wait` that returns true, `command` and `thrusts` hold the result.
    Methods that take a reference raise `InputError` with the reason if they refuse it.
    """

    def __init__(
        self,
        vehicle: Vehicle | str | Path,
        controller: str = DEFAULT_CONTROLLER,
        parameters: Mapping[str, Any] = {},
        gains_file: str = "",
    ) -> None:
        vehicle = vehicle if isinstance(vehicle, Vehicle) else load_vehicle(vehicle)
        self.controller, self._source = controller_for(controller, vehicle), controller
        super().__init__(
            vehicle, resolve_settings(vehicle, self.controller, gains_file, parameters)
        )
        self.next_due = math.inf
        self._update: Update | None = None
        self.position_lost = False
        self._no_position_since: float | None = None

        gains = gains_in(self.settings, self.controller)
        try:
            self._law = SeatedLaw(self.controller, gains, self.vehicle)
        except Exception as error:  # a user's law may raise anything, or fail to compile
            raise InputError(f"controller '{controller}' cannot be built: {error}") from error
        self._baseline = SeatedLaw(pid.CONTROLLER, self.settings.baseline, self.vehicle)
        memory = self.memory
        self.kernel = Loop(
            self.vehicle.drive(), self._reference, self._law.seat, self._baseline.seat, memory
        )
        self._tick = bound(tick, self.kernel, 0.0, True, 0.0)
        self._odometry = memory.odometry
        self.command: Array = memory.command.values
        self.thrusts: Array = memory.command.thrusts[: self.vehicle.allocation().count]
        self.shadow: Array = memory.shadow.values
        self.target: Array = memory.target
        self._apply_settings()
        self._warm_up()

    def step(self, stamp: float, state: Sequence[float] | Array, age: float = 0.0) -> bool:
        """Answer one odometry sample, `age` seconds old. False if it was rejected."""
        self._odometry[:] = state
        if self._no_position_since is not None or state[0] != state[0]:
            self._watch_position(stamp)
        return self._run(stamp, True, age)

    def wait(self, time: float) -> bool:
        """Tell the loop that `time` has come without odometry. True if it has a new command."""
        return self._run(time, False, 0.0)

    def reset(self) -> None:
        """Forget references, faults and all that the law learned; the command is neutral."""
        memory = self.memory
        memory.heard = memory.running = memory.supervisor.law_dismissed = False
        memory.supervisor.mode, memory.supervisor.allowed_outside = Mode.NORMAL, 0.0
        memory.trouble, memory.estimate.period, memory.journal.count = Fault.NONE, 0.1, 0
        memory.noted_at[:] = -math.inf
        expect_nothing(memory.supervisor)
        self._early, self._update, self.next_due = None, None, math.inf
        self.position_lost, self._no_position_since = False, None
        self._choose_axes()
        self._centre_fence(None)
        self._let_go()

    def engage(self, engaged: bool) -> None:
        """While not engaged, the command is neutral and the reference follows the vehicle."""
        memory, supervisor = self.memory, self.memory.supervisor
        if engaged != memory.engaged:
            memory.engaged, memory.running, self._early = engaged, False, None
            supervisor.mode = Mode.FALLBACK if supervisor.law_dismissed else Mode.NORMAL
            self._centre_fence(None)
            self._let_go()
            self.record("engaged" if engaged else "disengaged", "")

    def clear(self) -> str:
        """Give control back to the law. A hold or a stop has dropped the reference for good.

        Returns what was cleared.
        """
        memory, supervisor = self.memory, self.memory.supervisor
        if supervisor.mode == Mode.NORMAL:
            return ""
        if supervisor.mode == Mode.STOP:
            memory.running = False
        elif supervisor.mode == Mode.HOLD:
            self._reference.hold(memory.refuge)
        set_free(self.kernel)
        self.read_journal()
        tolerate_position(supervisor, memory.now.state, memory.axes)
        forgive(supervisor, _CLEARING_GRACE)
        expect_nothing(supervisor)
        supervisor.mode, supervisor.law_dismissed = Mode.NORMAL, False
        self.kernel.law.exchange.must_reset = memory.arbiter.switched = True
        self.record("cleared", self._latched_cause)
        return self._latched_cause

    def set_parameters(self, changes: Mapping[str, Any]) -> None:
        before, self.settings = self.settings, change_settings(self.settings, self.vehicle, changes)
        try:
            self._apply_settings()
        except Exception as error:  # a law's `prepare` may raise anything
            self.settings = before
            self._apply_settings()
            raise InputError(f"controller '{self.controller.name}' refuses: {error}") from error
        in_use = flatten(self.settings)
        changes = {name: in_use.get(name, value) for name, value in changes.items()}
        message = ", ".join(f"{name} = {value}" for name, value in changes.items())
        self.record("parameters", message, changes=changes)

    @property
    def adopts(self) -> bool:
        """Whether the law uses what the imaginary world learns."""
        return hasattr(self._law.law, "adopt") and getattr(self.settings, "learning", True)

    def offer(self, update: Update) -> None:
        """Take a result of the imaginary world. The law gets it at the first step from `due` on."""
        if not update.promoted:
            return
        if waiting := self._update:  # results may arrive together, each with only what is new
            model, weights = update.model or waiting.model, update.weights or waiting.weights
            update = replace(update, model=model, weights=weights)
        self._update, self.next_due = update, update.due

    def hand_over(self) -> None:
        update, self._update, self.next_due = self._update, None, math.inf
        assert update is not None
        if self.adopts:
            self._call_law("adopt", update)
            # A predictive law's command passes a filter of its own, and never steps.
            self.memory.arbiter.switched |= not self.controller.predictive
        self.record("model", f"learned from data up to {update.time:.1f} s", learned_at=update.time)

    def learned(self) -> dict[str, float]:
        values = self._call_law("learned") or {}
        try:
            return {str(name): float(value) for name, value in values.items()}
        except (AttributeError, TypeError, ValueError):
            self._fail_law("learned should return {name: number}")
            return {}

    def close(self) -> None:
        self._law.close()

    def record_configuration(self, kind: str = "configured") -> None:
        self.record(
            kind,
            f"{self.controller.name} on {self.vehicle.name}",
            controller=self.controller.name,
            source=self._source,
            vehicle=self.vehicle.model_dump(mode="json"),
            parameters=flatten(self.settings),
            engaged=bool(self.memory.engaged),
            position_lost=self.position_lost,
            takes_references=bool(self.memory.running and self.mode < Mode.HOLD),
        )

    def read_journal(self) -> None:
        """Turn what the compiled step noted into events."""
        for code, time, value, pose in drain(self.memory.journal):
            if code == STARTED:
                self._centre_fence(np.array(pose) if self._centre is None else self._centre)
                fence = self.fence.model_dump()
                self.record("started", "holding the present pose", time, pose=pose, fence=fence)
                self._follow_early()
            elif code == STUCK:
                self.record("blocked", BLOCKED, time, since=value, pose=pose)
            elif code in _MILESTONES:
                self.record(_MILESTONES[code], "", time)
            else:
                detail = self._law.failure() if code == Fault.LAW_FAILED else ""
                self._record_fault(Fault(code), time, value, pose, detail)
                if code == Fault.JUMP and self._centre is not None:
                    self._centre_fence(self._centre + pose)
                if code == Fault.STALE and self._early and not self.memory.running:
                    self._early = None
                    self.record("refused", f"trajectory: {self.cause}")

    def _run(self, time: float, arrived: bool, age: float) -> bool:
        if self.next_due - _SAME_STAMP <= time < math.inf:
            self.hand_over()
        result = self._tick(time, arrived, age)
        if result & NOTED:
            self.read_journal()
        return bool(result & COMMANDED)

    def _watch_position(self, stamp: float) -> None:
        """Under water, odometry without x and y leaves depth and heading to control."""
        memory, axes = self.memory, set(self.settings.axes.split(","))
        able = not self.vehicle.ground_clearance and axes & {"x", "y"} and axes & {"z", "yaw"}
        lost = bool(able) and math.isnan(self._odometry[0]) and math.isnan(self._odometry[1])
        since = stamp if self._no_position_since is None else self._no_position_since
        self._no_position_since = since if lost else None
        if lost and memory.running and not self.position_lost:
            lost = not 0 <= stamp - since < _POSITION_PATIENCE
        if lost != self.position_lost:
            self.position_lost, memory.running = lost, False
            self._choose_axes()
            if self._centre is not None and not lost:  # the estimate may have drifted anywhere
                self._centre_fence(np.array([*self._odometry[:2], *self._centre[2:]]))
            if lost:
                self.record("position_lost", "odometry has no x and y: keeping depth and heading")
            else:
                self.record("position_found", "")

    def _choose_axes(self) -> None:
        axes = set(self.settings.axes.split(",")) - ({"x", "y"} if self.position_lost else set())
        self.memory.axes[:] = [axis in axes for axis in AXES]

    def _apply_settings(self) -> None:
        settings, memory = self.settings, self.memory
        assign(memory.governor.approach, settings.governor)
        assign(memory.governor.limits, self.vehicle.limits)
        assign(memory.supervisor.limits, settings.supervisor)
        memory.supervisor.law_learns = hasattr(settings, "learning") or self.adopts
        self._centre_fence(self._centre)
        assign(memory.contact.settings, settings.contact)
        memory.contact.flying = bool(self.vehicle.ground_clearance)
        memory.contact.ground = settings.flight.ground + self.vehicle.ground_clearance + NEAR
        assign(memory.flight.plan, settings.flight)
        memory.flight.clearance = self.vehicle.ground_clearance
        assign(memory.arbiter.allowance, settings.limited)
        memory.arbiter.authority = Authority[settings.authority.upper()]
        self._choose_axes()
        memory.twist_in_world = settings.twist_frame == "world"
        memory.arbiter.switched = True
        self._law.time_limit = settings.supervisor.max_law_time
        self._law.retune(gains_in(settings, self.controller))
        self._baseline.retune(settings.baseline)

    def _warm_up(self) -> None:
        """Run every path once, so that the first real step is as fast as any other."""
        limit, self._law.time_limit = self._law.time_limit, _WARM_UP_TIME
        self.reset()
        fence = self.settings.fence
        centre = (
            fence.x_min + fence.x_max,
            fence.y_min + fence.y_max,
            fence.z_max - fence.max_depth,
        )
        for stamp in (0.0, 0.02):
            self.step(stamp, state_at(centre[0] / 2, centre[1] / 2, centre[2] / 2))
        flight = self.memory.flight
        flight.rested, flight.stood, flight.cut = False, False, 1.0  # until odometry comes
        self.reset()
        self.events.clear()
        self._law.time_limit, self.memory.steps, self.memory.now.time = limit, 0, 0.0

    def _let_go(self) -> None:
        memory = self.memory
        self._reference.hold(memory.estimate.pose)
        memory.flight.trimmed = False
        release(self.kernel)

    def _call_law(self, method: str, *arguments: Any) -> Any:
        try:
            return self._law.optional(method, *arguments)
        except Exception as error:  # the user's code may raise anything
            self._fail_law(f"{method} raised {error!r}")
            return None

    def _fail_law(self, detail: str) -> None:
        if self.memory.supervisor.mode == Mode.NORMAL:
            respond(self.memory.supervisor, Fault.LAW_FAILED, True)
            self.memory.arbiter.switched = True
            self._record_fault(Fault.LAW_FAILED, self.time, 0, [], detail)
