"""One seed of a scenario, as our own simulator draws it, with Gazebo's physics in place of ours."""

import math

import numpy as np

from neural_ctrl_ros.bridges.gazebo.actuators import (
    Actuation,
    GazeboActuators,
    drive_rotors,
    drive_thrusters,
)
from neural_ctrl_ros.bridges.gazebo.installation import find_gazebo
from neural_ctrl_ros.bridges.gazebo.link import PATIENCE, Link
from neural_ctrl_ros.bridges.gazebo.models import FULL_SPEED
from neural_ctrl_ros.bridges.gazebo.names import topics_of
from neural_ctrl_ros.bridges.gazebo.relay import RUN
from neural_ctrl_ros.bridges.gazebo.server import Server
from neural_ctrl_ros.bridges.gazebo.world import Scene, world_file
from neural_ctrl_ros.maths.kernels import bound
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.simulation.marine_scenario import MarineScenario
from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.simulation.sensors import sense
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import changed
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_FILE_BODY: dict[str, dict[str, float | str]] = {
    "marine": {
        "drag_from": "",
        "mass": 1,
        "added_mass": 1,
        "damping": 1,
        "cross_damping": 0,
        "buoyancy": 0,
    },
    "multirotor": {"mass": 1, "drag": 1, "rotor_drag": 0},
}


def as_exported(scenario: Scenario) -> Scenario:
    """With the body of the vehicle file, which is what an exported world holds."""
    return changed(scenario, {"plant": _FILE_BODY[scenario.kind]}, "scenario")


def check_scenario(scenario: Scenario) -> None:
    """Refuse what Gazebo would silently leave out."""
    if getattr(scenario, "payload", None):
        raise InputError(
            "the scenario has a payload, and a mass cannot change in Gazebo: "
            "choose another, or give scenario.payload:=null"
        )
    if isinstance(scenario, MarineScenario) and scenario.tether.stiffness:
        raise InputError(
            "the scenario has a tether, and Gazebo has none: "
            "choose another, or give scenario.tether.stiffness:=0"
        )


class GazeboSimulator(Simulator):
    """Call `launch` or `join`, then `advance` as often as you like, then `close`."""

    def __init__(self, scenario: Scenario, vehicle: Vehicle, seed: int, lockstep: bool) -> None:
        check_scenario(scenario)
        self._gazebo = find_gazebo()
        super().__init__(scenario, vehicle, seed)
        self._vehicle, self._start, self._lockstep = vehicle, scenario.start, lockstep
        self._flies = not isinstance(scenario, MarineScenario)
        self._h = self.period_ns / 1e9 / self.memory.substeps
        self._out = Actuation()
        rig = GazeboActuators(self.draw.plant, self.kernel.rng, self.memory, self._out)
        self._actuate = bound(drive_rotors if self._flies else drive_thrusters, rig, 0, 0.0, 0.0)
        self._elapse = self._elapse_in_gazebo
        self._server: Server | None = None
        self.link: Link | None = None
        self._paused = False
        self.draw.facts["gazebo"] = self._gazebo.version

    def launch(self, shown: Array | None = None) -> str:
        """Start a Gazebo with the drawn plant, and return its partition. `shown` opens a window."""
        scene = Scene(
            self._vehicle, self._start, shown, self.draw.plant, self._h, not self._lockstep
        )
        self._server = server = Server(self._gazebo, world_file(scene), shown is not None)
        self.link = Link(
            self._gazebo, server.partition, topics_of(self._vehicle), self._h, self.check
        )
        self._paused = True
        self.link.meet(*self._outputs(0, 1))
        self.measured = self._observe(self.link)
        return server.partition

    def join(self, partition: str) -> None:
        """Follow a Gazebo that somebody else starts, pauses and ends."""
        self.link = Link(self._gazebo, partition, topics_of(self._vehicle), self._h, self.check)

    def check(self) -> None:
        """Raises if the Gazebo that `launch` started has ended."""
        if self._server:
            self._server.check()

    def close(self) -> None:
        if self.link:
            self.link.close()
        if self._server:
            self._server.close()

    def _elapse_in_gazebo(self) -> bool:
        """An attitude loop needs every step of the physics; thrusters get a period's mean force."""
        m, link = self.memory, self.link
        assert link
        stride, slot = 1 if self._flies else int(m.substeps), m.step % len(m.queue)
        for first in range(0, m.substeps, stride):
            m.queue[slot] = self.command
            steps = stride if self._lockstep else RUN if self._paused else 0
            self._paused = False
            link.send(*self._outputs(first, stride), steps)
            link.follow(stride, PATIENCE if self._lockstep else math.inf)
            self.truth[:] = link.state()
        m.queue[slot] = self.command  # running freely, the answer comes within the period
        m.step += 1
        return self._observe(link)

    def _outputs(self, first: int, count: int) -> tuple[list[float], list[float]]:
        m, total = self.memory, np.zeros_like(self._out.values)
        substeps, delay, slots = int(m.substeps), int(m.delay_substeps), len(m.queue)
        began = int(m.step) * substeps + first
        for now in range(began, began + count):
            self._actuate((now - delay) // substeps % slots, now * self._h, self._h)
            total += self._out.values
        total *= (FULL_SPEED if self._flies else 1.0) / count
        return total.tolist(), self._out.flow.tolist()

    def _observe(self, link: Link) -> bool:
        self.truth[:] = link.state()
        m = self.memory
        return sense(m.sensor, self.kernel.rng, self.kernel.stamp(), self.truth, self.odometry)
