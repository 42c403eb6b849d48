"""A vehicle as a Gazebo model of plain shapes: as its file has it, or as a scenario drew it."""

from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from neural_ctrl_ros.bridges.gazebo.names import BASE, ROTOR_COMMANDS, model_name, thruster_joint
from neural_ctrl_ros.bridges.gazebo.sdf import element, rod, system, visual
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.airframe import Airframe
from neural_ctrl_ros.vehicles.fossen import Hydrodynamics
from neural_ctrl_ros.vehicles.marine import MarineVehicle
from neural_ctrl_ros.vehicles.motion import GRAVITY
from neural_ctrl_ros.vehicles.multirotor import MultirotorVehicle
from neural_ctrl_ros.vehicles.vehicle import Vehicle

WATER_DENSITY = 1000.0
FULL_SPEED = 1000.0  # rad/s, of a rotor that gives the file's `rotor_thrust`
_PART_SHARE = 1e-5  # of the mass and inertia, for each thruster or rotor: a link needs some
_BODY, _DARK, _NOSE = (0.1, 0.45, 0.85, 1.0), (0.15, 0.15, 0.15, 1.0), (0.9, 0.15, 0.1, 1.0)


def marine_model(vehicle: MarineVehicle, hull: Hydrodynamics, headroom: float = 1.0) -> Element:
    """`headroom` widens the limits of thrust, for thrusters that are stronger than the file's."""
    # Under water only the sum of rigid and added mass counts, and that is all that `hull` keeps.
    total, rigid = np.diag(hull.mass), np.array([vehicle.mass] * 3 + [*vehicle.inertia])
    rigid *= min(1.0, (total / rigid).min())
    buoyancy = rigid[0] * GRAVITY + hull.lift
    inertial = _inertial(vehicle, rigid[0] * (1 - _PART_SHARE * len(vehicle.thrusters)), rigid[3:])
    added = zip(("xx", "yy", "zz", "pp", "qq", "rr"), np.maximum(total - rigid, 0), strict=True)
    inertial.append(element("fluid_added_mass", **dict(added)))

    volume = max(buoyancy, 1e-6) / (WATER_DENSITY * GRAVITY)
    reach = np.abs([thruster.position for thruster in vehicle.thrusters]).max(axis=0)
    length, width = np.maximum(2.4 * reach[:2], max(volume, 1e-3) ** (1 / 3))
    box = {"box": {"size": (length, width, volume / (length * width))}}
    centre = hull.righting / max(buoyancy, 1e-6)
    base = element(
        "link",
        inertial,
        element("collision", name="displacement", pose=(*centre, 0, 0, 0), geometry=box),
        visual("hull", box, (*centre, 0, 0, 0), _BODY),
        _nose(centre + np.array([length / 2, 0, 0]), length / 10),
        name=BASE,
    )
    allocation, parts = vehicle.allocation(), []
    for i, thruster in enumerate(vehicle.thrusters):
        axis, joint = allocation.matrix[:3, i], thruster_joint(i)
        duct = rod("duct", axis * -length / 8, axis * length / 8, length / 10, _DARK)
        parts += _part(vehicle, joint, "fixed", thruster.position, axis, duct)
        parts.append(
            system(
                "Thruster",
                joint_name=joint,
                min_thrust_cmd=allocation.lowest * headroom,
                max_thrust_cmd=allocation.highest * headroom,
                p_gain=0,  # no propeller is turned, so there is no reaction torque
                i_gain=0,
                d_gain=0,
            )
        )
    drag = _drag(vehicle, hull.linear_damping, hull.quadratic_damping)
    return _model(vehicle, base, *parts, drag)


def multirotor_model(
    vehicle: MultirotorVehicle, frame: Airframe, rotor_drag: float = 0.0, headroom: float = 1.0
) -> Element:
    """`rotor_drag` is that of all rotors in a hover, in N s/m. Linear drag is the world's."""
    count, radius = len(vehicle.rotors), vehicle.rotor_radius
    span = max(np.hypot(*rotor.position[:2]) for rotor in vehicle.rotors)
    legs = {"box": {"size": (1.4 * span, 1.4 * span, vehicle.clearance)}}
    base = element(
        "link",
        _inertial(vehicle, frame.mass * (1 - _PART_SHARE * count), frame.inertia),
        element(
            "collision", name="legs", pose=(0, 0, -vehicle.clearance / 2, 0, 0, 0), geometry=legs
        ),
        visual("body", {"box": {"size": (span / 1.5, span / 1.5, span / 4)}}, [0] * 6, _BODY),
        _nose((span / 3, 0, 0), span / 8),
        name=BASE,
        enable_wind=True,
    )
    hover_speed = FULL_SPEED * np.sqrt(vehicle.mass * GRAVITY / vehicle.full_thrust)
    parts = []
    for i, rotor in enumerate(vehicle.rotors):
        x, y, _ = rotor.position
        base.append(rod(f"arm{i + 1}", (0, 0, 0), rotor.position, span / 25, _DARK))
        base.append(
            rod(f"leg{i + 1}", (0, 0, 0), (x / 2, y / 2, -vehicle.clearance), span / 40, _DARK)
        )
        blade = visual(
            "blade", {"box": {"size": (2 * radius, radius / 6, radius / 40)}}, [0] * 6, _DARK
        )
        joint = f"rotor{i + 1}_joint"
        parts += _part(vehicle, joint, "revolute", rotor.position, (0, 0, 1), blade)
        parts.append(
            system(
                "MulticopterMotorModel",
                jointName=joint,
                linkName=_link_of(joint),
                turningDirection=rotor.spin,
                actuator_number=i,
                robotNamespace=model_name(vehicle),
                commandSubTopic=ROTOR_COMMANDS,
                motorType="velocity",
                motorConstant=vehicle.rotor_thrust / FULL_SPEED**2,
                momentConstant=vehicle.rotor_torque,
                maxRotVelocity=FULL_SPEED * np.sqrt(headroom),
                timeConstantUp=vehicle.lag,
                timeConstantDown=vehicle.lag,
                rotorDragCoefficient=rotor_drag / (count * hover_speed),
                rollingMomentCoefficient=0,
                rotorVelocitySlowdownSim=20,
            )
        )
    # Gazebo has no quadratic drag in air, so the wind is also given to the water's plug-in.
    drag = _drag(vehicle, np.zeros((6, 6)), np.array([frame.quadratic_drag] * 3 + [0.0] * 3))
    return _model(vehicle, base, *parts, drag)


def _model(vehicle: Vehicle, *children: Element) -> Element:
    odometry = system(
        "OdometryPublisher",
        dimensions=3,
        odom_frame="odom",
        robot_base_frame=BASE,
        odom_publish_frequency=10_000,  # at every step of the physics
    )
    return element("model", *children, odometry, name=model_name(vehicle))


def _inertial(vehicle: Vehicle, mass: float, inertia: Array) -> Element:
    if 2 * max(vehicle.inertia) > sum(vehicle.inertia) * (1 + 1e-9):
        raise InputError(
            f"{vehicle.name}: inertia is {list(vehicle.inertia)}, which no rigid body has and "
            "Gazebo refuses: the largest moment should not exceed the sum of the other two"
        )
    moments = dict(zip(("ixx", "iyy", "izz"), inertia, strict=True))
    return element("inertial", mass=mass, inertia=moments)


def _part(
    vehicle: Vehicle, joint: str, kind: str, position: Sequence[float], axis: Any, look: Element
) -> list[Element]:
    """A thruster's or rotor's link, and its joint."""
    mass, inertia = _PART_SHARE * vehicle.mass, np.full(3, _PART_SHARE * min(vehicle.inertia))
    link = element(
        "link",
        _inertial(vehicle, mass, inertia),
        look,
        name=_link_of(joint),
        pose=(*position, 0, 0, 0),
    )
    hinge = element("joint", name=joint, parent=BASE, child=_link_of(joint), axis={"xyz": axis})
    hinge.set("type", kind)
    return [link, hinge]


def _link_of(joint: str) -> str:
    return joint.removesuffix("_joint")


def _nose(position: Any, radius: float) -> Element:
    return visual("nose", {"sphere": {"radius": radius}}, (*position, 0, 0, 0), _NOSE)


def _drag(vehicle: Vehicle, linear: Array, quadratic: Array) -> Element:
    """The plug-in's coefficients are negative, and named as in SNAME's notation."""
    loads, speeds = "xyzkmn", "UVWPQR"
    terms: dict[str, Any] = {
        f"{loads[i]}{speeds[j]}": -linear[i, j] for i, j in np.argwhere(linear)
    }
    for i in np.flatnonzero(quadratic):
        terms[f"{loads[i]}{speeds[i]}abs{speeds[i]}"] = -quadratic[i]
    return system("Hydrodynamics", link_name=BASE, namespace=model_name(vehicle), **terms)
