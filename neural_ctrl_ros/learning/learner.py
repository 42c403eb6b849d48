"""The imaginary world, without ROS: samples in, one update a round out."""

import math
from collections import deque
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import model_validator

from neural_ctrl_ros.learning.experience import MARKED_SIZE, Experience, Screen, Span, marked
from neural_ctrl_ros.learning.identification import Identifier, Verdict
from neural_ctrl_ros.learning.streams import TOLERANCE, Stream, reconcile
from neural_ctrl_ros.learning.trainer import Trainer
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.archive import MAX_BYTES
from neural_ctrl_ros.models.forward import ForwardModel, nominal_model
from neural_ctrl_ros.models.update import Update
from neural_ctrl_ros.signals.log import Event
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.drive import COMMAND_SIZE
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_PATIENCE = 1.0  # s that a round waits for a silent stream
_MARGIN = 1.0  # s before the history, for the commands that lead up to its first window
_ENDS_A_BLOCK = ("freed", "started", "disengaged", "deactivated")


class LearnerSettings(Settings):
    period: float = parameter(5.0, "time from one round of training to the next", "s", (1, 60))
    latency: float = parameter(
        2.0, "from a round's last sample until it takes effect", "s", (0, 60)
    )
    history: float = parameter(30.0, "length of the recent data that is fitted", "s", (10, 300))
    residual: bool = parameter(True, "fit the small network that adds what the physics lacks")
    seed: int = parameter(0, "of the residual network's hidden layer", "", (0, 2**31 - 1))
    twist_frame: Literal["body", "world"] = parameter("body", "frame of the odometry's twist")

    @model_validator(mode="after")
    def _one_update_at_a_time(self) -> "LearnerSettings":
        if self.latency >= self.period:
            raise ValueError(
                f"latency is {self.latency:g} s: should be shorter than period, {self.period:g} s"
            )
        return self


class Learner:
    """Building it compiles it. Its results depend on the samples, not on how they are batched."""

    def __init__(
        self,
        vehicle: Vehicle,
        settings: LearnerSettings | None = None,
        model: ForwardModel | None = None,
        trainer: Trainer | None = None,
    ) -> None:
        if model is not None and model.vehicle.name != vehicle.name:
            raise InputError(f"the model is for '{model.vehicle.name}', not for '{vehicle.name}'")
        self.vehicle, self.settings, self.trainer = vehicle, settings or LearnerSettings(), trainer
        nominal = nominal_model(vehicle)
        seed, residual = self.settings.seed, self.settings.residual
        self._identifier = Identifier(nominal, model, seed, residual) if nominal else None
        self._screen = Screen(self.settings.twist_frame == "world")
        self._states, self._commands = Stream(MARKED_SIZE), Stream(COMMAND_SIZE)
        self._breaks: deque[Span] = deque(maxlen=1000)
        self._timeline = self._rounds = 0
        self._usable_from, self._blocked_since = -math.inf, math.inf
        self._knows = model is not None
        self._trained = (model.trainer, model.weights) if model else ("", {})

    @property
    def model(self) -> ForwardModel | None:
        """The incumbent, at first the nominal model. None for a kind without physics."""
        return self._identifier.model if self._identifier else None

    @property
    def knowledge(self) -> ForwardModel | None:
        """What is worth saving: the incumbent, with the weights last trained against it."""
        trainer, weights = self._trained
        if self.model is None or not (self._knows or weights):
            return None
        return replace(self.model, trainer=trainer, weights=weights)

    def opening(self) -> Update | None:
        """All that is known already, for a controller that has just started."""
        if self.knowledge is None:
            return None
        trainer, weights = self._trained
        weights = weights if trainer == type(self.trainer).__name__ else {}
        time, status = self._stamp(self._rounds), "handed over what was learned before"
        return Update(time, time, self.next_due, self.model, weights, status)

    @property
    def next_round(self) -> float:
        """The stamp of the next round; inf before the first state."""
        return self._stamp(self._next_index())

    @property
    def next_due(self) -> float:
        return self.next_round + self.settings.latency

    def add_states(self, times: Array, states: Array) -> None:
        self._states.add(times, marked(states, self.vehicle))
        self._follow_timeline()

    def add_commands(self, times: Array, values: Array) -> None:
        self._commands.add(times, values)
        self._follow_timeline()

    def restart(self, time: float) -> None:
        """Mark a break at that stamp, which no window may span."""
        self._breaks.append((time, time + 2 * TOLERANCE))

    def heed(self, event: Event) -> None:
        """Take note of an event of the control loop. Nothing is learned while it is blocked."""
        if event.kind == "blocked":
            since = max(float(event.data["since"]), event.time - self.settings.history)
            self._blocked_since = since - _MARGIN
        elif event.kind in _ENDS_A_BLOCK and self._blocked_since < math.inf:
            self._breaks.append((self._blocked_since, event.time + _MARGIN))
            self._blocked_since = math.inf

    def read_twist_in(self, frame: str, time: float) -> None:
        """From that stamp on. Earlier samples may be in either frame, so they are not used."""
        if self._screen.twist_in_world != (frame == "world"):
            self._screen.twist_in_world, self._usable_from = frame == "world", time + TOLERANCE

    def ready(self) -> bool:
        heard = self._states.last, self._commands.last if self._in_step() else -math.inf
        stamp = self.next_round - TOLERANCE
        return min(heard) >= stamp or max(heard) >= stamp + _PATIENCE

    def train(self) -> Update:
        """Do the next round, on the samples up to its stamp. Call it when `ready`."""
        settings, self._rounds = self.settings, self._next_index()
        time = self._stamp(self._rounds)
        start = max(time - settings.history - _MARGIN, min(self._usable_from, time))
        breaks = [*self._breaks, (self._blocked_since, math.inf)]
        experience, fault = (
            self._screen.stretches(self._states, self._commands, breaks, start, time)
            if self._in_step()
            else ([], "")
        )
        self._states.forget_before(start)
        self._commands.forget_before(start)
        if not experience:
            verdict = Verdict(f"nothing learned: {fault or 'no unbroken odometry with commands'}")
        elif self._identifier is None:
            verdict = Verdict(f"no model: no physics is known for a {self.vehicle.kind} vehicle")
        else:
            retire_before = time + settings.period - settings.history
            verdict = self._identifier.improve(experience, self._states.first, retire_before)
        weights, remark = self._train_law(experience)
        self._knows |= verdict.promoted
        if weights:
            self._trained = (type(self.trainer).__name__, weights)
        return Update(
            time,
            time + settings.latency,
            self._stamp(self._rounds + 1) + settings.latency,
            self.model if verdict.promoted else None,
            weights,
            verdict.status + remark,
            verdict.nominal_error,
            verdict.model_error,
            self._identifier.findings if self._identifier else (),
        )

    def _train_law(self, experience: Experience) -> tuple[dict[str, Array], str]:
        if self.trainer is None or not experience:
            return {}, ""
        try:
            trained = self.trainer.train(experience, self.model) or {}
            weights = {str(name): np.array(array, float) for name, array in trained.items()}
        except Exception as error:  # the user's code may raise anything
            return {}, f"; the law's trainer raised {error!r:.200}"
        if not all(np.isfinite(array).all() for array in weights.values()):
            return {}, "; the law's trainer gave weights that are not finite"
        if sum(array.nbytes for array in weights.values()) > MAX_BYTES / 2:
            return {}, f"; the law's trainer gave more than {MAX_BYTES / 2e6:g} MB of weights"
        return weights, "; the law has new weights" if weights else ""

    def _stamp(self, index: int) -> float:
        return self._states.first + index * self.settings.period

    def _next_index(self) -> int:
        """Rounds in which neither stream has a sample are skipped."""
        done = self._stamp(self._rounds)
        streams = (self._states, self._commands) if self._in_step() else (self._states,)
        silence = min(stream.first_after(done) for stream in streams) - done
        periods = (silence - TOLERANCE) / self.settings.period
        return self._rounds + (math.ceil(periods) if 1 < periods < math.inf else 1)

    def _in_step(self) -> bool:
        return self._states.timeline == self._commands.timeline

    def _follow_timeline(self) -> None:
        reconcile(self._states, self._commands)
        if self._timeline != self._states.timeline:
            self._timeline, self._rounds = self._states.timeline, 0
            self._breaks.clear()
            self._usable_from, self._blocked_since = -math.inf, math.inf
            if self._identifier:
                self._identifier.new_timeline()
