import numpy as np
import pytest
from aerial_rig import CALM, EXACT, NO_NOISE, Flying

from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.signals.metrics import tracking_error
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import shipped
from neural_ctrl_ros.support.settings import changed
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

NEURAL = ["wavelet_backstepping", "rhonn_backstepping", "neural_sliding_mode"]
LAWS = [*NEURAL, "indi", "sliding_mode", "pid", "pid_dob"]
SHORT = {"duration": 30, "path.laps": 5}


def run(law, scenario="quad_wind", changes=SHORT, parameters={}, vehicle="x500", seed=0):
    return simulate(load_scenario(scenario, None, changes), vehicle, law, seed, parameters)


def error(*arguments, **keywords):
    result = run(*arguments, **keywords)
    assert result.metrics["fallbacks"] == 0
    return result.metrics["rms_position_m"]


def largest_weight(result):
    return max(v for _, row in result.log.learned for k, v in row.items() if "weight" in k)


@pytest.mark.parametrize("law", NEURAL)
def test_learning_cuts_the_error_in_wind(law):
    learned, frozen = (error(law, changes={}, parameters={"learning": on}) for on in (True, False))
    assert learned < min(0.1, 0.9 * frozen)


@pytest.mark.parametrize("law", NEURAL)
def test_without_learning_the_network_adds_nothing(law):
    still, frozen = ({"network.rate": 0}, {"learning": False, "network.linear": True})
    assert error(law, parameters=still) == pytest.approx(error(law, parameters=frozen), rel=1e-9)


@pytest.mark.parametrize("law", NEURAL)
def test_no_network_helps_in_a_hover(law):
    learned, frozen = (error(law, "quad_hover", {}, {"learning": on}) for on in (True, False))
    assert learned == pytest.approx(frozen, rel=0.1)


@pytest.mark.parametrize("law", LAWS)
def test_the_preview_makes_up_for_the_lag(law):
    exact = SHORT | EXACT | CALM
    assert error(law, changes=exact) < min(
        0.04, error(law, changes=exact, parameters={"preview": 0}) / 2
    )


@pytest.mark.parametrize("law", LAWS)
def test_moving_and_turning_the_run_changes_nothing(law):
    quiet = SHORT | NO_NOISE | {"air.wind": 3, "air.gusts": 0}
    here, there = (
        np.linalg.norm(
            tracking_error(run(law, changes=quiet | {"start": start}).log).values[:, :3], axis=1
        )
        for start in ((0, 0, 1.5, 0), (1000, -300, 1.5, 2.6))
    )
    assert abs(here - there).max() < 1e-6


@pytest.mark.parametrize("law", LAWS)
def test_gaps_shadow_and_a_wrench_are_all_flown(law):
    gaps = SHORT | {"sensors.dropout_length": 0.2}
    assert error(law, changes=gaps) < 0.2
    assert error(law, parameters={"authority": "shadow"}) == pytest.approx(error("pid"), rel=1e-6)
    assert error(law, vehicle=changed(load_vehicle("x500"), {"command": "wrench"}, "test")) < 0.2


@pytest.mark.parametrize("law", LAWS)
def test_nothing_winds_up_in_shadow_or_saturation(law):
    patient = {"authority": "shadow", "supervisor.saturation_time": 60, "supervisor.error_time": 60}
    flight = Flying(law, patient, start=(0, 0, 50, 0), **EXACT)
    flight.run(10)
    flight.loop.set_parameters({"authority": "full"})
    assert abs(flight.run(4)[0] - 50).max() < 0.05
    flight.plant.body.frame.mass *= 1.65  # more than it can lift
    flight.run(5)
    assert flight.loop.memory.command.saturated
    flight.plant.body.frame.mass /= 1.65
    height, _, _ = flight.run(20)
    assert height.max() < 51.5
    assert height[-1] == pytest.approx(50, abs=0.1)
    assert all(abs(value) <= 3 for value in flight.loop.learned().values())
    assert not flight.kinds()


@pytest.mark.parametrize("law", NEURAL)
def test_an_aerial_law_is_refused_under_water_and_in_its_paper_form(law):
    with pytest.raises(InputError, match=r"cannot drive bluerov2.*dncs.*indi.*sliding_mode"):
        ControlLoop("bluerov2", law)
    with pytest.raises(InputError, match="use form=field"):
        ControlLoop("x500", law, {"form": "paper"})


def test_a_marine_law_is_refused_in_the_air():
    with pytest.raises(InputError, match=r"cannot drive x500.*neural_sliding_mode.*wavelet"):
        ControlLoop("x500", "dncs")


@pytest.mark.slow
@pytest.mark.parametrize("law", NEURAL)
def test_weights_stay_small_through_an_hour_of_hover(law):
    hour = {"duration": 3600, "path.duration": 3600, "plant.battery_drain": 0.001}
    result = run(law, "quad_hover", hour, vehicle="qball2")
    assert result.metrics["fallbacks"] == 0
    assert largest_weight(result) < 2.9


@pytest.mark.slow
@pytest.mark.parametrize(
    ("law", "prefix", "vehicles"),
    [(law, "quad_", ("qball2", "x500")) for law in LAWS[:5]]
    + [(law, "rov_", ("bluerov2", "bluerov2_heavy")) for law in ("indi", "sliding_mode")],
)
def test_twenty_seeds_of_every_scenario_need_no_fall_back(law, prefix, vehicles):
    for scenario in (name for name in shipped("scenarios") if name.startswith(prefix)):
        for seed in range(1000, 1020):  # the two vehicles take turns
            metrics = simulate(scenario, vehicles[seed % 2], law, seed).metrics
            assert metrics["fallbacks"] == 0, (scenario, seed)
            assert metrics["jitter"] < 0.015, (scenario, seed)
