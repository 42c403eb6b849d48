"""The scenario is read back as Stonefish reads it, and compared with the vehicle file."""

from xml.etree import ElementTree

import numpy as np
import pytest
from transforms3d.euler import euler2mat

from neural_ctrl_ros.bridges.stonefish.export import export_stonefish
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import changed
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

FLIP = np.array([1, -1, -1])  # forward-right-down to forward-left-up


def numbers(element, path, attribute):
    return np.array(element.find(path).get(attribute).split(), float)


def exported(vehicle, folder, *start):
    return ElementTree.parse(export_stonefish(vehicle, folder, *start)[0]).getroot()


@pytest.fixture(params=["bluerov2", "bluerov2_heavy"])
def vehicle(request):
    return load_vehicle(request.param)


def test_each_thruster_pushes_as_in_the_vehicle_file(vehicle, tmp_path):
    actuators = exported(vehicle, tmp_path).findall("robot/actuator")
    allocation = vehicle.allocation()
    assert len(actuators) == len(vehicle.thrusters)
    for actuator, column in zip(actuators, allocation.matrix.T, strict=False):
        force = euler2mat(*numbers(actuator, "origin", "rpy"))[:, 0]
        torque = np.cross(numbers(actuator, "origin", "xyz"), force)
        assert [*force * FLIP, *torque * FLIP] == pytest.approx(column, abs=1e-6)
        curve = [numbers(actuator, f"thrust_model/{end}", "value") for end in ("input", "output")]
        assert np.interp([-1e3, -7, 0, 7, 1e3], *curve) == pytest.approx(
            [allocation.lowest, -7, 0, 7, allocation.highest]
        )
        assert numbers(actuator, "rotor_dynamics/time_constant", "value") == vehicle.lag
        assert 0 < numbers(actuator, "watchdog", "timeout") < 1
        assert actuator.find("propeller").get("right") == "true"
        assert (tmp_path / actuator.find("propeller/mesh").get("filename")).is_file()


def test_lift_and_righting_moment_are_the_vehicle_files(vehicle, tmp_path):
    root = exported(vehicle, tmp_path)
    link, density = root.find("robot/base_link"), numbers(root, ".//water", "density")
    buoyancy = density * 9.81 * numbers(link, "dimensions", "xyz").prod()
    mass, hull = numbers(link, "mass", "value"), vehicle.hydrodynamics()
    assert buoyancy - 9.81 * mass == pytest.approx(hull.lift, abs=1e-4)
    arm = numbers(link, "origin", "xyz") - numbers(link, "cg", "xyz")
    assert buoyancy * arm * FLIP == pytest.approx(hull.righting)
    assert mass == pytest.approx(np.diag(hull.mass)[:3].mean())
    assert numbers(link, "inertia", "xyz") == pytest.approx(np.diag(hull.mass)[3:])
    assert link.get("physics") == "floating"


def test_drag_follows_the_vehicle_file_up_to_its_speed_limit(vehicle, tmp_path):
    link = exported(vehicle, tmp_path).find("robot/base_link")
    x, y, z = numbers(link, "dimensions", "xyz")
    along, facing = 2 * np.array([x * (y + z), y * (x + z), z * (x + y)]), [y * z, x * z, x * y]
    v = np.linspace(0, vehicle.limits.speed, 20)[:, None]
    drag = 1000 * numbers(link, "hydrodynamics", "viscous_drag") * along * v
    drag += 500 * numbers(link, "hydrodynamics", "quadratic_drag") * facing * v**3
    wanted = vehicle.linear_damping[:3] * v + vehicle.quadratic_damping[:3] * v**2
    assert (abs(drag - wanted) < 0.05 * wanted[-1]).all()


def test_the_start_is_north_east_down(vehicle, tmp_path):
    root = exported(vehicle, tmp_path, (1, 2, -3, 0.3))
    attitude = euler2mat(*numbers(root, "robot/world_transform", "rpy"))
    box = attitude @ numbers(root, "robot/base_link/origin", "xyz")  # which Stonefish places
    assert numbers(root, "robot/world_transform", "xyz") - box == pytest.approx([2, 1, 3])
    assert attitude[:, 0] == pytest.approx([np.sin(0.3), np.cos(0.3), 0])


def test_the_ros_elements_are_those_that_the_wrapper_reads(vehicle, tmp_path):
    """It ignores any other spelling in silence. Its queue's length is the sensor's rate."""
    root = exported(vehicle, tmp_path)
    assert root.find("robot/ros_subscriber").attrib == {"thrusters": "thrusters"}
    sensor = root.find("robot/sensor[@type='odometry'][@rate='50']")
    assert sensor.find("ros_publisher").attrib == {"topic": "odometry"}
    current = root.find("environment/ocean/current[@type='uniform']")
    assert current.find("ros_subscriber").attrib == {"velocity": "current"}


def test_nothing_is_overwritten(vehicle, tmp_path):
    (tmp_path / "propeller.obj").write_text("mine")
    with pytest.raises(InputError, match="never overwritten"):
        export_stonefish(vehicle, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    with pytest.raises(InputError, match="cannot be written"):
        export_stonefish(vehicle, tmp_path / "propeller.obj")


def test_what_stonefish_cannot_hold_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"x500 is a multirotor.*use gazebo"):
        export_stonefish(load_vehicle("x500"), tmp_path)
    with pytest.raises(InputError, match="buoyancy is 0"):
        export_stonefish(changed(load_vehicle("bluerov2"), {"buoyancy": 0}, "test"), tmp_path)
    assert not any(tmp_path.iterdir())
