import numpy as np
import pytest

from neural_ctrl_ros.bridges.ardusub.mixer import FRAMES, mix
from neural_ctrl_ros.bridges.ardusub.outputs import Thrusters
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

VEHICLES = pytest.mark.parametrize("name", ["bluerov2", "bluerov2_heavy"])


def arrives(thrusters, wrench, curve):
    pulses = np.floor(thrusters.pulses(thrusters.channels(wrench, curve)) + 1e-6)
    return thrusters.wrench(thrusters.forces_of_pwm(pulses, curve))


@VEHICLES
@pytest.mark.parametrize("voltage", [12.0, 15.3, 18.0])
@pytest.mark.parametrize("directions", [(), (1, -1, -1, 1, -1, 1, 1, -1)])
def test_a_wrench_survives_the_mixer(name, voltage, directions):
    vehicle = load_vehicle(name)
    thrusters, driven = Thrusters(vehicle, directions, {3}), vehicle.allocation().driven
    curve = thrusters.curve(voltage)
    wrenches = np.random.default_rng(0).uniform(-1, 1, (50, 6)) * (20, 20, 20, 1, 1, 3) * driven
    errors = [(arrives(thrusters, wrench, curve) - wrench) * driven for wrench in wrenches]
    assert np.abs(errors).max(axis=0) == pytest.approx(0, abs=0.45)


@VEHICLES
def test_zero_is_neutral_and_each_axis_has_ardusubs_sign(name):
    thrusters = Thrusters(load_vehicle(name))
    curve = thrusters.curve()
    assert thrusters.channels([0] * 6, curve) == [1500] * 6
    for part, channel, sign in ((0, 4, 1), (1, 5, -1), (2, 2, 1), (3, 1, 1), (5, 3, -1)):
        assert sign * (thrusters.channels(np.eye(6)[part] * 4, curve)[channel] - 1500) > 30


@VEHICLES
def test_too_large_a_wrench_keeps_its_direction(name):
    vehicle = load_vehicle(name)
    thrusters, driven = Thrusters(vehicle), vehicle.allocation().driven > 0
    for wrench in np.random.default_rng(1).normal(size=(30, 6)) * (150, 150, 150, 5, 5, 20):
        asked, given = wrench[driven], arrives(thrusters, wrench, thrusters.curve(13.0))[driven]
        assert asked @ given / np.linalg.norm(asked) / np.linalg.norm(given) > 0.999


def test_the_published_thrust_and_coupling():
    thrusters = Thrusters(load_vehicle("bluerov2"))
    forces = thrusters.forces_of_pwm([1700, 1300, 1520, 0, 1900, 1100], thrusters.curve(16.0))
    assert forces == pytest.approx([17.9, -14.1, 0, 0, 51.4, -39.9], abs=2)
    assert thrusters.curve(0.3) == thrusters.curve(float("nan")) == thrusters.curve(16.0)
    ahead_and_up = [1500, 1500, 1800, 1500, 1800, 1500]
    assert mix(FRAMES[6], ahead_and_up, 1.0)[:4] == pytest.approx([-0.75, -0.75, 0.25, 0.25])


def test_a_vehicle_that_the_mixer_does_not_fit_is_refused():
    rov = load_vehicle("bluerov2")
    with pytest.raises(InputError, match="ArduSub's order"):
        Thrusters(rov.model_copy(update={"thrusters": rov.thrusters[::-1]}))
    with pytest.raises(InputError, match="not for ArduSub"):
        Thrusters(load_vehicle("x500"))
