"""What every vehicle file has, whatever its kind."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.allocation import Allocation
from neural_ctrl_ros.vehicles.drive import Drive

Positive = Annotated[float, Field(ge=1e-9, le=1e6)]
NonNegative = Annotated[float, Field(ge=0, le=1e6)]
_Offset = Annotated[float, Field(ge=-1e4, le=1e4)]
Point = tuple[_Offset, _Offset, _Offset]


class MotionLimits(Settings):
    """The fastest reference that the vehicle is asked to follow."""

    speed: float = parameter(..., "fastest reference", "m/s", (0.01, 100))
    acceleration: float = parameter(..., "largest reference acceleration", "m/s²", (0.01, 100))
    yaw_rate: float = parameter(..., "fastest turn", "rad/s", (0.01, 20))
    yaw_acceleration: float = parameter(..., "sharpest turn", "rad/s²", (0.01, 100))


@dataclass(frozen=True)
class Channels:
    """Commands as the actuators see them: one column of `values` for each."""

    names: tuple[str, ...]
    units: tuple[str, ...]
    values: Array
    lowest: Array
    highest: Array


class Vehicle(Settings):
    format: Literal[1] = parameter(1, "version of the file's format")
    name: str = Field(pattern=r"^[\w-]+$", description="ties a learned model to this vehicle")
    kind: str = parameter(..., "which dynamics the rest of the file describes")
    description: str = parameter("", "one line for `neural-ctrl list`")
    gains: str = parameter("", "the shipped vehicle whose gains are the defaults")
    mass: float = parameter(..., "mass in air", "kg", (0.01, 1e5))
    inertia: tuple[Positive, Positive, Positive] = parameter(..., "principal moments", "kg m²")
    delay: float = parameter(..., "from an odometry stamp to the actuators' input", "s", (0, 0.5))
    lag: float = parameter(..., "time constant of a thruster or rotor", "s", (0.001, 2))
    limits: MotionLimits
    parameters: dict[str, Any] = parameter({}, "this vehicle's defaults for controller parameters")

    @property
    def takes_attitude(self) -> bool:
        """Whether it is commanded by attitude and thrust rather than by a wrench."""
        return False

    @property
    def ground_clearance(self) -> float:
        """The height of its origin when it stands on the ground; zero unless it flies."""
        return 0.0

    @abstractmethod
    def allocation(self) -> Allocation: ...

    @abstractmethod
    def drive(self) -> Drive:
        """A new drive, with a memory of its own."""

    @abstractmethod
    def drivable_axes(self) -> set[str]: ...

    @abstractmethod
    def channels(self, commands: Array) -> Channels:
        """Rows of command values, as what each actuator is asked for."""
