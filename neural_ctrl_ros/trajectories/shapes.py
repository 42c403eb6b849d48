"""Paths with a formula. Each starts at its own origin, at rest, with x forward."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Literal

import numpy as np

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.trajectories.timing import eased
from neural_ctrl_ros.trajectories.trajectory import MAX_DURATION, Trajectory

SIZE = (0.01, 10_000)
SPEED = (0.001, 100)
Heading = Literal["path", "fixed"]


class Shape(Settings):
    relative: bool = parameter(True, "the origin is the vehicle's pose at start, not the world's")

    @abstractmethod
    def trajectory(self, start: Array) -> Trajectory:
        """In the path's own frame, in which the vehicle has the pose `start`."""


class Hold(Shape):
    shape: Literal["hold"] = "hold"
    duration: float = parameter(10.0, "how long to stay", "s", (0.01, MAX_DURATION))

    def trajectory(self, start: Array) -> Trajectory:
        return Trajectory.from_points([0.0, self.duration], np.zeros((2, 4)))


class Periodic(Shape):
    laps: float = parameter(1.0, "how many times round", "", (0.01, 10_000))
    ramp: float = parameter(5.0, "time to reach full speed, and to stop", "s", (0.5, 60))

    def lapping(self, pose_at: Callable[[Array], Array], period: float) -> Trajectory:
        """`pose_at` takes the phase, which grows by 2π a lap."""
        span = self.laps * period
        return Trajectory.from_function(
            lambda t: pose_at(2 * np.pi / period * eased(t, span, self.ramp)), span + self.ramp
        )


class Round(Periodic):
    radius: float = parameter(1.0, "radius", "m", SIZE)
    speed: float = parameter(0.2, "speed along the path", "m/s", SPEED)
    clockwise: bool = parameter(False, "turn to the right")
    heading: Heading = parameter("path", "the nose follows the path, or stays as it was")

    def winding(self, climb: float) -> Trajectory:
        side = -1.0 if self.clockwise else 1.0
        turning = side if self.heading == "path" else 0.0

        def pose_at(phase: Array) -> Array:
            x, y = self.radius * np.sin(phase), side * self.radius * (1 - np.cos(phase))
            return np.column_stack([x, y, climb * phase / (2 * np.pi), turning * phase])

        return self.lapping(pose_at, float(np.hypot(2 * np.pi * self.radius, climb)) / self.speed)


class Circle(Round):
    shape: Literal["circle"] = "circle"

    def trajectory(self, start: Array) -> Trajectory:
        return self.winding(0.0)


class Helix(Round):
    shape: Literal["helix"] = "helix"
    climb: float = parameter(-0.5, "height gained in each lap", "m", (-1000, 1000))

    def trajectory(self, start: Array) -> Trajectory:
        return self.winding(self.climb)


class FigureEight(Periodic):
    shape: Literal["figure_eight"] = "figure_eight"
    length: float = parameter(2.0, "full extent along x", "m", SIZE)
    width: float = parameter(1.0, "full extent along y", "m", SIZE)
    height: float = parameter(0.0, "full extent along z", "m", (0, 1000))
    yaw_swing: float = parameter(0.0, "full extent of the heading", "rad", (0, 2 * np.pi))
    speed: float = parameter(0.3, "peak speed, at the crossing", "m/s", SPEED)

    def trajectory(self, start: Array) -> Trajectory:
        half = np.array([self.length, self.width, self.height, self.yaw_swing]) / 2
        harmonics = np.array([1, 2, 1, 1])
        period = 2 * np.pi * float(np.linalg.norm((half * harmonics)[:3])) / self.speed
        return self.lapping(lambda phase: half * np.sin(np.outer(phase, harmonics)), period)
