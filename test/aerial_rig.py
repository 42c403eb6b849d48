"""A multirotor under the control loop, stepped from Python so that a test can interfere."""

import numpy as np

from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.maths.rotations import tilt_of
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.support.settings import changed
from neural_ctrl_ros.vehicles.catalogue import load_vehicle
from neural_ctrl_ros.vehicles.motion import load_motion

CALM = {"air.wind": 0, "air.gusts": 0}
EXACT = {
    "plant": {
        "mass": 1,
        "thrust_gain": 1,
        "drag": 1,
        "rotor_drag": 0,
        "ground_effect": 0,
        "delay": 0.04,
        "attitude_lag": 0.15,
        "battery_drain": 0,
        "battery_droop": 0,
    }
}
NO_NOISE = {f"sensors.{name}_noise": 0 for name in ("position", "velocity", "attitude", "rate")}


def world(vehicle="x500", command="attitude", **changes):
    """The simulator alone, in calm air unless `changes` say otherwise."""
    vehicle = changed(load_vehicle(vehicle), {"command": command}, "test")
    scenario = load_scenario("quad_hover", vehicle, CALM)
    return vehicle, Simulator(changed(scenario, changes, "test"), vehicle, 0)


class Flying:
    def __init__(self, controller="pid", parameters={}, **changes):
        vehicle, self.simulator = world(**changes)
        self.loop = ControlLoop(vehicle, controller, parameters)
        self.truth, self.plant = self.simulator.truth, self.simulator.draw.plant
        self.run(0.04)

    def run(self, seconds, heard=True):
        """Rows of height, tilt and thrust."""
        rows, simulator = [], self.simulator
        for _ in range(round(seconds * 50)):
            time = simulator.step / 50
            self.loop.step(time, simulator.odometry) if heard else self.loop.wait(time)
            simulator.command[:] = self.loop.command
            simulator.advance()
            tilt = tilt_of(load_motion(self.truth).attitude)
            rows.append((self.truth[2], tilt, self.loop.command[2]))
        return np.array(rows).T

    def kinds(self):
        watched = ("took_off", "landed", "fallback", "hold", "stop")
        return [event.kind for event in self.loop.events if event.kind in watched]
