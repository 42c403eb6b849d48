"""Path files, and the plan that takes a vehicle from where it is along one."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import locate, read_yaml
from neural_ctrl_ros.support.settings import Settings, validated
from neural_ctrl_ros.trajectories.fence import Fence, check_inside
from neural_ctrl_ros.trajectories.routes import GoTo, Lawnmower, Square, Waypoints
from neural_ctrl_ros.trajectories.shapes import Circle, FigureEight, Helix, Hold, Shape
from neural_ctrl_ros.trajectories.timing import straight_move
from neural_ctrl_ros.trajectories.trajectory import Trajectory, joined
from neural_ctrl_ros.trajectories.wandering import RandomWaypoints
from neural_ctrl_ros.trajectories.waypoint_table import read_waypoints
from neural_ctrl_ros.vehicles.motion import ACCELERATION, POSE, VELOCITY, YAW
from neural_ctrl_ros.vehicles.vehicle import MotionLimits

AnyShape = Annotated[
    Hold | GoTo | Waypoints | Circle | Helix | FigureEight | Square | Lawnmower | RandomWaypoints,
    Field(discriminator="shape"),
]
_LEAD_IN_SHARE = 0.3  # of the vehicle's limits, on the way to a path's first point


class _PathFile(Settings):
    path: AnyShape


def load_path(name: str | Path) -> Shape:
    """A shipped path by name, a YAML file, or a table of waypoints."""
    file = locate(name, "path", "paths")
    is_yaml = file.suffix.lower() in (".yaml", ".yml")
    content = read_yaml(file) if is_yaml else {"shape": "waypoints", "file": file.name}
    return shape_from(content, file.parent, str(file))


def shape_from(content: dict[str, Any], folder: Path, source: str) -> Shape:
    return validated(_PathFile, {"path": with_points(content, folder)}, source).path


def with_points(content: Any, folder: Path) -> Any:
    """A path's entries, with the table that `file` names read into `points`."""
    if not isinstance(content, dict) or "file" not in content or "points" in content:
        return content
    rest = {key: value for key, value in content.items() if key != "file"}
    return rest | {"points": read_waypoints(folder / str(content["file"]))}


def plan(shape: Shape, start: Array, limits: MotionLimits, fence: Fence) -> Trajectory:
    """The whole trajectory from the pose `start`, checked against the limits and the fence."""
    path = (
        shape.trajectory(np.zeros(4)).placed(start) if shape.relative else shape.trajectory(start)
    )
    pace = (limits.speed, limits.acceleration, limits.yaw_rate)
    lead_in = straight_move(start, path.poses[0], *(_LEAD_IN_SHARE * value for value in pace))
    trajectory = joined([lead_in, path]) if lead_in.duration else path
    try:
        _check(trajectory, limits, fence)
    except InputError as error:
        raise InputError(f"the path is refused: {error}") from None
    return trajectory


def _check(trajectory: Trajectory, limits: MotionLimits, fence: Fence) -> None:
    times = trajectory.dense_times()
    at = trajectory.at(times)
    check_inside(fence, times, at[:, POSE])
    for name, unit, values in (
        ("speed", "m/s", np.linalg.norm(at[:, VELOCITY, :3], axis=1)),
        ("acceleration", "m/s²", np.linalg.norm(at[:, ACCELERATION, :3], axis=1)),
        ("yaw_rate", "rad/s", np.abs(at[:, VELOCITY, YAW])),
        ("yaw_acceleration", "rad/s²", np.abs(at[:, ACCELERATION, YAW])),
    ):
        if values.max() > getattr(limits, name) * 1.001:
            raise InputError(
                f"it needs {values.max():.2f} {unit} after {times[values.argmax()]:.1f} s, and the "
                f"vehicle's limits.{name} is {getattr(limits, name):g}: slow the path down"
            )
