"""What `bench` and `tune` agree on."""

from collections.abc import Sequence
from pathlib import Path

from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.support.files import read_yaml, shipped
from neural_ctrl_ros.support.settings import Settings
from neural_ctrl_ros.vehicles.vehicle import Vehicle

BASELINES = ("pid", "pid_dob", "indi", "lqr", "sliding_mode")
TUNING_SEEDS = range(100)
JITTER_CAP = 0.015
EXTRA_DELAY = 0.04  # s
MAX_DELAYED_RATIO = 2.0  # of the error with the extra delay to the error without
# A busy worker must not fail a plain Python law: no figure may depend on the machine's speed.
UNHURRIED = {"supervisor.max_law_time": 60.0}
_BEYOND_THE_PHYSICS = {
    "marine": "cross_damping dead_band_error inflow_loss battery_resistance battery_drain",
    "multirotor": "rotor_drag ground_effect battery_drain battery_droop",
}


def plain_plant(kind: str) -> dict[str, float]:
    """Changes that take from a scenario's plant all that the learner's physics lacks."""
    absent = dict.fromkeys(_BEYOND_THE_PHYSICS[kind].split(), 0.0)
    return absent | ({"voltage": 1.0} if kind == "marine" else {})


def scenarios_for(vehicle: Vehicle, names: Sequence[str] = ()) -> dict[str, Scenario]:
    """The named scenarios, or else all the shipped ones for this kind of vehicle."""
    names = names or [
        name
        for name, path in shipped("scenarios").items()
        if read_yaml(path)["kind"] == vehicle.kind
    ]
    return {name: load_scenario(name, vehicle) for name in names}


def event_times(scenario: Scenario) -> dict[str, float]:
    """When each payload or fault comes, by its name in the scenario."""
    return {
        name: float(vars(part)["time"])
        for name, part in scenario
        if isinstance(part, Settings) and "time" in vars(part)
    }


def portable(controller: str) -> str:
    """The controller's name, in a form that a worker in another folder can load."""
    is_file = controller.endswith(".py")
    return str(Path(controller).expanduser().resolve()) if is_file else controller
