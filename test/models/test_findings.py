import math

import pytest

from neural_ctrl_ros.models.findings import time_finding
from neural_ctrl_ros.models.forward import nominal_model
from neural_ctrl_ros.vehicles.catalogue import load_vehicle


def independent(deviations):
    return lambda weights: math.hypot(*(w * deviations.get(n, 0) for n, w in weights.items()))


def findings(vehicle, values, deviations):
    model = nominal_model(load_vehicle(vehicle))
    return model.physics.findings(model.values | values, independent(deviations))


CASES = [
    (
        "bluerov2",
        "thruster_3_gain",
        0.42,
        0.05,
        "thruster 3 gives 42 % of what the others do (±10 %)",
    ),
    ("bluerov2", "current_north", -0.2, 0.02, "current 0.20 m/s from the north (±0.04 m/s)"),
    ("bluerov2", "net_buoyancy", -9.0, 1.0, "net buoyancy -9.0 N (±2.0 N)"),
    ("x500", "wind_east", 6.0, 0.5, "wind 6.0 m/s from the west (±1.0 m/s)"),
    ("x500", "thrust_gain", 0.8, 0.01, "thrust over mass is 80 % of the file's (±2 %)"),
]


@pytest.mark.parametrize(("vehicle", "name", "value", "deviation", "sentence"), CASES)
def test_a_finding_is_made_only_when_it_is_sure(vehicle, name, value, deviation, sentence):
    assert sentence in findings(vehicle, {name: value}, {name: deviation})
    assert sentence[:8] not in str(findings(vehicle, {name: value}, {name: 10 * deviation}))


@pytest.mark.parametrize("vehicle", ["bluerov2", "bluerov2_heavy", "x500", "qball2"])
def test_the_vehicle_file_alone_gives_no_finding(vehicle):
    assert findings(vehicle, {}, nominal_model(load_vehicle(vehicle)).deviations) == []


def test_ordinary_differences_between_thrusters_are_no_finding():
    assert findings("bluerov2", {"thruster_1_gain": 0.75}, {}) == []


def test_weak_thrusters_and_high_drag_read_alike():
    nominal = nominal_model(load_vehicle("bluerov2")).values
    draggy = {name: 2 * nominal[name] for name in ("linear_drag_heave", "quadratic_drag_heave")}
    weak = {"thruster_5_gain": 0.5, "thruster_6_gain": 0.5}
    for values in (draggy, weak):
        assert findings("bluerov2", values, {}) == [
            "heave at 0.3 m/s takes 2.0 times the file's thrust (±0.1)"
        ]


def test_a_time_is_given_with_its_precision_or_not_at_all():
    values = {"delay": 0.11}
    assert time_finding("delay", values, independent({"delay": 0.01})) == ["delay 110 ms (±20 ms)"]
    assert time_finding("delay", values, independent({"delay": 0.04})) == []
