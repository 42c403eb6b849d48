"""The simulated runs that are timed, and that show what there is to compile."""

from collections.abc import Iterator
from typing import Any

from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_CALM: dict[str, tuple[str, dict[str, Any]]] = {
    "marine": ("rov_waves", {"water.waves": 0, "water.current": 0, "plant.buoyancy": 0}),
    "multirotor": ("quad_hover", {"air.wind": 0}),
}


def calm_hold(vehicle: Vehicle, duration: float, rate: float = 50.0) -> Scenario:
    """A scenario that any vehicle has the thrust for."""
    name, calm = _CALM[vehicle.kind]
    timing = {"duration": duration, "rate": rate, "sensors.rate": rate}
    return load_scenario(name, vehicle, calm | timing)


def stamps(world: Simulator, steps: int) -> Iterator[float]:
    """Yields the stamp of each odometry, and then moves `world` on under its command."""
    for _ in range(steps):
        yield world.step * world.period_ns / 1e9
        world.advance()
