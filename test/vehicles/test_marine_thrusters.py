import numpy as np
import pytest
import yaml
from marine_rig import VEHICLES
from numpy.testing import assert_allclose, assert_array_equal

from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.allocation import allocate, combine
from neural_ctrl_ros.vehicles.catalogue import load_vehicle
from neural_ctrl_ros.vehicles.thrusters import curve_at, throttle_for, thrust_of

# Blue Robotics, "T200 Public Performance Data 10-20V, September 2019": newtons at these pulses.
PULSES = (1100, 1200, 1300, 1400, 1600, 1700, 1800, 1900)
PUBLISHED = {
    10: (-22.6, -15.1, -7.8, -2.3, 2.8, 9.5, 18.8, 28.7),
    12: (-28.5, -19.1, -10.0, -3.1, 3.9, 12.5, 24.2, 36.4),
    14: (-34.5, -23.0, -12.1, -3.9, 4.9, 15.2, 29.4, 44.4),
    16: (-39.9, -26.6, -14.1, -4.7, 5.9, 17.9, 33.5, 51.4),
    18: (-45.0, -29.0, -15.3, -5.2, 6.1, 18.8, 36.5, 59.0),
    20: (-49.4, -30.6, -15.5, -5.2, 6.3, 18.8, 38.9, 65.9),
}
# ArduSub's mixer, one row a motor: forward, right, up, roll right, pitch up, yaw right.
HORIZONTAL = [(-1, 1, 0, 0, 0, 1), (-1, -1, 0, 0, 0, -1), (1, 1, 0, 0, 0, -1), (1, -1, 0, 0, 0, 1)]
MIXERS = {
    "bluerov2": [*HORIZONTAL, *((0, 0, -1, roll, 0, 0) for roll in (1, -1))],
    "bluerov2_heavy": [
        *HORIZONTAL,
        *((0, 0, -1, roll, pitch, 0) for pitch in (-1, 1) for roll in (1, -1)),
    ],
}


def forces_for(allocation, wrench):
    forces, achieved = np.zeros(allocation.count), np.zeros(6)
    allocate(allocation, np.array(wrench, float), forces)
    combine(allocation, forces, achieved)
    return forces, achieved


@pytest.mark.parametrize("name", VEHICLES)
@pytest.mark.parametrize("voltage", PUBLISHED)
def test_the_t200_curve_passes_the_published_points(name, voltage):
    curve = curve_at(load_vehicle(name).curve_table(), voltage)
    error = [thrust_of(curve, (pulse - 1500) / 400) for pulse in PULSES] - np.array(
        PUBLISHED[voltage]
    )
    assert np.abs(error).max() < 2 and np.sqrt(np.mean(error**2)) < 1
    assert thrust_of(curve, 0.06) == thrust_of(curve, -0.06) == 0


def test_the_curve_is_interpolated_in_voltage_and_can_be_inverted():
    table = load_vehicle("bluerov2").curve_table()
    assert_allclose(thrust_of(curve_at(table, 15), 1), (44.4 + 51.4) / 2, atol=2)
    assert curve_at(table, 5) == curve_at(table, 10) and curve_at(table, 30) == curve_at(table, 20)
    curve = curve_at(table, 15)
    for thrust in (-35, -0.1, 0, 0.1, 45):
        assert_allclose(thrust_of(curve, throttle_for(curve, thrust)), thrust)
    assert throttle_for(curve, 500) == 1


@pytest.mark.parametrize("name", VEHICLES)
def test_allocation_has_the_signs_of_ardusubs_mixer(name):
    allocation, mixer = load_vehicle(name).allocation(), np.array(MIXERS[name])
    for axis, sign in enumerate((1, -1, 1, 1, -1, -1)):  # left for right, and nose down for up
        forces, _ = forces_for(allocation, sign * np.eye(6)[axis])
        used = mixer[:, axis] != 0
        assert_array_equal(np.sign(forces[used]), mixer[used, axis])


@pytest.mark.parametrize("name", VEHICLES)
def test_saturation_keeps_the_direction_and_uses_the_whole_limit(name):
    allocation = load_vehicle(name).allocation()
    driven = allocation.driven > 0
    for wrench in np.random.default_rng(0).normal(size=(50, 6)) * (1, 1, 1, 0.1, 0.1, 0.1):
        assert_allclose(forces_for(allocation, wrench)[1][driven], wrench[driven], atol=1e-9)
        forces, achieved = forces_for(allocation, 1e4 * wrench)
        assert_allclose(achieved[driven], wrench[driven] * achieved[0] / wrench[0], atol=1e-9)
        assert achieved[0] / wrench[0] > 0
        usage = max(forces.max() / allocation.highest, forces.min() / allocation.lowest)
        assert_allclose(usage, 1)


def test_a_pitch_demand_on_six_thrusters_costs_no_other_axis():
    forces, _ = forces_for(load_vehicle("bluerov2").allocation(), (0, 0, 0, 0, 100, 0))
    assert not forces.any()


def written(tmp_path, **changes):
    content = load_vehicle("bluerov2").model_dump(mode="json") | changes
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(content))
    return tmp_path / "mine.yaml"


def test_a_frame_that_cannot_sway_is_told_which_axes_it_has(tmp_path):
    thrusters = [{"position": [0, y, 0], "direction": [1, 0, 0]} for y in (-0.1, 0.1)]
    thrusters.append({"position": [0, 0, 0], "direction": [0, 0, 1]})
    with pytest.raises(InputError, match="cannot drive x or y: set axes to 'z,yaw'"):
        ControlLoop(written(tmp_path, thrusters=thrusters))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"mass": -1}, "mass is -1"),
        ({"mas": 1}, "did you mean 'mass'"),
        ({"added_mass": [1, 2]}, "added_mass"),
        ({"kind": "tank"}, "needs 'kind'"),
        ({"thrusters": [{"position": [0, 0, 0], "direction": [0, 0, 0]}]}, "not be zero"),
    ],
)
def test_a_wrong_vehicle_file_is_explained(tmp_path, changes, message):
    with pytest.raises(InputError, match=f"mine.yaml.*{message}"):
        load_vehicle(written(tmp_path, **changes))


def test_a_vehicle_files_parameters_outrank_the_shipped_gains(tmp_path):
    vehicle = written(tmp_path, parameters={"baseline.position.kp": 1.25})
    assert ControlLoop(vehicle).settings.baseline.position.kp == 1.25
