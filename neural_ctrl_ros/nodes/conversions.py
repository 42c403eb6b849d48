"""Numbers into ROS messages, and trajectories both ways."""

import math
from collections.abc import Sequence
from typing import Any

from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import Transform, Twist
from trajectory_msgs.msg import MultiDOFJointTrajectory, MultiDOFJointTrajectoryPoint

from neural_ctrl_ros.trajectories.trajectory import Trajectory


def time_message(nanoseconds: int, cls: Any = Time) -> Any:
    seconds, rest = divmod(nanoseconds, 1_000_000_000)
    return cls(sec=seconds, nanosec=rest)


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
    message = MultiDOFJointTrajectory(joint_names=["base_link"])
    for time, *values in trajectory.knots.tolist() if trajectory else ():
        transform = Transform()
        set_pose(transform.translation, transform.rotation, values[:4])
        message.points.append(
            MultiDOFJointTrajectoryPoint(
                transforms=[transform],
                velocities=[_twist(values[4:8])],
                accelerations=[_twist(values[8:])],
                time_from_start=time_message(round(time * 1e9), Duration),
            )
        )
    return message


def _twist(values: Sequence[float]) -> Any:
    twist = Twist()
    twist.linear.x, twist.linear.y, twist.linear.z, twist.angular.z = values
    return twist
