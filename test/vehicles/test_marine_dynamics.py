import numpy as np
import pytest
from marine_rig import VEHICLES
from numpy.testing import assert_allclose
from transforms3d.euler import euler2quat, quat2euler
from transforms3d.quaternions import quat2mat

from neural_ctrl_ros.maths.kernels import compiled
from neural_ctrl_ros.maths.vectors import ZERO, Vec3
from neural_ctrl_ros.vehicles.catalogue import load_vehicle
from neural_ctrl_ros.vehicles.fossen import SubmergedBody, add_point_mass
from neural_ctrl_ros.vehicles.motion import Loads, integrate, load_motion, state_at, store_motion

H = 0.005
UNDAMPED = {"linear_damping": (0,) * 6, "quadratic_damping": (0,) * 6}


def _fill(body, loads, states):
    for i in range(1, len(states)):
        store_motion(states[i], integrate(body, load_motion(states[i - 1]), loads, H))


def drift(hull, seconds, rpy=(0, 0, 0), twist=(0,) * 6, wrench=(0,) * 6, flow=ZERO):
    states = np.zeros((round(seconds / H) + 1, 13))
    states[0, 3:] = (*euler2quat(*rpy), *twist)
    force, torque = (Vec3(*map(float, part)) for part in (wrench[:3], wrench[3:]))
    arguments = SubmergedBody(hull), Loads(force, torque, flow, ZERO), states
    compiled(_fill, *arguments)(*arguments)
    return states


def neutral(name, **changes):
    vehicle = load_vehicle(name)
    return vehicle.model_copy(update={"buoyancy": vehicle.mass * 9.81} | changes)


@pytest.mark.parametrize("name", VEHICLES)
@pytest.mark.parametrize(("mass", "weight"), [(0, 0), (2, 10)])
def test_energy_is_conserved_without_damping(name, mass, weight):
    vehicle, at = load_vehicle(name).model_copy(update=UNDAMPED), np.array([0.1, 0.03, -0.1])
    hull = vehicle.hydrodynamics()
    add_point_mass(hull, mass, weight, at)
    inertia = np.add([vehicle.mass] * 3 + [*vehicle.inertia], vehicle.added_mass)
    states = drift(hull, 3, (0.4, -0.3, 1), (0.3, -0.2, 0.1, 0.5, -0.4, 0.6))
    kinetic, potential = [], []
    for state in states:
        z, up, carried = state[2], quat2mat(state[3:7])[2], state[7:10] + np.cross(state[10:], at)
        kinetic.append(inertia @ state[7:] ** 2 / 2 + mass * carried @ carried / 2)
        buoyant = vehicle.buoyancy * (z + up @ vehicle.centre_of_buoyancy)
        potential.append(vehicle.mass * 9.81 * z + weight * (z + up @ at) - buoyant)
    assert np.ptp(np.add(kinetic, potential)) < 1e-4 * np.ptp(kinetic)


@pytest.mark.parametrize("name", VEHICLES)
@pytest.mark.parametrize(("axis", "push"), [(0, 20), (1, -20), (2, 20), (5, 2)])
def test_terminal_speed_is_the_root_of_the_drag_polynomial(name, axis, push):
    vehicle = neutral(name)
    speed = drift(vehicle.hydrodynamics(), 20, wrench=push * np.eye(6)[axis])[-1, 7 + axis]
    roots = np.roots([vehicle.quadratic_damping[axis], vehicle.linear_damping[axis], -abs(push)])
    assert_allclose(speed, np.sign(push) * roots.max(), rtol=1e-5)


@pytest.mark.parametrize("name", VEHICLES)
@pytest.mark.parametrize("axis", [0, 1])
def test_the_righting_period_is_a_pendulums(name, axis):
    vehicle = neutral(name, **UNDAMPED)
    states = drift(vehicle.hydrodynamics(), 12, 0.02 * np.eye(3)[axis])
    crossings = np.flatnonzero(np.diff(np.sign(states[:, 4 + axis]))) * H
    inertia = vehicle.inertia[axis] + vehicle.added_mass[3 + axis]
    stiffness = vehicle.buoyancy * vehicle.centre_of_buoyancy[2]
    period = 2 * np.pi * np.sqrt(inertia / stiffness)
    assert_allclose(2 * np.diff(crossings).mean(), period, rtol=2e-3)


def test_a_free_vehicle_ends_up_drifting_with_the_current():
    states = drift(neutral("bluerov2").hydrodynamics(), 60, (0, 0, 1), flow=Vec3(0.2, -0.1, 0.0))
    assert_allclose((states[-1, :3] - states[-2, :3]) / H, (0.2, -0.1, 0), atol=1e-4)


def test_a_steady_current_is_only_a_change_of_frame():
    hull, flow = load_vehicle("bluerov2_heavy").hydrodynamics(), Vec3(0.3, -0.2, 0.1)
    twist, wrench = np.array([0.3, 0, 0.1, 0.2, -0.3, 0.8]), (9, 3, -2, 0, 0.1, 0.4)
    still = drift(hull, 4, twist=twist, wrench=wrench)
    moving = drift(hull, 4, twist=twist + np.pad(flow, (0, 3)), wrench=wrench, flow=flow)
    assert_allclose(moving[-1, :3] - still[-1, :3], 4 * np.array(flow), atol=1e-7)
    assert_allclose(quat2euler(moving[-1, 3:7]), quat2euler(still[-1, 3:7]), atol=1e-7)


def test_the_munk_moment_turns_the_vehicle_broadside():
    vehicle, state = neutral("bluerov2", **UNDAMPED), state_at(0, 0, 0)
    state[7:9] = u, v = 0.5, 0.1
    body = SubmergedBody(vehicle.hydrodynamics())
    _, angular = body.accelerate(load_motion(state), Loads(ZERO, ZERO, ZERO, ZERO))
    assert_allclose(angular, (0, 0, -(12.7 - 5.5) * u * v / (0.16 + 0.12)), atol=1e-12)
