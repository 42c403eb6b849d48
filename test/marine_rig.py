"""A control loop closed round a simulated BlueROV2, step by step, for tests to meddle with."""

import numpy as np

from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.maths.rotations import tilt_of, wrap, yaw_of
from neural_ctrl_ros.signals.log import INTERVENTIONS
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.trajectories.paths import load_path, plan
from neural_ctrl_ros.vehicles.motion import load_motion

VEHICLES = ("bluerov2", "bluerov2_heavy")
CALM = {"water.current": 0, "water.turbulence": 0}
NOISELESS = {f"sensors.{name}_noise": 0 for name in ("position", "velocity", "attitude", "rate")}
DT = 0.02


class Rig:
    """`odometry(stamp, state)` returns what the loop gets instead, or None for nothing."""

    def __init__(self, controller="dncs", parameters={}, world={}, vehicle="bluerov2", seed=0):
        self.loop = ControlLoop(vehicle, controller, parameters)
        changes = CALM | {"water.waves": 0} | world
        scenario = load_scenario("rov_waves", self.loop.vehicle, changes)
        self.simulator = Simulator(scenario, self.loop.vehicle, seed)
        self.truth = self.simulator.truth
        self.run(DT)

    def run(self, seconds, odometry=lambda stamp, state: (stamp, state), each=lambda: None):
        """Returns the true states and the wrenches, one row a step."""
        loop, simulator, states, wrenches = self.loop, self.simulator, [], []
        for _ in range(round(seconds / DT)):
            free = self.truth.copy()
            each()
            simulator.odometry += self.truth - free
            stamp = simulator.step * DT
            heard = odometry(stamp, simulator.odometry.copy()) if simulator.measured else None
            if heard is None or not loop.step(*heard):
                loop.wait(stamp)
            simulator.command[:] = loop.command
            states.append(self.truth.copy())
            wrenches.append(loop.command[:6].copy())
            simulator.advance()
        return np.array(states), np.array(wrenches)

    def follow(self, name):
        loop = self.loop
        path = plan(load_path(name), loop.pose.copy(), loop.vehicle.limits, loop.settings.fence)
        loop.follow(path)
        return path

    def snag(self):
        """Returns an `each` that holds the vehicle where it is now."""
        caught = self.truth[:7].copy()

        def hold():
            self.truth[:7], self.truth[7:] = caught, 0.0

        return hold

    def faults(self):
        return [(e.kind, e.data["fault"]) for e in self.loop.events if "fault" in e.data]

    def interventions(self):
        return [(kind, fault) for kind, fault in self.faults() if kind in INTERVENTIONS]

    def distance_to(self, position):
        return float(np.linalg.norm(self.truth[:3] - np.asarray(position)[:3]))

    def heading_from(self, yaw):
        return abs(wrap(yaw_of(load_motion(self.truth).attitude) - yaw))


def silence(stamp, state):
    return None


def largest_tilt(states):
    return max(tilt_of(load_motion(state).attitude) for state in states)


def largest_excursion(states, position):
    return float(np.linalg.norm(states[:, :3] - np.asarray(position)[:3], axis=1).max())
