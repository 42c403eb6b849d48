"""Each fault of the outcome, with its response, its cause and its clearing."""

import numpy as np
import pytest
from marine_rig import VEHICLES, Rig, largest_excursion, largest_tilt, silence
from transforms3d.euler import euler2quat

from neural_ctrl_ros.safety.faults import DESCRIPTIONS, Fault, Mode
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.support.errors import InputError

HOME = (0, 0, -5, 0)


def test_every_fault_has_a_cause_and_a_response():
    assert set(DESCRIPTIONS) == set(Fault) - {Fault.NONE}


@pytest.mark.parametrize("vehicle", VEHICLES)
@pytest.mark.parametrize("controller", ["pid", "pid_dob", "dncs"])
def test_a_long_snag_ends_in_a_hold_with_nothing_wound_up(vehicle, controller):
    rig = Rig(controller, vehicle=vehicle)
    rig.loop.go_to((10, 0, -5, 0))
    rig.run(3)
    caught = rig.truth.copy()
    _, wrenches = rig.run(20, each=rig.snag())
    assert rig.faults() == [("hold", "blocked")]
    assert "holds" in rig.loop.cause and np.abs(wrenches[-100:].mean(axis=0)).max() < 10
    states, _ = rig.run(10)
    assert largest_excursion(states, caught) < 0.2
    assert "holds" in rig.loop.clear() and rig.loop.mode == Mode.NORMAL
    rig.run(10)
    assert rig.distance_to(caught) < 0.05 and rig.loop.clear() == rig.loop.cause == ""


@pytest.mark.parametrize("vehicle", VEHICLES)
@pytest.mark.parametrize("controller", ["pid", "pid_dob", "dncs"])
@pytest.mark.parametrize("seconds", [2, 5])
def test_release_from_a_short_snag_does_not_throw_the_vehicle(vehicle, controller, seconds):
    rig = Rig(controller, vehicle=vehicle)
    rig.loop.go_to((1.5, 0, -5, 0))
    rig.run(3)
    rig.run(seconds, each=rig.snag())
    states, _ = rig.run(15)
    assert states[:, 0].max() < 1.6 and largest_tilt(states) < 1.0
    assert rig.loop.mode < Mode.STOP and np.linalg.norm(rig.truth[7:10]) < 0.05


def test_a_current_that_is_too_strong_climbs_the_whole_ladder():
    rig = Rig(vehicle="bluerov2_heavy", parameters={"supervisor.max_error": 50})
    rig.simulator.draw.plant.flow.steady[:] = (0, 1.2, 0)
    rig.loop.set_parameters({"supervisor.max_tilt": 3.15, "supervisor.max_heading_error": 2.4})
    _, wrenches = rig.run(50)
    assert rig.faults() == [(kind, "saturation") for kind in ("fallback", "hold", "stop")]
    assert "saturated" in rig.loop.cause and not wrenches[-1].any()


@pytest.mark.parametrize("vehicle", VEHICLES)
@pytest.mark.parametrize(
    "gains", [{"position.kp": 60}, {"position.kd": 30}, {"heading.kp": 150}, {"heading.kd": 60}]
)
def test_an_oscillating_law_is_replaced_and_the_vehicle_calms(vehicle, gains):
    rig = Rig("pid", gains, vehicle=vehicle)
    rig.loop.go_to((0.5, 0, -5, 0.5))
    rig.run(15)
    assert [kind for kind, _ in rig.faults()] == ["fallback"]
    assert rig.faults()[0][1] in ("oscillation", "saturation")
    _, wrenches = rig.run(10)
    assert rig.distance_to((0.5, 0, -5)) < 0.04 and wrenches[-200:].std(axis=0).max() < 2


def test_oscillation_from_a_long_delay_ends_in_a_stop():
    rig = Rig(world={"plant.delay": 0.6})
    rig.run(60)
    assert rig.loop.mode == Mode.STOP and not rig.loop.command.any()


def test_tilt_stops_until_it_is_cleared():
    rig = Rig()
    rig.loop.go_to((5, 0, -5, 0))
    rig.run(2)
    rig.truth[3:7] = euler2quat(1.5, 0, 0)
    _, wrenches = rig.run(5)
    rig.run(1, silence)
    _, later = rig.run(1)
    assert rig.faults()[0] == ("stop", "tilt") and "max_tilt" in rig.loop.cause
    assert not wrenches[1:].any() and not later.any()
    with pytest.raises(InputError, match="in stop"):
        rig.loop.go_to(HOME)
    found = rig.truth.copy()
    assert "tilt" in rig.loop.clear()
    rig.run(10)
    assert rig.loop.mode == Mode.NORMAL and rig.distance_to(found) < 0.05


def test_too_much_speed_holds():
    rig = Rig(parameters={"supervisor.max_speed": 0.2})
    rig.loop.go_to((5, 0, -5, 0))
    rig.run(10)
    assert rig.faults() == [("hold", "speed")] and "0.2" in rig.loop.cause and rig.truth[0] < 0.3


@pytest.mark.parametrize(
    ("fence", "goal", "fault"),
    [
        ({"fence.x_max": 1}, (3, 0, -5, 0), "fence"),
        ({"fence.max_depth": 6}, (0, 0, -8, 0), "depth"),
    ],
)
def test_the_fence_holds_and_after_clearing_lets_the_vehicle_back_in(fence, goal, fault):
    rig = Rig(world={"water.current": 0.3}, vehicle="bluerov2_heavy")
    rig.run(10)
    rig.loop.go_to(goal)
    rig.loop.set_parameters(fence)
    states, _ = rig.run(15)
    assert rig.faults() == [("hold", fault)] and largest_excursion(states, HOME) < 1.25
    with pytest.raises(InputError, match="in hold"):
        rig.loop.nudge((0.1, 0, 0, 0))
    assert "fence" in rig.loop.clear()
    rig.run(5)
    assert abs(rig.distance_to(HOME) - 1) < 0.05
    rig.loop.go_to(HOME)
    rig.run(12)
    assert len(rig.faults()) == 1 and rig.distance_to(HOME) < 0.04


def test_clearing_a_fall_back_keeps_the_path():
    rig = Rig(world={"water.current": 0.3}, vehicle="bluerov2_heavy")
    rig.follow("circle")
    rig.run(8)
    rig.loop.set_parameters({"supervisor.max_error": 0.01, "supervisor.error_time": 0})
    while rig.loop.mode == Mode.NORMAL:
        rig.run(0.02, each=rig.snag())
    rig.loop.set_parameters({"supervisor.max_error": 0.5})
    rig.run(8)
    assert rig.loop.mode == Mode.FALLBACK and rig.loop.clear()
    errors = []
    rig.run(2, each=lambda: errors.append(rig.distance_to(rig.loop.target)))
    assert rig.loop.mode == Mode.NORMAL and max(errors) < errors[0] + 0.05 and rig.truth[7] > 0.1


def test_a_law_that_drives_away_from_the_reference_is_replaced_before_the_error_is_large(tmp_path):
    law = tmp_path / "runaway.py"
    law.write_text(
        "from neural_ctrl_ros.controllers.interface import Controller, Gains\n"
        "class Law:\n"
        "    def __init__(self, gains, vehicle): ...\n"
        "    def reset(self, now): ...\n"
        "    def step(self, now, demand): demand[:] = (0, 0, 2, 0)\n"
        "CONTROLLER = Controller('runaway', '', ('marine',), Gains, Law)\n"
    )
    rig = Rig(str(law), {"supervisor.max_law_time": 60})
    states, _ = rig.run(10)
    assert rig.faults() == [("fallback", "runaway")] and largest_excursion(states, HOME) < 0.5
    assert rig.distance_to(HOME) < 0.03


def gone_limp(controller, parameters={}):
    rig = Rig(controller, parameters, {"water.current": 0.15})
    rig.run(15)
    rig.loop.set_parameters({"position.kp": 0.1, "position.kd": 0.5})
    rig.loop.go_to((2, 0, -5, 0))
    rig.truth[1] += 0.28
    rig.run(1.5)
    return rig


def test_a_learning_law_that_tracked_well_is_dismissed_at_half_of_the_error_limit():
    rig = gone_limp("self_tuned_pd")
    assert rig.interventions() == [("fallback", "degraded")]
    rig.run(15)
    assert rig.distance_to((2, 0, -5)) < 0.05


def test_a_fixed_law_and_a_patient_supervisor_wait_for_the_error_limit():
    assert not gone_limp("pid").interventions()
    assert not gone_limp("self_tuned_pd", {"supervisor.error_time": 10}).interventions()


def test_a_law_is_not_blamed_for_sagging_at_full_thrust():
    run = simulate("quad_payload", "x500", "learned_predictive", 1028)
    assert run.metrics["max_position_m"] > 0.75 and run.metrics["fallbacks"] == 0
