"""Predictive control on a learned model: an LQG regulator with preview, on two speeds of learning.

In the loop, one Kalman filter follows the motion, the flow and the parameters that can change in
a moment. The planner previews the reference through the actuators' lag, and feeds back the error
that it predicts across the delay. The imaginary world supplies the slow parameters and priors
for the fast ones, the spectrum of the flow, and how hard the feedback may be.
"""

from typing import Any, NamedTuple

from neural_ctrl_ros.controllers.interface import Controller, LearningGains, Situation
from neural_ctrl_ros.controllers.predictive.aerial import AERIAL, AerialCraft, AerialCraftMemory
from neural_ctrl_ros.controllers.predictive.ladder import BANDWIDTHS
from neural_ctrl_ros.controllers.predictive.marine import MARINE, MarineCraft, MarineCraftMemory
from neural_ctrl_ros.controllers.predictive.priming import (
    Kind,
    prime,
    set_learning,
    take_model,
    take_tuning,
)
from neural_ctrl_ros.controllers.predictive.step import Core, begin, control
from neural_ctrl_ros.maths.kernels import component
from neural_ctrl_ros.maths.records import Array, Record
from neural_ctrl_ros.models.forward import nominal_model
from neural_ctrl_ros.models.marine import LearnedMarineBody
from neural_ctrl_ros.models.multirotor import LearnedFlyingBody
from neural_ctrl_ros.models.update import Update
from neural_ctrl_ros.support.settings import parameter
from neural_ctrl_ros.vehicles.vehicle import Vehicle


class PredictiveGains(LearningGains):
    preview: float = parameter(0.33, "length of the horizon", "s", (0.15, 1))
    smoothness: float = parameter(
        1.0, "2 halves the command's jitter that is allowed, at a cost in accuracy", "", (0.5, 20)
    )


class MarineMemory(Record):
    core: Core
    craft: MarineCraftMemory


class AerialMemory(Record):
    core: Core
    craft: AerialCraftMemory


@component
class MarinePredictive(NamedTuple):
    gains: PredictiveGains
    memory: MarineMemory

    def reset(self, now: Situation) -> None:
        own = self.memory.craft
        begin(self.memory.core, MarineCraft(LearnedMarineBody(own.model, own.residual), own), now)

    def step(self, now: Situation, demand: Array) -> None:
        own = self.memory.craft
        craft = MarineCraft(LearnedMarineBody(own.model, own.residual), own)
        control(self.memory.core, craft, now, self.gains.preview, demand)

    def prepare(self, vehicle: Vehicle) -> None:
        _prepare(self, MARINE, vehicle)

    def adopt(self, update: Update) -> None:
        _adopt(self, MARINE, update)

    def learned(self) -> dict[str, float]:
        model = self.memory.craft.model
        gains = enumerate(model.gains[: model.allocation.count].tolist(), 1)
        return _learned(self) | {f"thruster gain/{i}": gain for i, gain in gains}


@component
class AerialPredictive(NamedTuple):
    gains: PredictiveGains
    memory: AerialMemory

    def reset(self, now: Situation) -> None:
        own = self.memory.craft
        begin(self.memory.core, AerialCraft(LearnedFlyingBody(own.model, own.residual), own), now)

    def step(self, now: Situation, demand: Array) -> None:
        own = self.memory.craft
        craft = AerialCraft(LearnedFlyingBody(own.model, own.residual), own)
        control(self.memory.core, craft, now, self.gains.preview, demand)

    def prepare(self, vehicle: Vehicle) -> None:
        _prepare(self, AERIAL, vehicle)

    def adopt(self, update: Update) -> None:
        _adopt(self, AERIAL, update)

    def learned(self) -> dict[str, float]:
        return _learned(self) | {"thrust gain/all": float(self.memory.craft.model.thrust_gain)}


def _prepare(law: Any, kind: Kind, vehicle: Vehicle) -> None:
    if not law.memory.core.primed:
        nominal = nominal_model(vehicle)
        assert nominal is not None
        prime(law.memory, kind, nominal)
    set_learning(law.memory, law.gains.learning)


def _adopt(law: Any, kind: Kind, update: Update) -> None:
    if update.model is not None:
        take_model(law.memory, kind, update.model)
    if "rung" in update.weights:
        take_tuning(law.memory, update.weights["surroundings"], float(update.weights["rung"]))


def _learned(law: Any) -> dict[str, float]:
    core = law.memory.core
    actuators, ladder, spectrum = core.actuators, core.ladder, core.estimator.spectrum
    return {
        "feedback/bandwidth, rad/s": float(BANDWIDTHS[ladder.rung]),
        "feedback/rollbacks": float(ladder.rollbacks),
        "timing, s/delay": float(actuators.delay),
        "timing, s/lag": float(actuators.lags[0, 0]),
        "flow/deviation, m/s": float(spectrum.deviation),
        "flow/frequency, rad/s": float(spectrum.frequency),
    }


CONTROLLER = Controller(
    "learned_predictive",
    "predictive control on a model that it learns; needs no gains",
    ("marine", "multirotor"),
    PredictiveGains,
    {"marine": MarinePredictive, "multirotor": AerialPredictive},
    trainer="neural_ctrl_ros.learning.predictive_trainer:PredictiveTrainer",
    predictive=True,
)
