import numpy as np
import pytest
from aerial_rig import EXACT, world
from scipy.optimize import brentq
from transforms3d.euler import euler2quat, quat2euler
from transforms3d.quaternions import quat2mat

from neural_ctrl_ros.maths.vectors import ZERO, Vec3
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import changed
from neural_ctrl_ros.trajectories.wandering import RandomWaypoints
from neural_ctrl_ros.vehicles.attitude import attitude_for
from neural_ctrl_ros.vehicles.catalogue import load_vehicle
from neural_ctrl_ros.vehicles.drive import Command
from neural_ctrl_ros.vehicles.mixer import mix
from neural_ctrl_ros.vehicles.motion import Loads, integrate, load_motion, state_at, store_motion

HIGH = (0, 0, 5000, 0)


def exact(vehicle="x500", start=HIGH, air={}, **plant):
    return world(vehicle, start=start, air=air, plant=EXACT["plant"] | plant)


def fly(simulator, seconds, thrust, roll=lambda time: 0.0):
    states = []
    for k in range(round(seconds * 50)):
        simulator.command[2], simulator.command[6:10] = thrust, euler2quat(roll(k / 50), 0, 0)
        simulator.advance()
        states.append(simulator.truth.copy())
    return np.array(states)


@pytest.mark.parametrize(("name", "share"), [("qball2", 0.3658), ("x500", (769 / 1000) ** 2)])
def test_it_hovers_at_the_makers_figure(name, share):
    vehicle, simulator = exact(name)
    states = fly(simulator, 2, share * vehicle.full_thrust)
    assert states[-1, 9] - states[49, 9] == pytest.approx(0, abs=0.02)


def test_it_falls_freely_without_drag_and_at_the_terminal_speed_with_it():
    states = fly(exact(drag=0)[1], 2, 0.0)
    assert states[-1, 9] - states[49, 9] == pytest.approx(-9.81, rel=1e-6)
    terminal = brentq(lambda v: (0.1 + 0.02 * v) * v - 9.81, 0, 100)
    assert fly(exact()[1], 20, 0.0)[-1, 9] == pytest.approx(-terminal, rel=1e-4)


def test_it_drifts_with_the_wind_and_sooner_with_rotor_drag():
    speeds = []
    for rotor_drag in (0, 0.12):
        vehicle, simulator = exact(air={"wind": 5, "direction": 0}, rotor_drag=rotor_drag)
        states = fly(simulator, 80, vehicle.mass * 9.81)
        assert states[-1, 7:9] == pytest.approx([5, 0], abs=0.01)
        speeds.append(states[3, 7] / 0.1)
    assert speeds == pytest.approx([0.2 * 5, 0.32 * 5], rel=0.04)


def test_a_tumbling_body_keeps_its_angular_momentum():
    vehicle = changed(load_vehicle("x500"), {"inertia": (0.02, 0.03, 0.045)}, "test")
    state, body, momenta = state_at(0, 0, 0), vehicle.drive().body, []
    state[10:] = 1, 4, -2
    for _ in range(400):
        store_motion(state, integrate(body, load_motion(state), Loads(*[ZERO] * 4), 0.005))
        momenta.append(quat2mat(state[3:7]) @ (vehicle.inertia * state[10:]))
    assert np.ptp(momenta, axis=0).max() < 1e-7


@pytest.mark.parametrize("name", ["qball2", "x500"])
@pytest.mark.parametrize(("hertz", "px4_lag"), [(0.5, 0.141), (1, 0.150), (2, 0.187)])
def test_the_inner_loop_lags_as_px4_does(name, hertz, px4_lag):
    """PX4 v1.15 with default gains, in software-in-the-loop."""
    vehicle, simulator = exact(name, delay=0)
    omega = 2 * np.pi * hertz
    states = fly(simulator, 8, vehicle.mass * 9.81, lambda time: 0.05 * np.sin(omega * time))
    times = np.arange(201, 401) / 50 - 0.01  # less the half step of the hold
    rolls = [quat2euler(q)[0] for q in states[200:, 3:7]]
    response = 2j * np.mean(rolls * np.exp(-1j * omega * times)) / 0.05
    assert (-np.angle(response)) % (2 * np.pi) / omega == pytest.approx(px4_lag, rel=0.15)


def test_the_ground_adds_thrust_and_the_battery_takes_it_away():
    def gain(seconds, **changes):
        vehicle, simulator = exact(**changes)
        fly(simulator, seconds, vehicle.mass * 9.81 * 0.9)
        return simulator.draw.plant.rotors.wrench[2] / (vehicle.mass * 9.81 * 0.9)

    assert gain(1, start=(0, 0, 0, 0), ground_effect=1) == pytest.approx(
        1 / (1 - (0.127 / 0.92) ** 2)
    )
    assert gain(60, battery_drain=0.05) == pytest.approx(1 - 0.05 * 0.9**1.5, rel=1e-3)


def test_the_mixer_gives_up_yaw_then_thrust_before_roll():
    allocation, forces = load_vehicle("x500").allocation(), np.zeros(12)
    mix(allocation, 20.0, Vec3(0.3, -0.2, 0.05), forces)
    assert allocation.matrix @ forces == pytest.approx([0, 0, 20, 0.3, -0.2, 0.05])
    assert not mix(allocation, 34.0, Vec3(0.5, 0.0, 1.0), forces)
    _, _, thrust, roll, pitch, yaw = allocation.matrix @ forces
    assert (roll, pitch) == pytest.approx((0.5, 0))
    assert thrust < 34
    assert abs(yaw) < 0.1
    assert mix(allocation, 0.0, Vec3(1.0, 1.0, 1.0), forces)
    assert not forces.any()


def test_the_attitude_points_the_thrust_and_keeps_the_heading():
    for x, y, z, yaw in np.random.default_rng(0).uniform((-9, -9, 2, -3), (9, 9, 15, 3), (20, 4)):
        w, v = attitude_for(Vec3(x, y, z), yaw)
        assert quat2mat([w, *v])[:, 2] * np.linalg.norm([x, y, z]) == pytest.approx([x, y, z])
        assert quat2euler([w, *v])[2] == pytest.approx(yaw)


def test_the_drive_keeps_the_vertical_demand_and_cuts_the_tilt():
    vehicle, command = load_vehicle("qball2"), Command()
    level = load_motion(state_at(0, 0, 1))
    vehicle.drive().shape(level, np.array([30.0, 40, 10, 0]), np.zeros((3, 4)), command)
    assert command.saturated
    assert command.achieved[:3] == pytest.approx([6, 8, 10], rel=1e-3)
    assert command.values[:6] == pytest.approx([0, 0, 17.9, 0, 0, 0])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"rotor_thrust": 0.85}, "give newtons"),
        (
            {
                "rotors": [
                    {"position": (i % 2 - 0.5, i // 2 - 0.5, 0), "spin": "cw"} for i in range(4)
                ]
            },
            "opposite spin",
        ),
        ({"command": "rates"}, "'attitude' or 'wrench'"),
    ],
)
def test_a_vehicle_that_cannot_fly_is_refused(changes, words):
    with pytest.raises(InputError, match=words):
        changed(load_vehicle("x500"), changes, "file")


def test_the_random_path_fills_the_run_within_its_limits():
    shape = load_scenario("quad_random").path
    path = shape.trajectory(np.zeros(4))
    at = path.at(np.arange(0, path.duration, 0.01))
    assert path.duration > 120
    assert 2.7 < np.linalg.norm(at[:, 1], axis=1).max() < 3.003
    assert abs(np.diff(at[:, 2], axis=0)).max() < 0.3
    assert not np.allclose(*(RandomWaypoints(seed=s).trajectory(np.zeros(4)).poses for s in (0, 1)))
