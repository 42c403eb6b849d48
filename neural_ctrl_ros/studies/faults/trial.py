"""One closed-loop run, stepped as the controller node steps it, for mishaps to meddle with."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neural_ctrl_ros.learning.in_process import attach_learner
from neural_ctrl_ros.learning.learner import Learner
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.update import Update
from neural_ctrl_ros.safety.faults import Mode
from neural_ctrl_ros.signals.log import Event
from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.simulation.simulator import DivergenceError, Simulator
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.trajectories.paths import plan
from neural_ctrl_ros.trajectories.playback import START_LEAD
from neural_ctrl_ros.vehicles.drive import COMMAND_SIZE
from neural_ctrl_ros.vehicles.motion import POSE, STATE_SIZE, VELOCITY
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_EPOCH = 1000.0  # s; the first stamp, which leaves time room to go back
_ABSURD = 1e9
_REORDERED = 0.5  # s; a stamp further back than this is of a new timeline
Mask = NDArray[np.bool_]


class Message(NamedTuple):
    stamp: float
    state: Array
    made: float  # when, by the trial's clock


class Trace(NamedTuple):
    """One row a step."""

    period: float
    truth: Array  # states, in the estimator's frame
    commands: Array
    errors: Array  # the governed reference less the true position
    governed_velocity: Array
    silence: Array  # s since a sound message arrived in time
    driven: Mask  # whether the loop was in control
    on_trust: Mask  # whether the law had a say in that
    events: list[Event]


# Each `next` meddles with one step, after the sensors are read and before the loop runs.
Meddling = Iterator[None]


class Trial:
    def __init__(
        self,
        vehicle: Vehicle,
        controller: str,
        scenario: Scenario,
        seed: int,
        pinned: Mapping[str, Any] = {},
    ) -> None:
        self.loop = loop = ControlLoop(vehicle, controller, pinned)
        self.pinned = dict(pinned)  # parameters that no mishap changes
        self.world = Simulator(scenario, vehicle, seed)
        self.period, self.time, self.clock_offset = 1 / scenario.rate, 0.0, _EPOCH
        self.message: Message | None = None
        self.seen = self.world.truth  # the truth, where the estimator believes it to be
        self.latency = 0.0  # of the odometry, beyond the plant's
        self.releases: list[float] = []  # when something that held the vehicle let go
        self.updates: list[Update] = []
        self.learner: Learner | None = None
        if loop.adopts and loop.settings.authority != "shadow":
            self.learner = attach_learner(loop)
        self._path, self._events = scenario.path, list[Event]()
        self._on_the_way: deque[Message] = deque()
        self._heard = (0.0, 0.0)  # the last message that the loop took: its stamp, and when
        self._sound = (0.0, b"")  # the last message that was new, finite and in time
        self._sound_at = self._fed_at = 0.0
        self._states: list[tuple[float, Array]] = []
        self._commands: list[tuple[float, Array]] = []

    def steps(self, seconds: float) -> range:
        return range(max(round(seconds / self.period), 1))

    def attempt(self, request: Callable[..., Any], *arguments: Any) -> None:
        """The loop may refuse a request, with a reason."""
        with suppress(InputError):
            request(*arguments)

    def run(self, meddlings: Sequence[tuple[float, Meddling]] = ()) -> Trace:
        """Each meddling starts at its time. Within a step they act in the order given."""
        world, loop, memory = self.world, self.loop, self.loop.memory
        truth, commands = np.zeros((world.steps, STATE_SIZE)), np.zeros((world.steps, COMMAND_SIZE))
        governed, silence = np.zeros((world.steps, 3, 4)), np.zeros(world.steps)
        driven, on_trust = np.zeros((2, world.steps), bool)
        setpoint, status = memory.governor.setpoint, (False, False)
        try:
            for row in range(world.steps):
                self.time, self.seen = world.step * self.period, world.truth
                stamp = self.time + self.clock_offset
                sensed = Message(stamp, world.odometry.copy(), self.time)
                self.message = sensed if world.measured else None
                for start, meddling in meddlings:
                    if self.time >= start:
                        next(meddling, None)
                self._deliver()
                if row == 0:
                    self._start_path()
                if loop.events:
                    status = self._take_events()
                if self.learner and self.time - self._fed_at >= 0.5:
                    self._teach(self.learner)
                truth[row], commands[row], governed[row] = self.seen, loop.command, setpoint
                silence[row], (driven[row], on_trust[row]) = self.time - self._sound_at, status
                world.command[:] = loop.command
                world.advance()
                if world.has_diverged:
                    raise DivergenceError(self.time, world.facts)
        finally:
            loop.close()
        errors, velocity = governed[:, POSE, :3] - truth[:, :3], governed[:, VELOCITY]
        return Trace(
            self.period, truth, commands, errors, velocity, silence, driven, on_trust, self._events
        )

    def _start_path(self) -> None:
        loop = self.loop
        path = plan(self._path, loop.pose.copy(), loop.vehicle.limits, loop.settings.fence)
        loop.follow(path, loop.time + START_LEAD)

    def _deliver(self) -> None:
        loop, stepped = self.loop, False
        if self.message:
            self._on_the_way.append(self.message)
        while self._on_the_way and self._on_the_way[0].made + self.latency <= self.time + 1e-9:
            stamp, state, made = self._on_the_way.popleft()
            age = self.time - made
            in_order = not -_REORDERED < stamp - self._sound[0] <= 0
            news = in_order and state.tobytes() != self._sound[1]
            if news and age <= loop.settings.supervisor.max_age and abs(state).max() < _ABSURD:
                self._sound, self._sound_at = (stamp, state.tobytes()), self.time
            if loop.step(stamp, state, age):
                self._heard, stepped = (stamp, self.time), True
            if self.learner:
                self._states.append((stamp, state))
        now = self._heard[0] + self.time - self._heard[1]
        if (stepped or loop.wait(now)) and self.learner:
            self._commands.append((now, loop.command.copy()))

    def _take_events(self) -> tuple[bool, bool]:
        """Whether the loop is now in control, and whether the law has a say."""
        loop, memory = self.loop, self.loop.memory
        self._events += loop.events
        loop.events.clear()
        driven = loop.mode != Mode.STOP and not memory.flight.grounded
        heard = loop.settings.authority != "shadow" and not memory.contact.count
        return driven, driven and heard and loop.mode == Mode.NORMAL

    def _teach(self, learner: Learner) -> None:
        for add, rows in (
            (learner.add_states, self._states),
            (learner.add_commands, self._commands),
        ):
            add(np.array([stamp for stamp, _ in rows]), np.array([values for _, values in rows]))
            rows.clear()
        self._fed_at = self.time
        while learner.ready():
            self.updates.append(learner.train())
            self.loop.offer(self.updates[-1])
