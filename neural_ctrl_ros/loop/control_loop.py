"""The control loop as Python sees it: the compiled step, and all that happens between steps."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from neural_ctrl_ros.controllers import pid
from neural_ctrl_ros.controllers.registry import DEFAULT_CONTROLLER, controller_for
from neural_ctrl_ros.controllers.seat import SeatedLaw
from neural_ctrl_ros.loop.journal import FINISHED, RECOVERED, STARTED, drain
from neural_ctrl_ros.loop.reference import make_reference, splice
from neural_ctrl_ros.loop.settings import change_settings, gains_in, resolve_settings
from neural_ctrl_ros.loop.step import COMMANDED, NOTED, Loop, LoopMemory
from neural_ctrl_ros.maths.kernels import bound
from neural_ctrl_ros.maths.records import Array, assign
from neural_ctrl_ros.maths.vectors import Vec3, clip, shortened
from neural_ctrl_ros.models.update import Update
from neural_ctrl_ros.safety.authority import Authority
from neural_ctrl_ros.safety.faults import DESCRIPTIONS, Fault, Mode
from neural_ctrl_ros.safety.supervisor import tolerate_position
from neural_ctrl_ros.signals.log import Event
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import flatten
from neural_ctrl_ros.trajectories.fence import check_inside
from neural_ctrl_ros.trajectories.trajectory import Trajectory
from neural_ctrl_ros.vehicles.catalogue import load_vehicle
from neural_ctrl_ros.vehicles.motion import AXES, POSE, VELOCITY, YAW, load_motion, state_at
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_FURTHEST_START = 3600.0  # s; a trajectory that starts later than this is on another clock
_FURTHEST_GOAL = 10_000.0  # m


class ControlLoop:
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
        self.vehicle = vehicle if isinstance(vehicle, Vehicle) else load_vehicle(vehicle)
        self.controller = controller_for(controller, self.vehicle)
        self.settings = resolve_settings(self.vehicle, self.controller, gains_file, parameters)
        self.events: deque[Event] = deque(maxlen=100_000)
        self.cause = ""
        self.next_due = math.inf
        self._update: Update | None = None
        self._early: tuple[Trajectory, float | None] | None = None

        gains = gains_in(self.settings, self.controller)
        try:
            self._law = SeatedLaw(self.controller, gains, self.vehicle)
        except Exception as error:  # a user's law may raise anything, or fail to compile
            raise InputError(f"controller '{controller}' cannot be built: {error}") from error
        self._baseline = SeatedLaw(pid.CONTROLLER, self.settings.baseline, self.vehicle)
        self.memory = memory = LoopMemory(engaged=True)
        self.kernel = Loop(
            self.vehicle.drive(), make_reference(), self._law.seat, self._baseline.seat, memory
        )
        self._tick = bound(Loop.tick, self.kernel, 0.0, True, 0.0)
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
        self.cause, self._early = "", None
        self.kernel.reference.hold(memory.estimate.pose)
        self.kernel.drive.let_go(load_motion(memory.now.state), memory.command)

    def engage(self, engaged: bool) -> None:
        """While not engaged, the command is neutral and the reference follows the vehicle."""
        memory, supervisor = self.memory, self.memory.supervisor
        if engaged != memory.engaged:
            memory.engaged, memory.running, self._early = engaged, False, None
            supervisor.mode = Mode.FALLBACK if supervisor.law_dismissed else Mode.NORMAL
            self.record("engaged" if engaged else "disengaged", "")

    def clear(self) -> str:
        """Give control back to the law, holding the present pose. Returns what was cleared."""
        memory, supervisor, cause = self.memory, self.memory.supervisor, self.cause
        if supervisor.mode == Mode.NORMAL:
            return ""
        if supervisor.mode == Mode.STOP:
            memory.running = False
        elif supervisor.mode == Mode.HOLD:
            self.kernel.reference.hold(memory.refuge)
        tolerate_position(supervisor, memory.now.state, memory.axes)
        supervisor.mode, supervisor.law_dismissed, self.cause = Mode.NORMAL, False, ""
        self.kernel.law.exchange.must_reset = memory.arbiter.switched = True
        self.record("cleared", cause)
        return cause

    def set_parameters(self, changes: Mapping[str, Any]) -> None:
        self.settings = change_settings(self.settings, self.vehicle, changes)
        self._apply_settings()
        self.record(
            "parameters", ", ".join(f"{k} = {v}" for k, v in changes.items()), changes=dict(changes)
        )

    def follow(self, trajectory: Trajectory, start: float | None = None) -> None:
        """Take over from the present reference at the time `start`, or now."""
        self._check_open()
        check_inside(self.settings.fence, trajectory.times, self._masked(trajectory.poses))
        if not self.memory.heard:
            self._early = (trajectory, start)
            return
        now = self.time
        start = now if start is None else start
        end = start + trajectory.duration
        if start > now + _FURTHEST_START or (end < now - 1 and len(trajectory.knots) > 1):
            raise InputError(
                f"its stamp is {start - now:+.0f} s from the odometry's: use one clock"
            )
        distance = np.nanmax(np.abs(self._masked(trajectory.poses[:1] - self.pose)), initial=0)
        if distance > _FURTHEST_GOAL:
            raise InputError(
                f"it starts {distance:.0f} m away; the limit is {_FURTHEST_GOAL:.0f} m"
            )
        splice(self.kernel.reference, now, start, trajectory.knots)
        count, checksum = len(trajectory.knots), crc32(trajectory.knots.tobytes())
        if count == 1:
            self.record("goal", "", start=start, knot=trajectory.knots[0].tolist())
        else:
            message = f"{count} points over {trajectory.duration:.1f} s"
            self.record("trajectory", message, start=start, crc32=checksum)

    def go_to(self, pose: Sequence[float] | Array) -> None:
        """Approach x, y, z and yaw at the governor's pace, and stay there."""
        self.follow(Trajectory.from_points([0.0], [pose]))

    def brake(self) -> None:
        """Drop the reference, and hold the pose at which the vehicle comes to rest."""
        self._early = None
        if self.memory.running and self.mode < Mode.HOLD:
            g, approach = self.memory.governor.setpoint, self.settings.governor
            speed = np.linalg.norm(g[VELOCITY, :3])
            self.kernel.reference.hold(
                g[POSE] + g[VELOCITY] * max(speed / approach.acceleration, 0.5) / 2
            )
            self.record("brake", "")

    def nudge(self, velocity: Sequence[float], in_world: bool = False) -> None:
        """Move the held pose: forward, left, up and yaw rate, for `nudge_time` seconds."""
        self._check_open()
        if not all(map(math.isfinite, velocity)):
            raise InputError("it has a value that is not finite")
        reference, limits = self.kernel.reference.memory, self.vehicle.limits
        if not self.memory.heard or not (any(velocity) or reference.nudge_until > self.time):
            return
        if reference.count:
            raise InputError("a trajectory is running: abort it first")
        forward, left, up = shortened(Vec3(*velocity[:3]), limits.speed)
        c, s = (1.0, 0.0) if in_world else (math.cos(self.pose[YAW]), math.sin(self.pose[YAW]))
        rate = clip(velocity[YAW], limits.yaw_rate)
        reference.nudge = (c * forward - s * left, s * forward + c * left, up, rate)
        reference.nudge_until = self.time + self.settings.nudge_time if any(velocity) else -math.inf
        # From where the vehicle is being led, so that letting go of the stick stops it.
        reference.held = self.memory.governor.setpoint[POSE]
        self.record("nudge", "", velocity=reference.nudge.tolist())

    def offer(self, update: Update) -> None:
        """Take a result of the imaginary world. It reaches the law at the first step from `due` on."""
        if update.model is not None:
            self._update, self.next_due = update, update.due

    def hand_over(self) -> None:
        update, self._update, self.next_due = self._update, None, math.inf
        assert update is not None
        if hasattr(self._law.law, "adopt"):
            self._call_law("adopt", update)
            self.memory.arbiter.switched = True
        self.record("model", f"learned from data up to {update.time:.1f} s", learned_at=update.time)

    def learned(self) -> dict[str, float]:
        return self._call_law("learned") or {}

    def close(self) -> None:
        self._law.close()

    def record(self, kind: str, message: str, time: float | None = None, **data: Any) -> None:
        """Add an event. Without a `time` of its own, the next step is the first that it affects."""
        steps = int(self.memory.steps)
        when, step = (self.time, steps) if time is None else (time, max(steps - 1, 0))
        self.events.append(Event(when, step, kind, message, data))

    def record_configuration(self) -> None:
        self.record(
            "configured",
            f"{self.controller.name} on {self.vehicle.name}",
            controller=self.controller.name,
            vehicle=self.vehicle.model_dump(mode="json"),
            parameters=flatten(self.settings),
        )

    def read_journal(self) -> None:
        """Turn what the compiled step noted into events."""
        for code, time, value, pose in drain(self.memory.journal):
            if code == STARTED:
                self.record("started", "holding the present pose", time, pose=pose)
                self._follow_early()
            elif code in (FINISHED, RECOVERED):
                self.record("finished" if code == FINISHED else "recovered", "", time)
            else:
                self._record_fault(Fault(code), time, value, pose)

    @property
    def time(self) -> float:
        return float(self.memory.now.time)

    @property
    def pose(self) -> Array:
        return self.memory.estimate.pose

    @property
    def mode(self) -> Mode:
        stale = self.memory.trouble == Fault.STALE
        return Mode.STOP if stale else Mode(int(self.memory.supervisor.mode))

    def _run(self, time: float, arrived: bool, age: float) -> bool:
        if time >= self.next_due:
            self.hand_over()
        result = self._tick(time, arrived, age)
        if result & NOTED:
            self.read_journal()
        return bool(result & COMMANDED)

    def _apply_settings(self) -> None:
        settings, memory = self.settings, self.memory
        assign(memory.governor.approach, settings.governor)
        assign(memory.governor.limits, self.vehicle.limits)
        assign(memory.supervisor.limits, settings.supervisor)
        assign(memory.supervisor.fence, settings.fence)
        assign(memory.arbiter.allowance, settings.limited)
        memory.arbiter.authority = Authority[settings.authority.upper()]
        memory.axes[:] = [axis in settings.axes.split(",") for axis in AXES]
        memory.twist_in_world = settings.twist_frame == "world"
        memory.arbiter.switched = True
        self._law.time_limit = settings.supervisor.max_law_time
        self._law.retune(gains_in(settings, self.controller))
        self._baseline.retune(settings.baseline)

    def _warm_up(self) -> None:
        """Run every path once, so that the first real step is as fast as any other."""
        limit, self._law.time_limit = self._law.time_limit, 60.0
        self.reset()
        fence = self.settings.fence
        centre = (
            fence.x_min + fence.x_max,
            fence.y_min + fence.y_max,
            fence.z_max - fence.max_depth,
        )
        for stamp in (0.0, 0.02):
            self.step(stamp, state_at(centre[0] / 2, centre[1] / 2, centre[2] / 2))
        self.reset()
        self.events.clear()
        self._law.time_limit, self.memory.steps, self.memory.now.time = limit, 0, 0.0

    def _check_open(self) -> None:
        if not self.memory.engaged:
            raise InputError("the vehicle is not engaged")
        if self.mode >= Mode.HOLD:
            raise InputError(f"the supervisor is in {self.mode.name.lower()}: {self.cause}")
        if self.memory.heard and not self.memory.running:
            self.memory.heard = False  # the next odometry starts afresh; keep this until then

    def _masked(self, poses: Array) -> Array:
        return np.where(self.memory.axes[:3] > 0, poses[:, :3], np.nan)

    def _follow_early(self) -> None:
        if self._early is not None:
            early, self._early = self._early, None
            try:
                self.follow(*early)
            except InputError as error:
                self.record("refused", f"trajectory: {error}")

    def _call_law(self, method: str, *arguments: Any) -> Any:
        try:
            return self._law.optional(method, *arguments)
        except Exception as error:  # the user's code may raise anything
            if self.mode == Mode.NORMAL:
                supervisor, self._law.failure = self.memory.supervisor, f"{method} raised {error!r}"
                supervisor.mode, supervisor.law_dismissed = Mode.FALLBACK, True
                self.memory.arbiter.switched = True
                self._record_fault(Fault.LAW_FAILED, self.time, 0.0, self.pose.tolist())
            return None

    def _record_fault(self, fault: Fault, time: float, value: float, pose: list[float]) -> None:
        cause, response = DESCRIPTIONS[fault]
        cause = cause.format(value) + (
            f": {self._law.failure}" if fault == Fault.LAW_FAILED else ""
        )
        name = fault.name.lower()
        if fault < Fault.STALE:
            self.record("odometry", f"{cause}; {response}", time, fault=name, pose=pose)
        else:
            if fault != Fault.STALE or self.memory.supervisor.mode == Mode.NORMAL:
                self.cause = cause
            mode = Mode.STOP if fault == Fault.STALE else self.mode
            self.record(mode.name.lower(), cause, time, fault=name)
