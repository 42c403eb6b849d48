"""A smooth path through random waypoints, which never repeats."""

from typing import Literal

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.support.settings import parameter
from neural_ctrl_ros.trajectories.shapes import SIZE, SPEED, Shape
from neural_ctrl_ros.trajectories.trajectory import Trajectory, check_duration
from neural_ctrl_ros.vehicles.motion import ACCELERATION, VELOCITY

_CHOICES = 3  # each waypoint is the farthest of this many, so that no leg is a twitch


class RandomWaypoints(Shape):
    """It starts and ends at rest. Its curves may swing a little outside the box."""

    shape: Literal["random"] = "random"
    length: float = parameter(4.0, "of the box around the start, along x", "m", SIZE)
    width: float = parameter(4.0, "along y", "m", SIZE)
    height: float = parameter(0.0, "along z", "m", (0, 1000))
    waypoints: int = parameter(20, "how many", "", (2, 5000))
    speed: float = parameter(0.3, "at most", "m/s", SPEED)
    acceleration: float = parameter(0.3, "at most", "m/s²", (0.001, 100))
    seed: int = parameter(0, "chooses the waypoints", "", (0, 2**31))

    def trajectory(self, start: Array) -> Trajectory:
        rng, points = np.random.default_rng(self.seed), [np.zeros(4)]
        size = np.array([self.length, self.width, self.height, 0.0])
        for choices in size * rng.uniform(-0.5, 0.5, (self.waypoints, _CHOICES, 4)):
            points.append(choices[np.linalg.norm(choices - points[-1], axis=1).argmax()])
        poses = np.array(points)
        legs = np.linalg.norm(np.diff(poses, axis=0), axis=1) ** 0.5
        legs[[0, -1]] *= 1.5  # time to start and to stop
        times = np.append(0.0, np.cumsum(legs))
        at = _through(times, poses).at(np.linspace(0, times[-1], 50 * len(times)))
        speed, push = (np.linalg.norm(at[:, row], axis=1).max() for row in (VELOCITY, ACCELERATION))
        times *= max(speed / self.speed, np.sqrt(push / self.acceleration))
        check_duration(times[-1])
        return _through(times, poses)


def _through(times: Array, poses: Array) -> Trajectory:
    """With the slope and bend of the parabola through each point and its neighbours."""
    velocities, accelerations = np.gradient(poses, times, axis=0), np.zeros_like(poses)
    secants = np.diff(poses, axis=0) / np.diff(times)[:, None]
    accelerations[1:-1] = 2 * np.diff(secants, axis=0) / (times[2:] - times[:-2])[:, None]
    velocities[[0, -1]] = 0.0
    return Trajectory.from_points(times, poses, velocities, accelerations)
