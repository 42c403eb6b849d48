"""What a control law is given, and what it must provide.

A law works on four axes (x, y and z in the world, and yaw) and in units of acceleration. The
wrapper around it has already governed the reference, wrapped the heading and masked unused
axes; it limits and allocates whatever the law asks for.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Protocol

from neural_ctrl_ros.maths.records import Array, Array4, Record
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.drive import CommandValues
from neural_ctrl_ros.vehicles.motion import Setpoint, State


class Situation(Record):
    """One step's inputs. Fields with four values are per axis: x, y, z, yaw."""

    time: float  # the odometry's stamp, s
    dt: float  # since the last step; always positive
    state: State  # as measured, or as predicted in a gap
    velocity: Array4  # of the vehicle
    reference: Setpoint  # at `time`
    ahead: Setpoint  # at `time` plus the law's preview
    horizon: Annotated[Array, 4, 3, 4]  # evenly spaced from `reference` to `ahead`
    sent: CommandValues  # the last command, whichever law it came from
    granted: Array4  # the demand that it stood for
    error: Array4  # reference less vehicle; bounded, and continuous through estimator resets
    error_rate: Array4
    needed: Array4  # the demand with which the nominal vehicle follows `reference`
    feedforward: Array4  # likewise for `ahead`
    felt: Array4  # the limited demands of earlier steps, through the nominal delay and lag
    unexplained: Array4  # measured acceleration less the nominal model's, over this step; noisy
    disturbance: Array4  # the same, low-passed at 2 rad/s
    measured: bool  # false while a gap in odometry is ridden through
    driving: bool  # false while another law's demand is used instead
    saturated: bool  # the last demand was cut short, by the actuators or by limited authority


class Gains(Settings):
    """The base of a law's parameters. Nest settings to group them."""

    preview: float = parameter(
        0.15, "how far ahead the feed-forward looks", "s", (0, 1), tune=(0, 0.4)
    )
    scale_thrust: bool = parameter(
        False, "for a multirotor: scale the horizontal demand by what it takes to hover"
    )


class LearningGains(Gains):
    learning: bool = parameter(True, "false freezes learned models; observers keep running")


class Law(Protocol):
    """Besides these, a law may have any of three methods that run in Python, between steps:

    - `prepare(vehicle)`, called after it is built and after each change of gains;
    - `adopt(update)`, called with each result that the imaginary world promotes;
    - `learned()`, which returns named numbers for diagnostics and the report.
    """

    def reset(self, now: Situation) -> None:
        """Start afresh: at each engagement, after a cleared fault, and after a jump in heading.

        `now.disturbance` is the trim to start from; at an engagement it is zero.
        """

    def step(self, now: Situation, demand: Array) -> None:
        """Write the four accelerations to ask of the actuators."""


@dataclass(frozen=True)
class Controller:
    """A law as the registry lists it.

    `law` is either a plain class, built as `law(gains, vehicle)`, whose attribute `gains` is
    replaced when a parameter changes; or a `@component` NamedTuple with just the fields `gains`
    and `memory` (a `Record`), which is compiled; or a dict of either, by kind of vehicle.
    `trainer` names, as "module:Class", what trains the law's weights in the imaginary world.
    """

    name: str
    summary: str
    kinds: tuple[str, ...]  # of vehicle
    gains: type[Gains]
    law: Any
    trainer: str = ""
    predictive: bool = False  # whether to fill in `horizon`, `sent` and `granted`

    def law_for(self, kind: str) -> Any:
        return self.law[kind] if isinstance(self.law, dict) else self.law
