import numpy as np
import pytest
from marine_rig import CALM, DT, VEHICLES
from numpy.testing import assert_allclose, assert_array_equal

from neural_ctrl_ros.maths.kernels import compiled
from neural_ctrl_ros.maths.vectors import store
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.flow import advance_flow
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

IDEAL_THRUSTERS = {
    "plant.thruster_gain": 1,
    "plant.dead_band_error": 0,
    "plant.inflow_loss": 0,
    "plant.voltage": 1,
    "plant.battery_resistance": 0,
}


def world(scenario="rov_helix", changes={}, seed=0, vehicle="bluerov2"):
    vehicle = load_vehicle(vehicle)
    return Simulator(load_scenario(scenario, vehicle, changes), vehicle, seed)


def record(simulator, steps, read):
    rows = []
    for _ in range(steps):
        simulator.advance()
        rows.append(np.array(read(simulator), float))
    return np.array(rows)


def wrench(simulator):
    return simulator.draw.plant.propulsion.wrench


def test_a_command_arrives_after_the_delay_and_rises_with_the_lag():
    simulator = world(changes=IDEAL_THRUSTERS | {"plant.delay": 0.11, "plant.lag": 0.15})
    simulator.command[:6] = asked = (20, -10, 15, 0, 0, 1)
    since = np.maximum(DT * np.arange(1, 41) - 0.11, 0)
    used = [0, 1, 2, 5]
    expected = np.outer(1 - np.exp(-since / 0.15), asked)
    assert_allclose(record(simulator, 40, wrench)[:, used], expected[:, used], atol=0.01)


@pytest.mark.parametrize(
    "effect",
    [
        {"plant.battery_resistance": 0.03},
        {"plant.inflow_loss": 0.3},
        {"plant.dead_band_error": 0.02},
    ],
)
def test_each_unmodelled_effect_costs_thrust(effect):
    simulator = world(changes=CALM | IDEAL_THRUSTERS | effect, vehicle="bluerov2_heavy")
    simulator.command[2] = 100
    assert 70 < record(simulator, 60, wrench)[-1, 2] < 97


def test_sensor_noise_has_the_declared_size():
    error = record(world(), 5000, lambda simulator: simulator.odometry - simulator.truth)
    assert_allclose(error[:, :3].std(axis=0), 0.004, rtol=0.05)
    assert_allclose(error[:, 7:10].std(axis=0), 0.01, rtol=0.05)
    assert_allclose(2 * np.sqrt((error[:, 3:7] ** 2).sum(1).mean() / 3), np.radians(0.3), rtol=0.05)


def test_poor_navigation_has_its_rate_and_its_drop_outs():
    simulator = world("rov_poor_navigation")
    measured = record(simulator, 6000, lambda simulator: simulator.measured)
    gaps = np.diff(np.flatnonzero(measured)) * DT
    assert set(gaps.round(6)) == {0.1, 0.4} and 18 <= (gaps > 0.2).sum() <= 28
    assert_allclose(simulator.sensing_delay, 0.4 * simulator.draw.delay)


def _sample_flow(flow, rng, velocity, rate):
    for i in range(len(velocity)):
        now, change = advance_flow(flow, rng, i * DT, DT)
        store(velocity[i], 0, now)
        store(rate[i], 0, change)


def flow_of(scenario, changes):
    flow = world(scenario, changes).draw.plant.flow
    arguments = flow, np.random.default_rng(1), np.zeros((200_000, 3)), np.zeros((200_000, 3))
    compiled(_sample_flow, *arguments)(*arguments)
    return arguments[2:]


def test_turbulence_and_waves_have_the_declared_strength_and_period():
    assert_allclose(flow_of("rov_helix", {})[0].std(axis=0), (0.03, 0.03, 0.015), rtol=0.1)
    velocity, rate = flow_of("rov_waves", CALM | {"water.wave_period": 5})
    assert_allclose(np.sqrt((velocity**2).sum(1).mean()), 0.15, rtol=0.02)
    assert_allclose(np.gradient(velocity, DT, axis=0)[1:-1], rate[1:-1], atol=1e-3)
    peak = np.fft.rfftfreq(len(velocity), DT)[np.abs(np.fft.rfft(velocity[:, 2])).argmax()]
    assert_allclose(1 / peak, 5, rtol=0.06)


@pytest.mark.parametrize("name", VEHICLES)
def test_draws_fill_the_benchmarks_ranges_and_stay_inside_them(name):
    vehicle, rows = load_vehicle(name), []
    scenario = load_scenario("rov_helix", vehicle, {"duration": 5})
    nominal = vehicle.hydrodynamics()
    for seed in range(60):
        draw = Simulator(scenario, vehicle, seed).draw
        hull, facts = draw.plant.body.hull, draw.facts
        lift = hull.lift - nominal.lift
        mass = (hull.righting[2] / vehicle.centre_of_buoyancy[2] - hull.lift) / 9.81
        assert draw.usage <= 0.9 and np.linalg.eigvalsh(hull.linear_damping).min() > -1e-9
        rows.append(
            [
                *(mass / vehicle.mass, (hull.mass[1, 1] - mass) / vehicle.added_mass[1], lift),
                *(hull.quadratic_damping[2] / nominal.quadratic_damping[2], facts["delay_s"]),
                *(facts["thruster_gains"][0], facts["lag_s"], np.hypot(*facts["current_m_s"][:2])),
            ]
        )
    low = np.array([0.9, 0.7, -5, 0.5, 0.06, 0.7, 0.05, 0])
    high = np.array([1.1, 1.3, 5, 1.5, 0.14, 1.1, 0.2, 0.3])
    assert (low <= rows).all() and (rows <= high).all()
    assert (np.ptp(rows, axis=0) > 0.8 * (high - low)).all()


def test_the_payload_and_the_fault_come_at_60_seconds():
    carrying, failing = world("rov_payload"), world("rov_thruster_fault")
    hull, faulty = carrying.draw.plant.body.hull, failing.draw.facts["faulty_thruster"] - 1
    load = record(carrying, 3001, lambda _: (hull.lift, hull.mass[0, 0]))
    gain = record(failing, 3001, lambda _: failing.draw.plant.propulsion.gains[faulty])
    assert_allclose(load[[2998, 2999]] - load[0], [(0, 0), (-10, 2)])
    assert faulty < 4 and gain[2998] == gain[0] and gain[2999] == pytest.approx(0.4 * gain[0])


def test_the_tether_holds_a_drifting_vehicle_where_pull_equals_drag():
    plant = {"plant.damping": 1, "plant.cross_damping": 0, "plant.buoyancy": -1.985}
    simulator = world("rov_tether", CALM | plant | {"tether.attachment": (-0.1, 0, 0)})
    simulator.draw.plant.flow.steady[0] = 0.2
    x = record(simulator, 6000, lambda simulator: simulator.truth[0])[-1]
    assert_allclose(3.5 * (x - 0.1), 4.03 * 0.2 + 18.18 * 0.2**2, rtol=0.01)


def test_a_seed_repeats_and_another_differs():
    first, again, other = (record(world(seed=s), 50, lambda w: w.odometry) for s in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"plant.delay": [0.2, 0.1]}, "rising"),
        ({"plant.dely": 0.1}, "did you mean 'delay'"),
        ({"plant.thruster_gain": 0.02, "duration": 9}, "slow the path"),
        ({"thruster_fault": {"time": 1, "remaining": 0, "thruster": 7}}, "bluerov2 has 6"),
        ({"duration": 1e5, "rate": 1000}, "5,000,000 steps"),
    ],
)
def test_a_wrong_scenario_is_explained(changes, message):
    with pytest.raises(InputError, match=message):
        world(changes=changes)
