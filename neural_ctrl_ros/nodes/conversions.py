"""Numbers into ROS messages."""

import math
from collections.abc import Sequence
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.serialization import deserialize_message
from trajectory_msgs.msg import MultiDOFJointTrajectory

from neural_ctrl_ros.nodes.trajectory_wire import encode
from neural_ctrl_ros.trajectories.trajectory import Trajectory


def time_message(nanoseconds: int) -> Any:
    seconds, rest = divmod(nanoseconds, 1_000_000_000)
    return Time(sec=seconds, nanosec=rest)


def stamp_message(seconds: float) -> Any:
    return time_message(round(seconds * 1e9))


def set_state(odometry: Any, state: Sequence[float]) -> None:
    pose, twist = odometry.pose.pose, odometry.twist.twist
    p, q, v, w = pose.position, pose.orientation, twist.linear, twist.angular
    p.x, p.y, p.z, q.w, q.x, q.y, q.z, v.x, v.y, v.z, w.x, w.y, w.z = state


def set_pose(position: Any, orientation: Any, pose: Sequence[float]) -> None:
    position.x, position.y, position.z, yaw = pose
    orientation.w, orientation.z = math.cos(yaw / 2), math.sin(yaw / 2)


def set_wrench(message: Any, command: Sequence[float]) -> None:
    f, t = message.wrench.force, message.wrench.torque
    f.x, f.y, f.z, t.x, t.y, t.z = command[:6]


def set_attitude_thrust(message: Any, command: Sequence[float], mass: float) -> None:
    q = message.orientation
    q.w, q.x, q.y, q.z, message.angular_velocity.z = command[6:]
    message.linear_acceleration.z = command[2] / mass


def trajectory_message(trajectory: Trajectory | None) -> Any:
    """Without a stamp or a frame. No trajectory means: stop and hold."""
    return deserialize_message(encode(trajectory), MultiDOFJointTrajectory)
