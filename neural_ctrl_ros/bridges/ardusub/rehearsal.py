"""A simulated ROV with its pilot, under ArduSub's SITL or the stand-in."""

import json
from collections.abc import Mapping

from neural_ctrl_ros.bridges.ardusub.firmware import Firmware
from neural_ctrl_ros.bridges.ardusub.parameter_checks import exact_values
from neural_ctrl_ros.bridges.ardusub.pilot import Pilot
from neural_ctrl_ros.bridges.ardusub.plant import SubPlant
from neural_ctrl_ros.bridges.ardusub.stand_in import StandIn
from neural_ctrl_ros.bridges.port import free_port
from neural_ctrl_ros.bridges.rehearsal import STAND_IN, Rehearsal, RehearsalSettings
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

_SET_UP = {"FS_PILOT_TIMEOUT": 0.5, "VISO_TYPE": 1}  # as docs/ardusub.md asks


class SubRehearsal(Rehearsal):
    """`parameters` are ArduSub's, over those that the guide asks for."""

    def __init__(self, settings: RehearsalSettings, parameters: Mapping[str, float] = {}) -> None:
        vehicle = load_vehicle(settings.vehicle)
        self.scenario = load_scenario(settings.scenario, vehicle, json.loads(settings.changes))
        self.plant = plant = SubPlant(vehicle, self.scenario, settings.seed)
        self.truth = plant.truth
        ports = [settings.port, free_port()]
        self.pilot = Pilot(ports[1], lambda: plant.time, plant.truth)
        values = exact_values(plant.thrusters.frame) | _SET_UP | dict(parameters)
        self.autopilot = (
            StandIn(vehicle, plant, ports, values)
            if settings.sitl == STAND_IN
            else Firmware(settings.sitl, plant, ports, values)
        )

    def advance(self) -> None:
        self.autopilot.advance()
        self.time = self.plant.time
        self.pilot.poll()

    def navigation(self) -> tuple[float, ...] | None:
        return self.plant.navigation()

    def close(self) -> None:
        self.autopilot.close()
        self.pilot.link.port.close()


def rehearse(settings: RehearsalSettings) -> Rehearsal:
    return SubRehearsal(settings)
