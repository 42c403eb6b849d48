"""A vehicle stack without ROS, on the rehearsal's own clock: for tests, and for measurements."""

import math
from collections.abc import Callable

import numpy as np

from neural_ctrl_ros.bridges.bridge import Applied, Bridge, Engagement, Notice, State
from neural_ctrl_ros.bridges.jobs import Job
from neural_ctrl_ros.bridges.rehearsal import NAVIGATION_PERIOD, Rehearsal
from neural_ctrl_ros.learning.in_process import attach_learner
from neural_ctrl_ros.learning.learner import Learner
from neural_ctrl_ros.loop.control_loop import ControlLoop

_WATCHDOG_PERIOD = 0.025  # s
_OUT_OF_STEP = 3e-4  # s; a real timer does not fire at the very stamps of the samples


class ClosedLoop:
    """Make `bridge` with `lambda: rehearsal.time` as its clock.

    Setting `bridge_lives` or `controller_lives` to false is as good as killing that process.
    """

    def __init__(
        self, rehearsal: Rehearsal, bridge: Bridge, loop: ControlLoop, learn: bool = False
    ) -> None:
        self.rehearsal, self.bridge, self.loop = rehearsal, bridge, loop
        self.bridge_lives = self.controller_lives = self.navigation_lives = True
        self.notices: list[str] = []
        self.applied: Applied | None = None
        self.learner: Learner | None = None
        if learn:
            self.learner = attach_learner(loop)
        self._navigation_due = 0.0
        self._lead = math.nan  # the last usable state's stamp, less the time at which it came
        loop.engage(False)

    def run(self, seconds: float, until: Callable[[], object] = bool) -> bool:
        """Returns whether `until` came true within that time."""
        end = self.rehearsal.time + seconds
        while not until():
            if self.rehearsal.time >= end:
                return False
            self.advance()
        return True

    def finish(self, job: Job, seconds: float = 120.0) -> Job:
        self.run(seconds, lambda: job.done)
        return job

    def advance(self) -> None:
        self.rehearsal.advance()
        if not self.bridge_lives:
            return
        self._navigate()
        self.bridge.poll()
        while self.bridge.outputs:
            match output := self.bridge.outputs.popleft():
                case State() if self.controller_lives:
                    self._answer(output)
                case Applied():
                    self._note_applied(output)
                case Engagement():
                    self.loop.engage(output.engaged)
                case Notice():
                    self.notices.append(output.text)
        if self.controller_lives:
            self._coast()
        while self.learner and self.learner.ready():
            self.loop.offer(self.learner.train())

    def _navigate(self) -> None:
        now = self.rehearsal.time
        if now + 1e-9 >= self._navigation_due and self.navigation_lives:
            self._navigation_due = now + NAVIGATION_PERIOD
            if seen := self.rehearsal.navigation():
                self.bridge.navigate(now, seen)

    def _answer(self, state: State) -> None:
        if self.loop.step(state.stamp, state.values, self.rehearsal.time - state.stamp):
            self._lead = state.stamp - self.rehearsal.time
            self.bridge.command(state.stamp, self.loop.command.tolist())
        if self.learner:
            self.learner.add_states(np.array([state.stamp]), np.array([state.values]))
            if self.applied is None and self.bridge.engaged:
                self.learner.add_commands(np.array([state.stamp]), np.array([self.loop.command]))

    def _coast(self) -> None:
        """As the controller node's watchdog does, while odometry is late or unusable."""
        now = self.rehearsal.time + self._lead + _OUT_OF_STEP
        if now > self.loop.time + _WATCHDOG_PERIOD and self.loop.wait(now):
            self.bridge.command(now, self.loop.command.tolist())

    def _note_applied(self, applied: Applied) -> None:
        self.applied = applied
        if self.learner:
            self.learner.add_commands(np.array([applied.stamp]), np.array([applied.command]))
