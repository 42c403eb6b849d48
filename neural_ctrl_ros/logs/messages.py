"""Numbers out of ROS messages. These read rclpy's objects and those of a bag reader alike."""

from typing import Any

from neural_ctrl_ros.maths.rotations import Quat, normalised, yaw_of
from neural_ctrl_ros.maths.vectors import Vec3


def seconds_of(stamp: Any) -> float:
    return (stamp.sec * 1_000_000_000 + stamp.nanosec) / 1e9


def state_of(odometry: Any) -> tuple[float, ...]:
    pose, twist = odometry.pose.pose, odometry.twist.twist
    p, q, v, w = pose.position, pose.orientation, twist.linear, twist.angular
    return (p.x, p.y, p.z, q.w, q.x, q.y, q.z, v.x, v.y, v.z, w.x, w.y, w.z)


def pose_of(position: Any, orientation: Any) -> tuple[float, float, float, float]:
    """x, y, z and yaw. A quaternion left at zero counts as no rotation."""
    q = Quat(orientation.w, Vec3(orientation.x, orientation.y, orientation.z))
    return (position.x, position.y, position.z, yaw_of(normalised(q)) if q.w or any(q.v) else 0.0)


def command_of(message: Any, mass: float) -> tuple[float, ...]:
    """Command values from a WrenchStamped, or from the Imu of `cmd_attitude_thrust`."""
    if hasattr(message, "wrench"):
        f, t = message.wrench.force, message.wrench.torque
        return (f.x, f.y, f.z, t.x, t.y, t.z, 0.0, 0.0, 0.0, 0.0, 0.0)
    q, thrust = message.orientation, mass * message.linear_acceleration.z
    return (0.0, 0.0, thrust, 0.0, 0.0, 0.0, q.w, q.x, q.y, q.z, message.angular_velocity.z)
