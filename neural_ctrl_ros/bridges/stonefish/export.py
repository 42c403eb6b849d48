"""A vehicle file as a Stonefish scenario: north-east-down, with a forward-right-down link."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from neural_ctrl_ros.bridges.frames import swap_body, swap_world
from neural_ctrl_ros.bridges.stonefish import wrapper
from neural_ctrl_ros.bridges.stonefish.hull import WATER_DENSITY, Hull, hull_of
from neural_ctrl_ros.maths.rotations import from_yaw, rotate
from neural_ctrl_ros.maths.vectors import Vec3
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import write_atomically
from neural_ctrl_ros.vehicles.marine import MarineVehicle
from neural_ctrl_ros.vehicles.vehicle import Vehicle

START = (0.0, 0.0, -5.0, 0.0)  # east, north, up and yaw
_MESH = Path(__file__).with_name("templates") / "propeller.obj"
_LINK, _MATERIAL = "base_link", "plastic"
_NONE = (0, 0, 0)
_WATCHDOG = 0.5  # s without a set-point, after which Stonefish stops a thruster
_LEAST_LAG = 0.01  # s, the wrapper's default step: a shorter lag overshoots or diverges


def underwater(vehicle: Vehicle) -> MarineVehicle:
    if not isinstance(vehicle, MarineVehicle):
        raise InputError(
            f"{vehicle.name} is a {vehicle.kind}: only underwater vehicles go to Stonefish, "
            "whose air propeller cannot be given a rotor's lag; use gazebo instead"
        )
    if not vehicle.buoyancy:
        raise InputError(f"{vehicle.name}: buoyancy is 0: Stonefish needs a volume; set it")
    return vehicle


def export_stonefish(vehicle: Vehicle, out: Path, start: Sequence[float] = START) -> list[Path]:
    """Write the scenario and its mesh, in that order."""
    robot = _robot(underwater(vehicle), start)
    solver = _element("solver", _element("multithreading", max_physics_threads=1))  # one body
    scenario = _element("scenario", solver, _environment(), _materials(), _looks(), robot)
    ElementTree.indent(scenario)
    text = ElementTree.tostring(scenario, "utf-8", xml_declaration=True) + b"\n"
    files = {out / f"{vehicle.name}.scn": text, out / _MESH.name: _MESH.read_bytes()}
    try:
        for path in filter(Path.exists, files):
            raise InputError(f"{path}: exists, and is never overwritten: name another folder")
        out.mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            write_atomically(path, content)
    except OSError as error:
        raise InputError(f"{out}: cannot be written: {error.strerror}") from None
    return list(files)


def _environment() -> Element:
    current = _element(
        "current",
        _element("velocity", xyz=_NONE),
        _element("ros_subscriber", velocity=wrapper.CURRENT),
        type="uniform",
    )
    return _element(
        "environment",
        _element("ned", latitude=0, longitude=0),
        _element("ocean", _element("water", density=WATER_DENSITY), current),
        _element("atmosphere", _element("sun", azimuth=20, elevation=50)),
    )


def _materials() -> Element:
    material = _element("material", name=_MATERIAL, density=WATER_DENSITY, restitution=0.3)
    return _element("materials", material, _element("friction_table"))


def _looks() -> Element:
    return _element(
        "looks",
        _element("look", name="hull", rgb=(0.1, 0.45, 0.9), roughness=0.4),
        _element("look", name="propeller", gray=0.1, roughness=0.4),
    )


def _robot(vehicle: MarineVehicle, start: Sequence[float]) -> Element:
    hull = hull_of(vehicle)
    odometry = _element(
        "sensor",
        _element("link", name=_LINK),
        _element("origin", xyz=_NONE, rpy=_NONE),
        _element("ros_publisher", topic=wrapper.ODOMETRY),
        name="odometry",
        type="odometry",
        rate=wrapper.ODOMETRY_RATE,
    )
    return _element(
        "robot",
        _link(hull),
        odometry,
        *(_thruster(vehicle, i, hull.size[2] / 3) for i in range(len(vehicle.thrusters))),
        _placement(hull, start),
        _element("ros_subscriber", thrusters=wrapper.THRUSTERS),
        name=vehicle.name,
        fixed="false",
        self_collisions="false",
    )


def _placement(hull: Hull, start: Sequence[float]) -> Element:
    """Stonefish places the box's centre, not the link's origin."""
    *position, yaw = start
    centre = Vec3(*position) + rotate(from_yaw(yaw), Vec3(*hull.centre))
    return _element("world_transform", xyz=swap_world(centre), rpy=(0, 0, math.pi / 2 - yaw))


def _link(hull: Hull) -> Element:
    """`floating` keeps buoyancy and drag at depth; `submerged` would add a mass of its own."""
    return _element(
        "base_link",
        _element("dimensions", xyz=hull.size),
        _element("origin", xyz=swap_body(hull.centre), rpy=_NONE),
        _element("material", name=_MATERIAL),
        _element("look", name="hull"),
        _element("mass", value=hull.mass),
        _element("inertia", xyz=hull.inertia),
        _element("cg", xyz=_NONE, rpy=_NONE),
        _element("hydrodynamics", viscous_drag=hull.viscous_drag, quadratic_drag=hull.cubic_drag),
        name=_LINK,
        type="box",
        physics="floating",
    )


def _thruster(vehicle: MarineVehicle, index: int, diameter: float) -> Element:
    """Its thrust equals its set-point. A `simple_thruster` has no lag, and starts uninitialised."""
    thruster, allocation = vehicle.thrusters[index], vehicle.allocation()
    x, y, z = swap_body(thruster.direction)
    aim = (0, -math.atan2(z, math.hypot(x, y)), math.atan2(y, x))
    limits = (allocation.lowest, allocation.highest)
    propeller = _element(
        "propeller",
        _element("mesh", filename=_MESH.name, scale=diameter),
        _element("material", name=_MATERIAL),
        _element("look", name="propeller"),
        diameter=diameter,
        right="true",  # false would reverse the thrust
    )
    lag = _element("time_constant", value=max(vehicle.lag, _LEAST_LAG))
    curve = (_element("input", value=limits), _element("output", value=limits))
    return _element(
        "actuator",
        _element("link", name=_LINK),
        _element("origin", xyz=swap_body(thruster.position), rpy=aim),
        _element("watchdog", timeout=_WATCHDOG),
        _element("specs", max_setpoint=max(map(abs, limits))),
        propeller,
        _element("rotor_dynamics", lag, type="first_order"),
        _element("thrust_model", *curve, type="linear_interpolation"),
        name=f"thruster_{index + 1}",
        type="thruster",
    )


def _element(tag: str, *children: Element, **attributes: Any) -> Element:
    element = Element(tag, {name: _text(value) for name, value in attributes.items()})
    element.extend(children)
    return element


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return " ".join(map(_text, value)) if isinstance(value, Iterable) else f"{value + 0.0:.8g}"
