"""A Gazebo world around one vehicle: water or air, and what the window shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from xml.etree.ElementTree import Element

import numpy as np

from neural_ctrl_ros.bridges.gazebo.models import WATER_DENSITY, marine_model, multirotor_model
from neural_ctrl_ros.bridges.gazebo.names import WORLD
from neural_ctrl_ros.bridges.gazebo.sdf import document, element, leaf, rod, system, visual
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.simulation.marine_plant import MarinePlant
from neural_ctrl_ros.simulation.multirotor_plant import MultirotorPlant
from neural_ctrl_ros.simulation.scenario import Plant
from neural_ctrl_ros.trajectories.fence import FAR, Fence
from neural_ctrl_ros.trajectories.paths import plan
from neural_ctrl_ros.trajectories.shapes import Shape
from neural_ctrl_ros.vehicles.marine import MarineVehicle
from neural_ctrl_ros.vehicles.motion import GRAVITY, POSE
from neural_ctrl_ros.vehicles.multirotor import MultirotorVehicle
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_HEADROOM = 2.0  # a drawn plant's actuators may be stronger than the file's
_MAX_SEGMENTS = 600
_PATH_COLOUR = (1.0, 0.55, 0.0, 1.0)
_SHEET = {"plane": {"normal": (0, 0, 1), "size": (200, 200)}}


@dataclass(frozen=True)
class Scene:
    vehicle: Vehicle
    start: Sequence[float]  # x, y, z and yaw
    shown: Array | None = None  # points of the path; without any, there can be no window
    plant: Plant | None = None  # as a scenario drew it; else the vehicle file's
    step: float = 0.005  # s, of the physics
    paced: bool = True  # by the wall clock


def model_of(vehicle: Vehicle, plant: Plant | None = None) -> Element:
    if isinstance(vehicle, MarineVehicle):
        if isinstance(plant, MarinePlant):
            return marine_model(vehicle, plant.body.hull, _HEADROOM)
        return marine_model(vehicle, vehicle.hydrodynamics())
    assert isinstance(vehicle, MultirotorVehicle)
    if isinstance(plant, MultirotorPlant):
        return multirotor_model(vehicle, plant.body.frame, plant.rotors.drag, _HEADROOM)
    return multirotor_model(vehicle, vehicle.airframe())


def world_file(scene: Scene) -> bytes:
    vehicle, (x, y, z, yaw) = scene.vehicle, scene.start
    model = model_of(vehicle, scene.plant)
    if isinstance(vehicle, MultirotorVehicle):
        drawn = isinstance(scene.plant, MultirotorPlant) and scene.plant.body.frame
        frame, z = drawn or vehicle.airframe(), max(z, vehicle.clearance)
        surroundings = _air(frame.linear_drag / frame.mass, scene.step)
    else:
        surroundings = _water()
    model.insert(0, leaf("pose", (x, y, z, 0, 0, yaw)))
    physics = element(
        "physics", name="fixed_step", max_step_size=scene.step, real_time_factor=int(scene.paced)
    )
    physics.set("type", "dart")
    world = element(
        "world",
        physics,
        element(
            "gz:policies", include_server_config_plugins=False, include_gui_default_plugins=False
        ),
        system("Physics"),
        *surroundings,
        model,
        name=WORLD,
        gravity=(0, 0, -GRAVITY),
    )
    if scene.shown is not None:
        world.extend(_view(scene.shown, isinstance(vehicle, MarineVehicle)))
    return document(world)


def _water() -> list[Element]:
    layers = {"default_density": WATER_DENSITY, "density_change": {"above_depth": 0, "density": 1}}
    surface = visual("surface", _SHEET, [0] * 6, (0.3, 0.6, 0.8, 0.3))
    return [system("Buoyancy", graded_buoyancy=layers), _scenery("water", surface)]


def _air(drag: float, step: float) -> list[Element]:
    at_once = {"time_for_rise": step}
    wind = system(
        "WindEffects",
        # As k times the polynomial 1, since Gazebo would square a plain number.
        force_approximation_scaling_factor={"k": drag, "px": (0, 0, 0, 1)},
        horizontal={"magnitude": at_once, "direction": at_once},
        vertical=at_once,
    )
    ground = _scenery(
        "ground",
        element("collision", name="ground", geometry=_SHEET),
        visual("ground", _SHEET, [0] * 6, (0.55, 0.6, 0.55, 1.0)),
    )
    return [element("wind", linear_velocity=(0, 0, 0)), wind, ground]


def _scenery(name: str, *parts: Element) -> Element:
    link = element("link", *parts, name=name)
    return element("model", link, name=f"{WORLD}_{name}", static=True)


def outline(shape: Shape, start: Sequence[float], vehicle: Vehicle) -> Array:
    """Points at equal distances along the path."""
    path = plan(shape, np.array(start), vehicle.limits, Fence(max_depth=FAR))
    points = path.at(path.dense_times())[:, POSE, :3]
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
    marks = np.linspace(0, along[-1], min(int(along[-1] / 0.1), _MAX_SEGMENTS) + 1)
    return np.column_stack([np.interp(marks, along, axis) for axis in points.T])


def _view(points: Array, under_water: bool) -> list[Element]:
    """The path as a line, a light, and a camera that looks at it."""
    low, high = points.min(axis=0), points.max(axis=0)
    distance = max(float(np.linalg.norm(high - low)), 2.5)
    camera = (low + high) / 2 + distance * np.array([-0.6, -0.6, 0.35])
    line = [
        rod(f"segment{i}", start, end, distance / 600, _PATH_COLOUR)
        for i, (start, end) in enumerate(pairwise(points))
        if (start != end).any()
    ]
    background = (0.1, 0.3, 0.42) if under_water else (0.75, 0.85, 0.95)
    sun = element("light", name="sun", direction=(0.3, 0.5, -0.8), diffuse=(0.9, 0.9, 0.9, 1))
    sun.set("type", "directional")
    gui = element(
        "gui",
        _panel(
            "MinimalScene",
            {"state": "docked"},
            engine="ogre2",
            scene="scene",
            camera_pose=(*camera, 0, 0.45, np.pi / 4),
        ),
        *(
            _panel(title, {"state": "floating", "width": 5, "height": 5})
            for title in ("GzSceneManager", "InteractiveViewControl", "CameraTracking")
        ),
        _panel(
            "WorldControl",
            {"state": "floating", "height": 72, "z": 1},
            play_pause=True,
            step=True,
            use_event=True,
        ),
    )
    shown = [system("SceneBroadcaster"), system("UserCommands")]
    scene = element("scene", ambient=(0.6, 0.6, 0.6), background=background, grid=not under_water)
    return [*shown, gui, scene, sun, _scenery("path", *line)]


def _panel(title: str, layout: dict[str, str | int], **fields: object) -> Element:
    properties = [leaf("property", False, type="bool", key="showTitleBar")]
    for key, value in layout.items():
        kind = "string" if isinstance(value, str) else "double"
        properties.append(leaf("property", value, type=kind, key=key))
    panel = element("plugin", element("gz-gui", *properties), name=title, **fields)
    panel.set("filename", title)
    return panel
