"""Odometry as it came, live or from a log, and what the controller needs of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from neural_ctrl_ros.logs.topics import CONFIGURATIONS
from neural_ctrl_ros.loop.settings import LoopSettings
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.signals.log import Event, Series
from neural_ctrl_ros.support.settings import changed
from neural_ctrl_ros.vehicles.catalogue import vehicle_from
from neural_ctrl_ros.vehicles.vehicle import Vehicle


@dataclass(frozen=True)
class Heard:
    states: Series  # with rising stamps
    stamps: Array  # of every message, in the order of arrival
    received: Array | None = None  # when each of those arrived, on the nodes' clock
    frames: frozenset[tuple[str, str]] = frozenset()  # world and body, where the source names them
    silence: float = 0.0  # s from the last arrival until the listening ended
    has_twist: bool = True  # or else a reader worked it out from the poses


@dataclass(frozen=True)
class Needs:
    vehicle: Vehicle | None = None
    settings: LoopSettings = field(default_factory=LoopSettings)

    @property
    def flies(self) -> bool:
        return bool(self.vehicle and self.vehicle.ground_clearance)

    @property
    def horizontal(self) -> bool:
        return bool({"x", "y"} & set(self.settings.axes.split(",")))


def needs_of(events: Iterable[Event], vehicle: Vehicle | None, twist_frame: str) -> Needs:
    """The defaults, then the vehicle's, then what a controller says that it runs with."""
    parameters = {}
    configured = None
    for event in events:
        if event.kind in CONFIGURATIONS:
            configured, parameters = event, dict(event.data.get("parameters", {}))
        elif event.kind == "parameters":
            parameters |= event.data.get("changes", {})
    if vehicle is None and configured:
        vehicle = vehicle_from(configured.data.get("vehicle", {}), "the controller's vehicle")
    settings = LoopSettings()
    if twist_frame == "world":  # "body" is only the option's default
        parameters["twist_frame"] = twist_frame
    for changes in (vehicle.parameters if vehicle else {}, parameters):
        kept = {k: v for k, v in changes.items() if k.split(".")[0] in LoopSettings.model_fields}
        settings = changed(settings, kept, "the controller's parameters")
    return Needs(vehicle, settings)
