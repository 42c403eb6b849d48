"""The underwater scenarios, with the plant on the other published set of drag figures."""

from contextlib import suppress

from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import changed
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_OTHER = {"bluerov2": "bluerov2_heavy", "bluerov2_heavy": "bluerov2"}
_PACES = (1.0, 0.85, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2)
_PROBES = 8  # seeds; the same whatever is benchmarked, and so is the pace


def on_other_drag(scenarios: dict[str, Scenario], vehicle: Vehicle) -> dict[str, Scenario]:
    """Each at the fastest pace that half of the plants can follow, and named after its changes."""
    other = _OTHER.get(vehicle.name) or _OTHER.get(vehicle.gains)
    if other is None:
        raise InputError(f"--other-drag is for {' and '.join(_OTHER)}, not for {vehicle.name}")
    return dict(_feasible(name, scenario, vehicle, other) for name, scenario in scenarios.items())


def _feasible(name: str, scenario: Scenario, vehicle: Vehicle, other: str) -> tuple[str, Scenario]:
    speed = getattr(scenario.path, "speed", None)
    for pace in _PACES if speed else _PACES[:1]:
        slowed = {"path.speed": round(speed * pace, 3)} if speed and pace < 1 else {}
        variant = changed(scenario, {"plant.drag_from": other} | slowed, name)
        with suppress(InputError):  # no draw could follow the path
            if sum(Simulator(variant, vehicle, seed).redraws for seed in range(_PROBES)) <= _PROBES:
                notes = [f"drag={other}", *(f"speed={value:g}" for value in slowed.values())]
                return ":".join([name, *notes]), variant
    raise InputError(f"{name} is beyond {vehicle.name}'s thrust on {other}'s drag: leave it out")
