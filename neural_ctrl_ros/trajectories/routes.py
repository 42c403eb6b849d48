"""Paths of straight legs, with a stop at each corner."""

from abc import abstractmethod
from typing import Literal

import numpy as np
from pydantic import Field, model_validator

from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.trajectories.shapes import SIZE, SPEED, Heading, Shape
from neural_ctrl_ros.trajectories.timing import straight_move
from neural_ctrl_ros.trajectories.trajectory import (
    MAX_POINTS,
    Trajectory,
    check_duration,
    joined,
)
from neural_ctrl_ros.vehicles.motion import YAW

COORDINATE = (-1e7, 1e7)
MAX_WAYPOINTS = MAX_POINTS - 1000  # leaves room for the way to the first
_ANY = (-1e12, 1e12)  # but not so large that a difference overflows


class Route(Shape):
    speed: float = parameter(0.2, "speed along each leg", "m/s", SPEED)
    acceleration: float = parameter(0.2, "peak, when starting and stopping", "m/s²", (0.001, 100))
    yaw_rate: float = parameter(0.4, "speed of turns", "rad/s", (0.001, 20))
    heading: Heading = parameter("fixed", "turn to face each leg, or keep the heading")

    @abstractmethod
    def corners(self, start: Array) -> Array:
        """Rows of x, y, z and yaw, for a vehicle at the pose `start`."""

    def trajectory(self, start: Array) -> Trajectory:
        legs, duration = [Trajectory.from_points([0.0], [start])], 0.0
        for corner in self.corners(start):
            here = legs[-1].poses[-1]
            stops = [corner]
            if self.heading == "path":
                dx, dy = corner[:2] - here[:2]
                yaw = np.arctan2(dy, dx) if np.hypot(dx, dy) > 0.05 else here[YAW]
                stops = [np.append(here[:3], yaw), np.append(corner[:3], yaw)]
            for stop in stops:
                legs.append(self.leg(legs[-1].poses[-1], stop))
                duration += legs[-1].duration
                check_duration(duration)
        return joined(legs)

    def leg(self, start: Array, end: Array) -> Trajectory:
        return straight_move(start, end, self.speed, self.acceleration, self.yaw_rate)


class Square(Route):
    shape: Literal["square"] = "square"
    side: float = parameter(1.0, "length of a side", "m", SIZE)
    laps: int = parameter(1, "how many times round", "", (1, 500))

    def corners(self, start: Array) -> Array:
        lap = [(1, 0, 0, 0), (1, 1, 0, 0), (0, 1, 0, 0), (0, 0, 0, 0)]
        return self.side * np.array([lap[-1], *lap * self.laps], float)


class Lawnmower(Route):
    shape: Literal["lawnmower"] = "lawnmower"
    length: float = parameter(4.0, "length of a lane", "m", SIZE)
    spacing: float = parameter(1.0, "distance to the next lane, on the left", "m", (-1000, 1000))
    lanes: int = parameter(4, "number of lanes", "", (1, 1000))

    def corners(self, start: Array) -> Array:
        return np.array(
            [
                (self.length * ((lane + end) % 2), self.spacing * lane, 0.0, 0.0)
                for lane in range(self.lanes)
                for end in (0, 1)
            ]
        )


class Place(Settings):
    x: float = parameter(..., "east, or forward on a relative path", "m", COORDINATE)
    y: float = parameter(..., "north, or left", "m", COORDINATE)
    z: float = parameter(..., "up", "m", COORDINATE)
    yaw: float | None = parameter(None, "heading; if left out, it stays as it was", "rad", _ANY)


class Waypoint(Place):
    time: float | None = parameter(
        None, "when to pass it; give it for all points or none", "s", _ANY
    )


class Waypoints(Route):
    """Stops at each point, unless the points have times."""

    shape: Literal["waypoints"] = "waypoints"
    relative: bool = parameter(False, "the origin is the vehicle's pose at start, not the world's")
    points: list[Waypoint] = Field(min_length=1, max_length=MAX_WAYPOINTS)

    @model_validator(mode="after")
    def _all_timed_or_none(self) -> "Waypoints":
        if len({point.time is None for point in self.points}) > 1:
            raise ValueError("give a time for every point, or for none")
        return self

    def corners(self, start: Array) -> Array:
        rows, yaw = [], start[YAW]
        for point in self.points:
            yaw = yaw if point.yaw is None else point.yaw
            rows.append((point.x, point.y, point.z, yaw))
        return np.array(rows)

    def trajectory(self, start: Array) -> Trajectory:
        if self.points[0].time is None:
            return super().trajectory(start)
        times = np.array([point.time for point in self.points], float)
        return Trajectory.from_points(times - times[0], self.corners(start))


class GoTo(Place, Route):
    shape: Literal["go_to"] = "go_to"
    relative: bool = parameter(False, "the origin is the vehicle's pose at start, not the world's")

    def corners(self, start: Array) -> Array:
        return np.array([(self.x, self.y, self.z, start[YAW] if self.yaw is None else self.yaw)])
