"""A flight on our plant: PX4 or its stand-in, a link with a delay, and motion capture or GPS."""

from collections import deque

from neural_ctrl_ros.bridges.port import Port
from neural_ctrl_ros.bridges.px4.bridge import require_multirotor
from neural_ctrl_ros.bridges.px4.firmware import Firmware
from neural_ctrl_ros.bridges.px4.ground_station import GroundStation
from neural_ctrl_ros.bridges.px4.parameters import SetUp, parameters_for
from neural_ctrl_ros.bridges.px4.plant import Plant
from neural_ctrl_ros.bridges.px4.stand_in import StandIn
from neural_ctrl_ros.bridges.rehearsal import STAND_IN, Rehearsal, RehearsalSettings
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.multirotor_scenario import MultirotorScenario
from neural_ctrl_ros.support.files import parse_yaml
from neural_ctrl_ros.support.settings import validated
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

_LINK_STEPS = 1  # of delay each way: 4 ms, a little over one ODOMETRY frame at 921600 baud


class Px4Rehearsal(Rehearsal):
    """While `connected` is false, nothing passes between PX4 and the bridge."""

    script = ("takeoff", "engage", "trajectory/start", "finished", "land")

    def __init__(self, settings: RehearsalSettings) -> None:
        changes = parse_yaml(settings.changes, "changes")
        own = {name: changes.pop(name) for name in SetUp.model_fields if name in changes}
        set_up = validated(SetUp, own, "changes")
        vehicle = require_multirotor(load_vehicle(settings.vehicle))
        scenario = load_scenario(settings.scenario, vehicle, changes)
        assert isinstance(scenario, MultirotorScenario)
        self.scenario, self.plant = scenario, Plant(scenario, vehicle, settings.seed)
        self.truth, self.gps, self.connected = self.plant.truth, set_up.positioning == "gps", True
        self._parameters = parameters_for(self.plant, set_up)
        self._sitl = settings.sitl
        self.autopilot = self._boot()
        self.time = self.plant.time
        self.ground_station = GroundStation(lambda data: self.autopilot.send(data))
        self.port = Port(f"udpout:127.0.0.1:{settings.port}", lambda: self.time)
        self._in_flight: deque[tuple[list[bytes], list[bytes]]] = deque([([], [])] * _LINK_STEPS)

    def advance(self) -> None:
        up, down = self._in_flight.popleft()
        for data in up:
            self.autopilot.send(data)
        asked = list(self.port.receive())
        self.autopilot.advance()
        self.time, told = self.plant.time, list(self.autopilot.receive())
        for frame in told:
            self.ground_station.hear(frame)
        if down:
            self.port.send(b"".join(down))
        self._in_flight.append((asked, told) if self.connected else ([], []))

    def navigation(self) -> tuple[float, ...] | None:
        """Each call is a new sample."""
        return None if self.gps else self.plant.pose_seen()

    def reboot(self) -> None:
        self.autopilot.close()
        self.autopilot = self._boot()
        self.time = self.plant.time

    def close(self) -> None:
        self.autopilot.close()
        self.port.close()

    def _boot(self) -> Firmware | StandIn:
        if self._sitl == STAND_IN:
            return StandIn(self.plant, self._parameters, self.gps)
        return Firmware(self._sitl, self.plant, self._parameters, self.gps)


def rehearse(settings: RehearsalSettings) -> Px4Rehearsal:
    return Px4Rehearsal(settings)
