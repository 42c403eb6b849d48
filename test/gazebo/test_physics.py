"""Open-loop steps on one drawn plant, in Gazebo and in our simulator. `-s` prints the figures."""

from contextlib import closing

import numpy as np
import pytest
from transforms3d.euler import euler2quat
from transforms3d.quaternions import rotate_vector

from neural_ctrl_ros.bridges.gazebo.simulator import GazeboSimulator
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

pytestmark = pytest.mark.gazebo
TOLERANCE = 0.05
STILL_WATER = {"water.current": 0, "water.turbulence": 0}


class Twins:
    def __init__(self, name, scenario, changes):
        self.vehicle = vehicle = load_vehicle(name)
        scenario = load_scenario(scenario, vehicle, changes | {"path.speed": 0.1, "path.laps": 1})
        self.ours = Simulator(scenario, vehicle, 1)
        self.gazebo = GazeboSimulator(scenario, vehicle, 1, lockstep=True)
        self.gazebo.launch()
        self.close = self.gazebo.close
        self.differences = {}

    def hold(self, command, seconds):
        """Both start from Gazebo's state. Returns the states of each."""
        self.ours.truth[:], states = self.gazebo.truth, []
        for _ in range(round(seconds * 50)):
            for world in (self.ours, self.gazebo):
                world.command[:] = command
                world.advance()
            states.append([self.ours.truth.copy(), self.gazebo.truth.copy()])
        return np.swapaxes(states, 0, 1)

    def compare(self, axis, command, signal, seconds=2):
        """The largest difference in `signal`, over its largest change."""
        ours, theirs = (np.array([*map(signal, run)]) for run in self.hold(command, seconds))
        change = np.abs(ours - ours[0]).max()
        assert change > 0.05, f"the step hardly moves {axis}"
        self.differences[axis] = np.abs(theirs - ours).max() / change

    def check(self):
        print(self.vehicle.name, *(f"{k} {v:.1%}" for k, v in self.differences.items()), sep=", ")
        assert max(self.differences.values()) < TOLERANCE, self.differences


def column(index):
    return lambda state: state[index]


def world_velocity(index):
    return lambda state: rotate_vector(state[7:10], state[3:7])[index]


@pytest.mark.parametrize("name", ["bluerov2", "bluerov2_heavy"])
def test_a_step_of_wrench_on_each_axis(name):
    with closing(Twins(name, "rov_helix", STILL_WATER | {"start": [0, 0, -30, 0]})) as twins:
        sizes = {"surge": 10, "sway": 10, "heave": -15, "roll": 0.6, "pitch": 0.6, "yaw": 1}
        for i, (axis, size) in enumerate(sizes.items()):
            if twins.vehicle.allocation().driven[i]:
                twins.compare(axis, np.eye(11)[i] * size, column(7 + i))
                twins.hold(np.zeros(11), 1)
        twins.check()


def test_a_current_carries_the_vehicle():
    """Without added mass, whose Coriolis terms leave out the current before Gazebo 10.2."""
    changes = {"water.current": 0.3, "water.turbulence": 0, "plant.added_mass": 0.01}
    with closing(Twins("bluerov2", "rov_helix", changes)) as twins:
        current = twins.ours.draw.plant.flow.steady
        along = lambda state: rotate_vector(state[7:10], state[3:7]) @ current / 0.3  # noqa: E731
        twins.compare("drift", np.zeros(11), along, 4)
        twins.check()


def attitude_command(twins, thrust=1.0, roll=0.0, pitch=0.0, yaw=0.0):
    facts = twins.ours.draw.facts
    hover = facts["mass_kg"] * 9.81 / np.mean(facts["rotor_gains"])
    return [0, 0, thrust * hover, 0, 0, 0, *euler2quat(roll, pitch, yaw), 0]


def level_off(twins):
    """Gazebo's rotors start from rest, and its quadratic drag is ours along one axis only."""
    twins.hold(attitude_command(twins), 0.4)
    twins.hold(attitude_command(twins, 1 - twins.gazebo.truth[9] / 9.81 / 0.6), 0.6)
    twins.hold(attitude_command(twins), 0.4)


@pytest.mark.parametrize("name", ["x500", "qball2"])
def test_a_step_of_thrust_and_of_each_angle(name):
    with closing(Twins(name, "quad_figure_eight", {"start": [0, 0, 100, 0]})) as twins:
        level_off(twins)
        twins.compare("climb", attitude_command(twins, thrust=1.1), world_velocity(2))
        level_off(twins)
        for axis, index, along, speed in (("roll", 4, 1, "left"), ("pitch", 5, 0, "forward")):
            twins.compare(axis, attitude_command(twins, **{axis: 0.15}), column(index), 1)
            twins.compare(speed, attitude_command(twins, **{axis: -0.15}), world_velocity(along), 1)
            twins.hold(attitude_command(twins), 1)
        twins.compare("yaw", attitude_command(twins, yaw=0.3), column(6))
        twins.check()


@pytest.mark.parametrize(("name", "rotor_drag"), [("qball2", 0.1), ("x500", 0)])
def test_wind_carries_the_vehicle(name, rotor_drag):
    """The X500's rotors are above its centre of gravity: in Gazebo their drag also tilts it."""
    air = {"air": {"wind": 5, "direction": 0}, "plant.rotor_drag": rotor_drag}
    with closing(Twins(name, "quad_figure_eight", air | {"start": [0, 0, 100, 0]})) as twins:
        level_off(twins)
        twins.compare("drift", attitude_command(twins), world_velocity(0), 3)
        twins.check()
