"""A rehearsal with its bridge and controller, ready to fly without ROS."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

from neural_ctrl_ros.bridges.closed_loop import ClosedLoop
from neural_ctrl_ros.bridges.jobs import Job
from neural_ctrl_ros.bridges.port import free_port
from neural_ctrl_ros.bridges.px4.bridge import Px4Bridge
from neural_ctrl_ros.bridges.px4.rehearsal import Px4Rehearsal
from neural_ctrl_ros.bridges.px4.settings import Px4Settings
from neural_ctrl_ros.bridges.rehearsal import RehearsalSettings
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.support.errors import RunError
from neural_ctrl_ros.trajectories.paths import plan
from neural_ctrl_ros.trajectories.trajectory import Trajectory

_READY_TIME = 30.0  # s
_SETTLING_TIME = 3.0  # s


class Flight(ClosedLoop):
    rehearsal: Px4Rehearsal
    bridge: Px4Bridge

    def request(self, name: str) -> Job:
        """`engage`, or one of the bridge's further services, run to its end."""
        bridge = self.bridge
        return self.finish(
            bridge.engage(True) if name == "engage" else bridge.start(bridge.requests()[name]())
        )

    def insist(self, name: str) -> None:
        """PX4 refuses for a few seconds after it boots."""
        deadline = self.rehearsal.time + _READY_TIME
        while not (job := self.request(name)).ok:
            if self.rehearsal.time > deadline:
                raise RunError(f"{name}: {job.message}")
            self.run(0.5)

    def hover(self) -> None:
        self.insist("takeoff")
        self.run(_SETTLING_TIME)

    def path(self) -> Trajectory:
        """The scenario's, from where the vehicle is."""
        loop = self.loop
        shape = self.rehearsal.scenario.path
        return plan(shape, loop.pose.copy(), loop.vehicle.limits, loop.settings.fence)


@contextmanager
def open_flight(
    settings: RehearsalSettings, bridge: Mapping[str, Any] = {}, learn: bool = False
) -> Iterator[Flight]:
    """`bridge` changes the bridge's parameters."""
    settings = settings.model_copy(update={"port": free_port()})
    with closing(Px4Rehearsal(settings)) as rehearsal:
        own = {
            "connection": f"udpin:127.0.0.1:{settings.port}",
            "external": "none" if rehearsal.gps else "pose",
        }
        vehicle, given = rehearsal.plant.vehicle, Px4Settings.model_validate(own | dict(bridge))
        with (
            closing(Px4Bridge(vehicle, given, lambda: rehearsal.time)) as opened,
            closing(ControlLoop(vehicle)) as loop,
        ):
            yield Flight(rehearsal, opened, loop, learn)
