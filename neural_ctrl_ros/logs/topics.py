"""Every topic, declared once: for the nodes, the recorder, the bag reader and the docs."""

from typing import NamedTuple


class Topic(NamedTuple):
    name: str
    type: str
    publisher: str
    meaning: str
    latched: bool = False
    recorded: bool = True


_ODOMETRY, _WRENCH = "nav_msgs/msg/Odometry", "geometry_msgs/msg/WrenchStamped"
_POSE, _TEXT = "geometry_msgs/msg/PoseStamped", "std_msgs/msg/String"

ODOM = Topic(
    "odom",
    _ODOMETRY,
    "a bridge, or your estimator",
    "The state, with the twist in the child frame. Each message triggers one control step.",
)
TRAJECTORY = Topic(
    "trajectory",
    "trajectory_msgs/msg/MultiDOFJointTrajectory",
    "trajectory, or you",
    "The reference, all in the odometry's frame, timed from its stamp (zero means now). "
    "Velocities and accelerations are optional. No points means stop and hold.",
)
GOAL_POSE = Topic("goal_pose", _POSE, "RViz, Foxglove, or you", "Go there smoothly, and stay.")
CMD_VEL = Topic(
    "cmd_vel",
    "geometry_msgs/msg/TwistStamped",
    "a joystick",
    "Nudges the held pose: forward, left, up and yaw, or along the world's axes if its frame is "
    "the odometry's. Lapses after `nudge_time`.",
)
CMD_WRENCH = Topic(
    "cmd_wrench",
    _WRENCH,
    "controller",
    "The command in the body frame, stamped as the odometry that it answers.",
)
CMD_ATTITUDE_THRUST = Topic(
    "cmd_attitude_thrust",
    "sensor_msgs/msg/Imu",
    "controller",
    "The command for a vehicle whose autopilot keeps the attitude loop. `orientation` is the "
    "attitude, `angular_velocity.z` the yaw rate about the world's vertical, and "
    "`linear_acceleration.z` the thrust divided by the vehicle file's mass.",
)
CMD_THRUSTERS = Topic(
    "cmd_thrusters",
    "std_msgs/msg/Float64MultiArray",
    "controller",
    "The same command as newtons for each thruster or rotor, in the vehicle file's order.",
    recorded=False,
)
SHADOW_WRENCH = Topic(
    "shadow/cmd_wrench",
    _WRENCH,
    "controller",
    "What the chosen law would command, while its authority is not full.",
)
SHADOW_ATTITUDE_THRUST = Topic(
    "shadow/cmd_attitude_thrust",
    CMD_ATTITUDE_THRUST.type,
    "controller",
    "Likewise, for a vehicle that is commanded by attitude.",
)
REFERENCE = Topic("reference", _POSE, "controller", "The pose asked for at each step.")
APPLIED_WRENCH = Topic(
    "applied_wrench",
    _WRENCH,
    "a bridge, or your driver",
    "What the actuators were really given, through the nominal vehicle file. The imaginary world "
    "learns from it instead of the command, if anything publishes it, unless the vehicle is "
    "commanded by attitude.",
)
APPLIED_ATTITUDE_THRUST = Topic(
    "applied_attitude_thrust",
    CMD_ATTITUDE_THRUST.type,
    "a bridge, or your driver",
    "Likewise, for a vehicle that is commanded by attitude: what its autopilot was asked for.",
)
APPLIED_THRUSTERS = Topic(
    "applied_thrusters",
    CMD_THRUSTERS.type,
    "a bridge",
    "`applied_wrench` as newtons for each thruster.",
    recorded=False,
)
BATTERY = Topic(
    "battery", "sensor_msgs/msg/BatteryState", "a bridge", "As the vehicle measures it."
)
MOCAP_POSE = Topic(
    "mocap_pose",
    _POSE,
    "your motion capture",
    "Screened and passed to the vehicle by a bridge whose `external` is `pose`.",
)
EXTERNAL_ODOM = Topic(
    "external_odom",
    _ODOMETRY,
    "your DVL or visual odometry",
    "Passed to the vehicle by a bridge whose `external` is `odometry`.",
)
ENGAGED = Topic(
    "engaged",
    "std_msgs/msg/Bool",
    "a bridge, or your driver",
    "Whether commands reach the vehicle. Heeded if `require_engage` is set.",
    latched=True,
)
CONTROLLER_EVENTS = Topic(
    "controller_events",
    _TEXT,
    "controller",
    "One JSON object for each configuration, parameter change, reference, model, engagement and "
    "fault: `time`, `step` (the first that it affected), `kind`, `message` and `data`. "
    "Every 1,000th is a `reminder` of the configuration, for readers that start late.",
    latched=True,
)
LAW_STATE = Topic(
    "law_state",
    _TEXT,
    "controller",
    "Each second, what the law has learned, as JSON: `time` and `values`.",
)
MODEL = Topic(
    "model",
    "std_msgs/msg/UInt8MultiArray",
    "imaginary_world",
    "The result of each round of training, as the bytes of an `.npz`. The layout's label names "
    "the law that its weights are for.",
    latched=True,
)
GROUND_TRUTH = Topic("ground_truth", _ODOMETRY, "simulator", "The true state, without noise.")
TICK = Topic(
    "tick",
    "builtin_interfaces/msg/Time",
    "simulator",
    "In lock-step, a step that has no odometry.",
    recorded=False,
)
HORIZON = Topic(
    "horizon",
    "std_msgs/msg/Float64",
    "imaginary_world, controller",
    "In lock-step, the stamp before which no result of training is still to reach the controller.",
    recorded=False,
)
RECORDED = Topic(
    "recorded",
    "std_msgs/msg/Float64",
    "recorder",
    "In lock-step, the stamp up to which the bag is written.",
    recorded=False,
)
DIAGNOSTICS = Topic(
    "/diagnostics",
    "diagnostic_msgs/msg/DiagnosticArray",
    "every node",
    "Each second: mode and its cause, tracking error, step time, model quality, path progress.",
)

CONFIGURATIONS = ("configured", "reminder")  # the events that hold the whole configuration
TOPICS = tuple(value for value in list(globals().values()) if isinstance(value, Topic))


def command_topic(takes_attitude: bool, shadow: bool = False) -> Topic:
    if takes_attitude:
        return SHADOW_ATTITUDE_THRUST if shadow else CMD_ATTITUDE_THRUST
    return SHADOW_WRENCH if shadow else CMD_WRENCH
