"""What a scenario adds to Stonefish: moving water, and imperfect odometry."""

from collections.abc import Iterable, Sequence

import numpy as np

from neural_ctrl_ros.bridges.stonefish.wrapper import ODOMETRY_RATE
from neural_ctrl_ros.maths.vectors import Vec3
from neural_ctrl_ros.simulation.flow import advance_flow
from neural_ctrl_ros.simulation.marine_plant import MarinePlant
from neural_ctrl_ros.simulation.marine_scenario import MarineScenario
from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.simulation.sensors import sense
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_LONGEST_STEP = 0.1  # s of turbulence at once


def check_scenario(scenario: Scenario, name: str, changes: Iterable[str]) -> None:
    """Refuse what would be left out in silence."""
    assert isinstance(scenario, MarineScenario)
    for key in changes:
        if key.split(".")[0] == "plant":
            raise InputError(f"scenario.{key}: Stonefish's plant is the vehicle file: change that")
    events = {
        "payload": scenario.payload,
        "thruster_fault": scenario.thruster_fault,
        "tether": scenario.tether.stiffness,
    }
    for field in filter(events.get, events):
        raise InputError(
            f"scenario '{name}' has a {field}, which is not passed on to Stonefish: "
            "choose one without, such as rov_helix"
        )


class Surroundings:
    """A seed gives the current and the waves that it gives in the built-in simulator."""

    def __init__(self, scenario: Scenario, vehicle: Vehicle, seed: int) -> None:
        world = Simulator(scenario, vehicle, seed)
        assert isinstance(world.draw.plant, MarinePlant)
        self.flow, self._sensor = world.draw.plant.flow, world.memory.sensor
        self._water_rng, self._noise_rng = world.kernel.rng.spawn(2)
        self._time, self._samples = 0.0, 0

    def current(self, time: float) -> Vec3:
        """East, north and up, `time` into the run."""
        step, self._time = min(max(time - self._time, 0.0), _LONGEST_STEP), time
        return advance_flow(self.flow, self._water_rng, time, step)[0]

    def measure(self, truth: Sequence[float]) -> list[float] | None:
        """None if the sensor misses this one. Samples are counted, since their stamps jitter."""
        self._samples += 1
        time, measured = self._samples / ODOMETRY_RATE, np.zeros(len(truth))
        sensed = sense(self._sensor, self._noise_rng, time, np.array(truth), measured)
        return measured.tolist() if sensed else None
