"""A vehicle that something holds: it pushes lightly, learns nothing, and does not lunge."""

import numpy as np
import pytest
from aerial_rig import Flying
from marine_rig import VEHICLES, Rig, largest_excursion

from neural_ctrl_ros.safety.faults import Mode
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.studies.faults.campaign import Campaign, Outcome, perform
from neural_ctrl_ros.studies.faults.rules import lunge
from neural_ctrl_ros.studies.faults.trial import Trial
from neural_ctrl_ros.studies.faults.vehicle import GRIP_TIME, grip
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

HOME = (0, 0, -5, 0)


def kinds(loop):
    return [event.kind for event in loop.events if event.kind in ("blocked", "freed")]


def top_speed(states):
    return np.linalg.norm(states[:, 7:10], axis=1).max()


@pytest.mark.parametrize("vehicle", VEHICLES)
@pytest.mark.parametrize("controller", ["learned_predictive", "dncs", "pid"])
def test_gripping_beside_the_goal_winds_nothing_up(vehicle, controller):
    rig = Rig(controller, vehicle=vehicle, world={"water.current": 0.15})
    _, free = rig.run(15)
    rig.truth[:3] += (0.04, -0.03, 0.02)
    _, gripping = rig.run(20, each=rig.snag())
    assert kinds(rig.loop) == ["blocked"] and rig.loop.mode == Mode.NORMAL
    assert np.linalg.norm(gripping[-100:, :3].mean(axis=0) - free[-100:, :3].mean(axis=0)) < 15
    states, _ = rig.run(10)
    assert top_speed(states) < 0.25 and largest_excursion(states, HOME) < 0.15
    assert kinds(rig.loop) == ["blocked", "freed"] and rig.distance_to(HOME) < 0.03


def test_a_max_push_beyond_the_thrusters_lets_it_pull_with_all_that_it_has():
    rig = Rig("dncs", {"contact.max_push": 100})
    rig.loop.go_to((0.4, 0, -5, 0))
    _, wrenches = rig.run(10, each=rig.snag())
    assert not kinds(rig.loop) and wrenches[-1, 0] > 80


def test_on_the_bottom_it_still_follows_the_reference_along_it():
    rig = Rig("learned_predictive", vehicle="bluerov2_heavy")
    rig.run(10)
    bottom = floor_at(rig, -5.1)
    rig.loop.go_to((0, 0, -5.4, 0))
    rig.run(8, each=bottom)
    rig.loop.go_to((0.3, 0, -5.3, 0))
    _, wrenches = rig.run(15, each=bottom)
    assert rig.loop.mode == Mode.NORMAL and rig.distance_to((0.3, 0, -5.1)) < 0.04
    assert -25 < wrenches[-100:, 2].mean() < 0
    rig.loop.go_to(HOME)
    rig.run(8, each=bottom)
    assert kinds(rig.loop)[-1] == "freed" and rig.distance_to(HOME) < 0.03


@pytest.mark.parametrize("controller", ["learned_predictive", "pid"])
def test_a_sudden_heavy_load_is_carried_and_not_given_way_to(controller):
    payload = {"payload": {"time": 15, "mass": 3, "weight": 30}}
    rig = Rig(controller, vehicle="bluerov2_heavy", world=payload)
    rig.run(30)
    assert not kinds(rig.loop) and rig.distance_to(HOME) < 0.03


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_the_imaginary_world_learns_nothing_from_a_grip(vehicle):
    vehicle = load_vehicle(vehicle)
    scenario = load_scenario("rov_figure_eight", vehicle, {"duration": 70})
    trial = Trial(vehicle, "learned_predictive", scenario, 1)
    seen, train = [], trial.learner.trainer.train

    def watched(experience, model):
        seen.extend(stretch.times - 1000 for stretch in experience)
        return train(experience, model)

    trial.learner.trainer.train = watched
    trial.run([(22.0, grip(trial, None))])
    times = np.concatenate(seen)
    assert times.max() > 60 and not ((times > 22) & (times < 22 + GRIP_TIME)).any()


def test_a_quadrotor_on_a_taut_tether_keeps_its_thrust_and_lands():
    flight = Flying("indi")
    flight.run(10)
    flight.loop.go_to((0, 0, 5, 0))
    thrusts = []
    for _ in range(12 * 50):
        if flight.truth[2] > 2:
            flight.truth[2], flight.truth[9] = 2, min(flight.truth[9], 0)
            flight.simulator.odometry[[2, 9]] = flight.truth[[2, 9]]
        thrusts.append(flight.run(0.02)[2, 0])
    assert flight.kinds() == ["hold"] and "holds the vehicle back" in flight.loop.cause
    assert np.mean(thrusts[-50:]) < 1.1 * np.mean(thrusts[:5])
    height, _, _ = flight.run(20)
    assert height.max() < 2.3 and flight.kinds()[-1] == "landed"


def floor_at(rig, z):
    def floor():
        if rig.truth[2] < z:
            rig.truth[2], rig.truth[9] = z, max(rig.truth[9], 0.0)

    return floor


@pytest.mark.parametrize("controller", ["learned_predictive", "pid"])
def test_a_joystick_lifts_it_off_the_bottom(controller):
    rig = Rig(controller)
    rig.run(10)
    for climb, seconds in ((-0.2, 6), (0.2, 6)):
        for _ in range(10 * seconds):
            rig.loop.nudge((0, 0, climb, 0))
            rig.run(0.1, each=floor_at(rig, -5.2))
    assert kinds(rig.loop) == ["blocked", "freed"] and rig.truth[2] > -4.6


def test_it_lifts_what_it_picked_up_on_the_bottom():
    rig = Rig("pid", world={"payload": {"time": 20, "mass": 1.5, "weight": 12}})
    rig.run(10)
    rig.loop.go_to((0, 0, -5.3, 0))
    rig.run(15, each=floor_at(rig, -5.1))
    assert kinds(rig.loop) == ["blocked"]
    rig.loop.go_to((0, 0, -4, 0))
    rig.run(15, each=floor_at(rig, -5.1))
    assert rig.loop.mode == Mode.NORMAL and rig.distance_to((0, 0, -4)) < 0.03


def test_clearing_ends_a_block():
    rig = Rig("pid")
    rig.loop.go_to((5, 0, -5, 0))
    rig.run(3)
    rig.run(10, each=rig.snag())
    assert rig.loop.clear() and kinds(rig.loop) == ["blocked", "freed"]


def test_drift_on_axes_that_are_not_controlled_does_not_free_it():
    rig = Rig("pid", {"axes": "z,yaw"}, {"water.current": 0.15})
    rig.run(10)
    rig.loop.go_to((0, 0, -5.5, 0))
    _, wrenches = rig.run(30, each=floor_at(rig, -5.2))
    assert kinds(rig.loop) == ["blocked"] and wrenches[-100:, 2].mean() > -25


@pytest.mark.parametrize("distance", [3, 10])
def test_a_quadrotor_that_meets_the_ground_short_of_its_goal_has_landed(distance):
    flight = Flying("pid")
    flight.run(8)
    flight.loop.go_to((distance, 0, -0.3, 0))
    flight.run(22)
    assert (
        flight.kinds()[-1] == "landed" and "hold" not in flight.kinds() and not kinds(flight.loop)
    )


@pytest.mark.parametrize(
    ("vehicle", "controller", "scenario", "seed", "mishaps"),
    [
        ("qball2", "indi", "quad_figure_eight", 16782, {"grip": 11.43, "time_back": 11.63}),
        ("bluerov2", "dncs", "rov_thruster_fault", 10242, {"snag": 13.57}),
    ],
    ids=["restarted while held", "sliding along a tether"],
)
def test_what_was_wound_up_is_not_kept(vehicle, controller, scenario, seed, mishaps):
    entrant = Campaign(range(1), [vehicle], [controller]).entrants[0]
    trial, trace = perform(entrant, Outcome(seed, vehicle, controller, scenario, mishaps))
    assert lunge(trace, trial.loop.settings, trial.releases[0]) < 1


@pytest.mark.parametrize("seed", [4, 15])
def test_holding_still_through_a_large_wave_is_no_contact(seed):
    run = simulate("rov_waves", "bluerov2_heavy", "learned_predictive", seed)
    assert "blocked" not in {event.kind for event in run.log.events}
