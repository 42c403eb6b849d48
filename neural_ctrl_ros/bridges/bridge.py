"""What every bridge to a vehicle does: engaging, the watchdog, the fence and latched faults."""

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from neural_ctrl_ros.bridges.check import Check, require
from neural_ctrl_ros.bridges.jobs import Job, Refusal, Steps, at_once
from neural_ctrl_ros.bridges.outside_navigation import OutsideNavigation
from neural_ctrl_ros.bridges.port import Clock, Port
from neural_ctrl_ros.bridges.settings import BridgeSettings
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_JUMP = 0.5  # m between two samples: a reset of the estimate, not motion
_NEW_TIMELINE = 1.0  # s by which a state's stamp must go back to be believed
_SAME_STAMP = 5e-6  # s; what is lost on the way through the wall's clock and back
_LARGEST = 1e9
_NO_COMMANDS = "no commands"
_STALE_SHARE = 0.6  # of `fault_timeout`, after which TCP gives up what it has not delivered
_ANSWER_SHARE, _SLOWEST_ANSWER = 0.01, 0.2  # of each command in the mean; s


class State(NamedTuple):
    stamp: float
    values: Sequence[float]  # the 13 numbers; NaN where the vehicle has no sensor


class Applied(NamedTuple):
    stamp: float  # as a command's: that of the state which it answers, or would have
    command: Sequence[float]  # command values: a wrench, then attitude and yaw rate
    thrusts: Sequence[float] = ()


class Battery(NamedTuple):
    stamp: float
    voltage: float
    current: float  # drawn; NaN if unknown
    remaining: float  # 0 to 1; NaN if unknown


class Engagement(NamedTuple):
    engaged: bool


class Notice(NamedTuple):
    text: str
    alarming: bool = False


Output = State | Applied | Battery | Engagement | Notice


class Bridge(ABC):
    """Call `poll` when `port` has input, and at least every 10 ms; then empty `outputs`.

    Every time and stamp is on `clock`, which is steady. Nothing here blocks.

    A controller that cannot use the states goes on sending blind commands, under stamps of its
    own. Those are driven, but only an answer, which has a state's stamp, keeps the bridge engaged.
    """

    def __init__(self, vehicle: Vehicle, settings: BridgeSettings, clock: Clock) -> None:
        self.vehicle, self.settings, self.clock = vehicle, settings, clock
        self.port = Port(settings.connection, clock, _STALE_SHARE * settings.fault_timeout)
        self.outputs: deque[Output] = deque([Engagement(False)], maxlen=10_000)
        self.engaged = False
        self.fault = ""  # why it last disengaged unasked; kept until it is engaged again
        self.state: State | None = None
        self.state_at = self.commanded_at = -math.inf
        self.rejection = ""  # why the last command was dropped
        self.rejected = 0
        self.answer_time = 0.0  # the usual time from a state's stamp until its command is here
        self.outside = OutsideNavigation(settings.mocap, clock)
        self._polled_at = self._answered_at = -math.inf
        self._state_stamps: deque[float] = deque(maxlen=200)
        self._command_stamp = math.nan
        self._anchor = [math.nan] * 3
        self._job: Job | None = None

    @abstractmethod
    def exchange(self) -> None:
        """Read the port, call `report_state`, and send whatever is due."""

    @abstractmethod
    def vet(self, command: Sequence[float]) -> str:
        """Why these finite command values cannot be right for the vehicle, if they cannot."""

    @abstractmethod
    def drive(self, command: Sequence[float]) -> None:
        """Send a vetted command. Only called while engaged."""

    @abstractmethod
    def coast(self) -> None:
        """Replace an overdue command with the neutral one. Called on each poll while it is."""

    @abstractmethod
    def release(self) -> None:
        """Start handing the vehicle back."""

    @abstractmethod
    def hazard(self) -> str:
        """What forbids driving right now, such as a lost link or a pilot's take-over."""

    @abstractmethod
    def own_checks(self) -> list[Check]: ...

    def take_control(self) -> Steps[None]:
        """What the vehicle needs before it takes commands. It may raise `Refusal`."""
        yield from ()

    def forward(self, stamp: float, state: Sequence[float]) -> None:  # noqa: B027
        """Pass on screened outside navigation: a pose (7 numbers) or a whole state (13)."""

    def requests(self) -> dict[str, Callable[[], Steps[str]]]:
        """Further services by name; each is run through `start`."""
        return {}

    def details(self) -> dict[str, Any]:
        """For diagnostics."""
        return {}

    def is_settled(self) -> bool:
        """Whether the vehicle has been handed back, so that the process may end."""
        return True

    def announce(self, text: str, alarming: bool = False) -> None:
        self.outputs.append(Notice(text, alarming))

    def poll(self) -> None:
        self._notice_pause()
        self._polled_at = self.clock()
        self.exchange()
        if self._job:
            self._job.advance()
        if not self.engaged:
            return
        if cause := self.hazard() or self._own_hazard():
            self.trip(cause)
        elif self.clock() - self.commanded_at > self.settings.command_timeout:
            self.coast()

    def command(self, stamp: float, values: Sequence[float]) -> None:
        """`stamp` is that of the state which it answers. A bad command feeds no watchdog."""
        self._notice_pause()
        now = self.clock()
        if not all(abs(value) < _LARGEST for value in values):
            problem = "a command has a value that is not finite"
        elif not abs(now - stamp) < self.settings.fault_timeout:
            problem = "a command is not stamped as recent odometry"
        elif abs(stamp - self._command_stamp) < 1e-4:
            problem = "a command repeats the last stamp"
        else:
            problem = self.vet(values)
        self.rejection = problem
        if problem:
            self.rejected += 1
            return
        self.commanded_at, self._command_stamp = now, stamp
        if any(abs(stamp - known) < _SAME_STAMP for known in reversed(self._state_stamps)):
            self._answered_at, taken = now, min(now - stamp, _SLOWEST_ANSWER)
            self.answer_time += _ANSWER_SHARE * (taken - self.answer_time)
        if self.engaged:
            self.drive(values)

    def navigate(self, stamp: float, seen: Sequence[float]) -> None:
        """Outside navigation as it came: a pose in motion capture's own axes, or a whole state."""
        if accepted := self.outside.accept(stamp, seen):
            self.forward(*accepted)

    def engage(self, wanted: bool) -> Job:
        return self.start(self._engage()) if wanted else Job(at_once(self._disengage))

    def start(self, steps: Steps[str]) -> Job:
        """One request at a time."""
        if self._job and not self._job.done:
            return Job(at_once(_refuse_as_busy))
        self._job = Job(steps)
        return self._job

    def trip(self, cause: str) -> None:
        self.fault = cause
        self.stop(cause)
        self.announce(f"disengaged: {cause}", alarming=True)

    def stop(self, reason: str) -> None:
        """End any request, and hand the vehicle back if it is ours."""
        if self._job:
            self._job.cancel(reason)
        if self.engaged:
            self.engaged = False
            self.outputs.append(Engagement(False))
            self.release()

    def end(self) -> None:
        """The process is ending. Go on polling until it `is_settled`, and then `close`."""
        was_engaged = self.engaged
        self.stop("the bridge is ending")
        if was_engaged:
            self.announce("disengaged: the bridge is ending", alarming=True)

    def close(self) -> None:
        self.port.close()

    def checks(self) -> list[Check]:
        silence = self._why_unanswered()
        fix = ": is the controller active?" * (silence == _NO_COMMANDS)
        commands = Check("commands", not silence, silence + fix or "arrive")
        return [*self.own_checks(), self._check_state(), commands]

    def report_state(self, stamp: float, values: Sequence[float]) -> None:
        """A valid state. One whose stamp does not advance is dropped."""
        last = self.state
        if last and last.stamp - _NEW_TIMELINE < stamp <= last.stamp:
            return
        for axis in range(3):
            step = values[axis] - last.values[axis] if last else math.nan
            if math.isnan(self._anchor[axis] + step):
                self._anchor[axis] = values[axis]
            elif abs(step) > _JUMP:
                self._anchor[axis] += step
        self.state, self.state_at = State(stamp, values), self.clock()
        self._state_stamps.append(stamp)
        self.outputs.append(self.state)

    def _engage(self) -> Steps[str]:
        if self.engaged:
            return "already engaged"
        require(self.checks())
        yield from self.take_control()
        assert self.state is not None
        self.engaged, self.fault, self._anchor = True, "", list(self.state.values[:3])
        self.outputs.append(Engagement(True))
        self.announce("engaged")
        return "engaged"

    def _disengage(self) -> str:
        was_engaged = self.engaged
        self.stop("disengaged on request")
        if was_engaged:
            self.announce("disengaged on request")
        return "disengaged"

    def _notice_pause(self) -> None:
        """What waited in the buffers meanwhile would otherwise pass for fresh."""
        if self.engaged and self.clock() - self._polled_at > self.settings.fault_timeout:
            self.trip("the bridge was held up")

    def _check_state(self) -> Check:
        if not self.state or self.clock() - self.state_at > self.settings.fault_timeout:
            return Check("state", False, "no valid state arrives")
        if (age := self.state_at - self.state.stamp) > self.settings.fault_timeout / 2:
            fix = "look for a slow link, or a source whose clock is behind"
            return Check("state", False, f"is {age:.2f} s old on arrival: {fix}")
        return Check("state", True, "arrives")

    def _why_unanswered(self) -> str:
        now = self.clock()
        if now - self._answered_at <= self.settings.fault_timeout:
            return ""
        if now - self.commanded_at <= self.settings.command_timeout:
            return "the controller does not answer the odometry"
        return self.rejection or _NO_COMMANDS

    def _own_hazard(self) -> str:
        settings = self.settings
        if self.clock() - self.state_at > settings.fault_timeout:
            return "no valid state"
        if silence := self._why_unanswered():
            return silence
        assert self.state is not None
        reaches = (settings.reach, settings.reach, settings.reach_vertical)
        for value, anchor, reach in zip(self.state.values, self._anchor, reaches, strict=False):
            if abs(value - anchor) > reach:
                return f"over {reach:g} m from where it was engaged"
        return ""


def _refuse_as_busy() -> str:
    raise Refusal("another request is under way")
