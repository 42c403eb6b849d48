import numpy as np
import pytest
from aerial_rig import Flying

from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.safety.faults import Mode
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.motion import state_at

LIGHT, HEAVY = {"mass": 0.85, "thrust_gain": 1.15}, {"mass": 1.15, "thrust_gain": 0.9}
PLANTS = pytest.mark.parametrize("plant", [LIGHT, HEAVY], ids=["light", "heavy"])
ON_THE_GROUND = (0, 0, 0, 0)


@PLANTS
@pytest.mark.parametrize(
    "controller", ["pid", "wavelet_backstepping", "neural_sliding_mode", "learned_predictive"]
)
def test_it_waits_takes_off_and_lands_twice(controller, plant):
    flight = Flying(controller, start=ON_THE_GROUND, plant=plant)
    flight.loop.go_to((1, 0, 0.23, 0))  # sideways is no climb
    assert not flight.run(5)[2].any()
    for _ in range(2):
        flight.loop.go_to((0, 0, 1, 0))
        height, _, _ = flight.run(12)
        assert height.max() < 1.15
        assert height[-1] == pytest.approx(1, abs=0.05)
        flight.loop.go_to((0, 0, -0.3, 0))
        assert not flight.run(12)[2][-50:].any()
    assert flight.kinds() == ["took_off", "landed"] * 2
    assert flight.plant.ground.hardest_landing < 0.9


@pytest.mark.parametrize(("controller", "drop"), [("pid", 0.8), ("learned_predictive", 1.0)])
def test_a_vehicle_wrongly_taken_to_be_on_the_ground_is_caught(controller, drop):
    flight = Flying(controller, parameters={"flight.ground": 3.0}, start=(0, 0, 3.1, 0))
    height, _, _ = flight.run(8)
    assert height.min() > 3.1 - drop
    assert height[-1] == pytest.approx(3.1, abs=0.1)


def test_dropping_half_the_mass_is_not_a_landing():
    flight = Flying(vehicle="qball2", payload={"time": 5, "share": -0.45})
    assert flight.run(20)[2].min() > 0
    assert "landed" not in flight.kinds()


@PLANTS
@pytest.mark.parametrize("command", ["attitude", "wrench"])
def test_a_fault_holds_and_then_lands(command, plant):
    flight = Flying(parameters={"flight.hold_time": 5}, command=command, plant=plant)
    flight.run(6)
    flight.loop.set_parameters({"fence.x_min": 0.5})
    height, _, thrust = flight.run(4.9)
    assert flight.loop.mode == Mode.HOLD
    assert abs(height - 1.5).max() < 0.1
    height, _, thrust = flight.run(12)
    assert flight.kinds() == ["hold", "stop", "landed"]
    assert thrust[height > 0.24].min() > 0
    assert thrust[-1] == 0
    assert flight.plant.ground.hardest_landing < 0.7
    flight.loop.set_parameters({"fence.x_min": -5})
    flight.loop.clear()
    assert not flight.run(3)[2].any()


@PLANTS
def test_without_position_it_sinks_level_and_holds_when_that_returns(plant):
    flight = Flying(start=(0, 0, 20, 0), plant=plant)
    flight.run(8)
    height, tilt, _ = flight.run(3, heard=False)
    assert 0.5 < 20 - height[-1] < 2.5  # free fall would be 44 m
    assert tilt[-50:].max() < 0.02
    after, _, _ = flight.run(8)
    assert after[-1] == pytest.approx(height[-1], abs=0.1)
    assert after.min() > height[-1] - 1


@PLANTS
def test_deactivation_leaves_a_level_descent_in_the_air_and_no_thrust_on_the_ground(plant):
    flight = Flying(plant=plant)
    flight.run(8)
    flight.loop.reset()
    weight = flight.plant.body.frame.mass * 9.81
    assert 0.92 < flight.loop.command[2] * plant["thrust_gain"] / weight < 0.99
    assert not flight.loop.command[7:9].any()
    parked = Flying(plant=plant, start=ON_THE_GROUND)
    parked.loop.reset()
    assert parked.loop.command[2] == 0


@pytest.mark.parametrize("command", ["attitude", "wrench"])
def test_an_upset_recovers_to_level_and_holds_and_a_second_one_lands(command):
    flight = Flying(start=(0, 0, 20, 0), command=command)
    for expected in (["hold"], ["hold", "stop"]):
        flight.run(3)
        flight.truth[3:7] = np.cos(0.7), np.sin(0.7), 0, 0
        height, tilt, thrust = flight.run(5)
        assert flight.kinds() == expected
        assert thrust.min() > 0
        assert tilt[-1] < 0.1
        assert height[0] - height.min() < (
            2 if expected == ["hold"] else 4.5
        )  # it lands at 0.5 m/s


def test_the_height_cannot_be_left_uncontrolled():
    with pytest.raises(InputError, match="add z to axes"):
        ControlLoop("x500", "pid", {"axes": "x,y,yaw"})


def test_engaging_after_a_pilots_slow_climb_gives_hover_thrust():
    loop = ControlLoop("qball2", "pid")
    loop.engage(False)
    for step in range(1, 500):
        state = state_at(0, 0, loop.vehicle.ground_clearance + 0.001 * step)
        loop.engage(step > 490)
        loop.step(step * 0.02, state)
    assert loop.command[2] == pytest.approx(loop.vehicle.mass * 9.81, rel=0.1)


def test_a_height_that_drifted_on_the_ground_is_not_flight_after_a_gap():
    loop, thrusts = ControlLoop("x500", "pid"), []
    for step in [*range(1, 500), *range(550, 650)]:
        loop.step(step / 50, state_at(0, 0, 0.23 + step / 1000))
        thrusts.append(loop.command[2])
    assert [event.kind for event in loop.events].count("started") == 2 and not any(thrusts)


def test_a_vehicle_that_a_pilot_has_flown_up_is_not_on_the_ground():
    loop, state = ControlLoop("x500", "pid"), state_at(0, 0, 0.23)
    for step in range(1, 300):
        state[9] = 0.4 * (100 < step < 200)
        state[2] += state[9] / 50 + 1e-6
        loop.step(step / 50, state)
    loop.engage(False)
    loop.engage(True)
    loop.step(6.0, state)
    assert loop.command[2] > 0.9 * loop.vehicle.mass * 9.81
