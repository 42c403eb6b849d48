"""One pass of a control loop, and of its learner, through a script."""

import math
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from neural_ctrl_ros.controllers.registry import controller_for
from neural_ctrl_ros.learning.handover import update_in
from neural_ctrl_ros.learning.learner import Learner, LearnerSettings
from neural_ctrl_ros.learning.trainer import make_trainer
from neural_ctrl_ros.logs.inputs.script import Cue, Script, inherited, recorded_law
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.loop.settings import gains_in
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.signals.log import Event, Series
from neural_ctrl_ros.studies.benchmark.rules import UNHURRIED
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.drive import COMMAND_SIZE
from neural_ctrl_ros.vehicles.motion import STATE_SIZE

_PROGRESS = 2000  # steps between reports of it
_LONG_AGO = 1.0  # s; more than the loop waits for x and y to come back


@dataclass(frozen=True)
class Cast:
    """Who replays. What is left empty is as recorded."""

    controller: str = ""
    gains_file: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    model: ForwardModel | None = None  # that the learner starts from
    relearn: bool = False
    learner: LearnerSettings = field(default_factory=LearnerSettings)


class World(Protocol):
    """What stands where the vehicle was."""

    def state(self, row: int) -> Array: ...

    def answer(self, row: int, loop: ControlLoop) -> None:
        """Hear the loop's command for that step."""

    def acted(self, first: int, end: int) -> Series:
        """The commands that moved the vehicle during those steps."""


class Performance:
    """After `run`, each table has a row for each step: NaN where the loop gave no command."""

    def __init__(self, script: Script, cast: Cast, world: World) -> None:
        self._script, self._cast, self._world = script, cast, world
        count = len(script.times)
        self.states = np.full((count, STATE_SIZE), np.nan)
        self.commands, self.shadows = np.full((2, count, COMMAND_SIZE), np.nan)
        self.targets = np.full((count, 4), np.nan)
        self.events: list[Event] = []
        self.rounds: list[dict[str, Any]] = []
        self.as_recorded = script.is_ours and not (cast.parameters or cast.relearn)
        self._learner: Learner | None = None
        self._fed, self._same_gains, self._owes_opening = 0, True, False
        self._configure(script.cues[0].value)

    def run(self, on_progress: Callable[[str, int, int], None]) -> None:
        script, cues = self._script, deque(self._script.cues[1:])
        steps = zip(script.times.tolist(), script.measured.tolist(), strict=True)
        try:
            for row, (time, measured) in enumerate(steps):
                while cues and cues[0].row <= row:
                    self._take(cues.popleft(), time)
                self._step(row, time, measured)
                if self._learner:
                    self._learn(self._learner, row + 1, time)
                if not row % _PROGRESS:
                    on_progress("replaying", row, len(script.times))
        finally:
            self._close()

    def _step(self, row: int, time: float, measured: bool) -> None:
        loop = self.loop
        if measured:
            self.states[row] = self._world.state(row)
        if loop.step(time, self.states[row]) if measured else loop.wait(time):
            self.commands[row], self.shadows[row] = loop.command, loop.shadow
            self.targets[row] = loop.target
        self._world.answer(row, loop)

    def _take(self, cue: Cue, time: float) -> None:
        loop, value = self.loop, cue.value
        if cue.kind == "configure":
            self._close()
            self._configure(value)
        elif cue.kind == "parameters":
            if changes := self._unless_chosen(inherited(value, self._same_gains)):
                loop.set_parameters(changes)
                self._brief_learner()
        elif cue.kind == "lose_position":  # the samples that led up to it gave no steps
            if loop.memory.running and loop.memory.axes[:2].any():
                loop.step(time - _LONG_AGO, np.full(STATE_SIZE, np.nan))
        elif cue.kind in ("reset", "engage"):
            loop.reset() if cue.kind == "reset" else loop.engage(value)
            self._owes_opening |= cue.kind == "reset"
            if self._learner and loop.memory.steps:
                self._learner.restart(loop.time)
        else:
            self._guide(cue)

    def _guide(self, cue: Cue) -> None:
        """Another law may have been stopped, and another vehicle file may not take a model."""
        loop = self.loop
        try:
            if cue.kind == "follow":
                loop.follow(*cue.value)
            elif cue.kind == "nudge":
                loop.nudge(cue.value, in_world=True)
            elif cue.kind == "brake":
                loop.brake()
            elif cue.kind == "clear":
                loop.clear()
            elif cue.value and not self._cast.relearn:
                for message in cue.value:
                    loop.offer(update_in(message, loop.vehicle, loop.controller.name))
                if loop.next_due < math.inf:
                    loop.hand_over()
        except InputError as error:
            loop.record("refused", f"{cue.kind}: {error}")

    def _configure(self, recorded: Mapping[str, Any]) -> None:
        cast, vehicle = self._cast, self._script.vehicle
        name = cast.controller or recorded_law(recorded)
        same_law = controller_for(name, vehicle).name == recorded.get("controller")
        self._same_gains = same_law and not cast.gains_file
        self.as_recorded &= self._same_gains and recorded["vehicle"] == vehicle.model_dump(
            mode="json"
        )
        kept = self._unless_chosen(inherited(recorded["parameters"], self._same_gains))
        chosen = {} if self._same_gains else {"authority": "full"}
        parameters = {**kept, **chosen, **UNHURRIED, **cast.parameters}
        self.loop = ControlLoop(vehicle, name, parameters, cast.gains_file)
        self.loop.record_configuration()
        if cast.relearn and not self._learner and (self.loop.adopts or not cast.model):
            self._learner = Learner(vehicle, cast.learner, cast.model)
        self._owes_opening = True
        self._brief_learner()

    def _unless_chosen(self, recorded: Mapping[str, Any]) -> dict[str, Any]:
        chosen = {*self._cast.parameters, *UNHURRIED}
        return {k: v for k, v in recorded.items() if not {k, k.split(".")[0]} & chosen}

    def _brief_learner(self) -> None:
        if learner := self._learner:
            loop = self.loop
            loop.listener = learner.heed
            learner.read_twist_in(loop.settings.twist_frame, loop.time)
            law = (loop.controller.name, gains_in(loop.settings, loop.controller))
            if not learner.trainer or law != self._trained_for:
                learner.trainer = make_trainer(loop.controller, law[1], loop.vehicle)
            self._trained_for: tuple[str, Any] = law

    def _learn(self, learner: Learner, end: int, time: float) -> None:
        times = self._script.times
        if self._owes_opening or time >= learner.next_round - 1e-6 or time < times[end - 2] - 0.5:
            rows = self._fed + np.flatnonzero(self._script.measured[self._fed : end])
            learner.add_states(times[rows], self.states[rows])
            acted = self._world.acted(self._fed, end)
            learner.add_commands(acted.times, acted.values)
            self._fed = end
        if self._owes_opening and math.isfinite(learner.next_due):
            self._owes_opening = False
            if opening := learner.opening():
                self.loop.offer(opening)
        while self._fed == end and learner.ready():
            update = learner.train()
            self.rounds.append(update.summary())
            self.loop.offer(update)

    def _close(self) -> None:
        self.events += self.loop.events
        self.loop.events.clear()
        self.loop.close()
