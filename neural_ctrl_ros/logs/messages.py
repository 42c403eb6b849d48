"""Numbers out of ROS messages. These read rclpy's objects and those of a bag reader alike."""

from typing import Any

import numpy as np

from neural_ctrl_ros.maths.rotations import Quat, normalised, yaw_of
from neural_ctrl_ros.maths.vectors import Vec3, dot
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.trajectories.trajectory import Trajectory


def seconds_of(stamp: Any) -> float:
    return (stamp.sec * 1_000_000_000 + stamp.nanosec) / 1e9


def state_of(odometry: Any) -> tuple[float, ...]:
    pose, twist = odometry.pose.pose, odometry.twist.twist
    p, q, v, w = pose.position, pose.orientation, twist.linear, twist.angular
    return (p.x, p.y, p.z, q.w, q.x, q.y, q.z, v.x, v.y, v.z, w.x, w.y, w.z)


def pose_of(position: Any, orientation: Any) -> tuple[float, float, float, float]:
    """x, y, z and yaw. A quaternion left at zero counts as no rotation."""
    q = Quat(orientation.w, Vec3(orientation.x, orientation.y, orientation.z))
    turned = q.w * q.w + dot(q.v, q.v) != 0  # the squares of tiny values are zero too
    return (position.x, position.y, position.z, yaw_of(normalised(q)) if turned else 0.0)


def command_of(message: Any, mass: float) -> tuple[float, ...]:
    """Command values from a WrenchStamped, or from the Imu of `cmd_attitude_thrust`."""
    if hasattr(message, "wrench"):
        f, t = message.wrench.force, message.wrench.torque
        return (f.x, f.y, f.z, t.x, t.y, t.z, 0.0, 0.0, 0.0, 0.0, 0.0)
    q, thrust = message.orientation, mass * message.linear_acceleration.z
    return (0.0, 0.0, thrust, 0.0, 0.0, 0.0, q.w, q.x, q.y, q.z, message.angular_velocity.z)


def trajectory_of(message: Any) -> Trajectory | None:
    points = message.points
    if not points:
        return None
    if any(len(point.transforms) != 1 for point in points):
        raise InputError("every point needs exactly one transform")
    poses = [pose_of(p.transforms[0].translation, p.transforms[0].rotation) for p in points]
    return Trajectory.from_points(
        [seconds_of(point.time_from_start) for point in points],
        poses,
        _rows([point.velocities for point in points]),
        _rows([point.accelerations for point in points]),
    )


def axes_of(twist: Any) -> tuple[float, float, float, float]:
    return (twist.linear.x, twist.linear.y, twist.linear.z, twist.angular.z)


def _rows(twists: list[Any]) -> Any:
    """A derivative that some points lack is worked out afresh for all of them."""
    return np.array([axes_of(twist[0]) for twist in twists]) if all(twists) else None
