"""Telling the control loop where to go: trajectories, goals, a joystick and the brake."""

import math
from collections.abc import Sequence

import numpy as np

from neural_ctrl_ros.loop.events import LoopEvents
from neural_ctrl_ros.loop.reference import make_reference, splice
from neural_ctrl_ros.loop.settings import LoopSettings
from neural_ctrl_ros.maths.records import Array, assign
from neural_ctrl_ros.maths.vectors import Vec3, clip, shortened
from neural_ctrl_ros.safety.faults import Mode
from neural_ctrl_ros.safety.governor import resting_pose
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.trajectories.fence import Fence, check_inside
from neural_ctrl_ros.trajectories.trajectory import Trajectory
from neural_ctrl_ros.vehicles.motion import POSE, YAW
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_FURTHEST_START = 3600.0  # s; a trajectory that starts later than this is on another clock
_FURTHEST_GOAL = 10_000.0  # m
_WILDEST_PACE = 10.0  # times the vehicle's limits


class LoopGuidance(LoopEvents):
    """The part of `ControlLoop` that takes references. A refusal is an `InputError`."""

    def __init__(self, vehicle: Vehicle, settings: LoopSettings) -> None:
        super().__init__()
        self.vehicle, self.settings = vehicle, settings
        self.fence = settings.fence  # narrowed to the reach, once that has a centre
        self._centre: Array | None = None
        self._reference = make_reference()
        self._early: tuple[Trajectory, float | None] | None = None
        Trajectory.from_points([0.0], np.zeros((1, 4))).at(0.0)  # compiles it now, not in flight

    def follow(self, trajectory: Trajectory, start: float | None = None) -> None:
        """Take over from the present reference at the time `start`, or now."""
        self._check_open()
        self._check_fence(trajectory)
        self._check_pace(trajectory)
        if not self.memory.running:  # the next odometry starts afresh; keep this until then
            self._early = (trajectory, start)
            return
        start = self.time if start is None else start
        self._check_reach(trajectory, start)
        self._end_nudge()
        splice(self._reference, self.time, start, trajectory.knots)
        if len(trajectory.knots) == 1:
            self.record("goal", "", start=start, knot=trajectory.knots[0].tolist())
        else:
            message = f"{len(trajectory.knots)} points over {trajectory.duration:.1f} s"
            self.record("trajectory", message, start=start, crc32=trajectory.checksum)

    def go_to(self, pose: Sequence[float] | Array) -> None:
        """Approach x, y, z and yaw at the governor's pace, and stay there."""
        self.follow(Trajectory.from_points([0.0], np.array([pose])))

    def brake(self) -> None:
        """Drop the reference, and hold the pose at which the vehicle comes to rest."""
        self._early = None
        if self.memory.running and self.mode < Mode.HOLD:
            self._come_to_rest()
            self.record("brake", "")

    def nudge(self, velocity: Sequence[float], in_world: bool = False) -> None:
        """Move the held pose: forward, left, up and yaw rate, for `nudge_time` seconds."""
        self._check_open()
        if not all(map(math.isfinite, velocity)):
            raise InputError("it has a value that is not finite")
        reference, limits = self._reference.memory, self.vehicle.limits
        if not self.memory.running or not (any(velocity) or reference.nudge_until > self.time):
            return
        if reference.count:
            raise InputError("a trajectory is running: abort it first")
        forward, left, up = shortened(Vec3(*velocity[:3]), limits.speed)
        c, s = (1.0, 0.0) if in_world else (math.cos(self.pose[YAW]), math.sin(self.pose[YAW]))
        rate = clip(velocity[YAW], limits.yaw_rate)
        reference.nudge[:] = (c * forward - s * left, s * forward + c * left, up, rate)
        reference.nudge_until = self.time + (self.settings.nudge_time if any(velocity) else 0.0)
        # From where the vehicle is being led, so that no distance is ever owed.
        reference.held = self.memory.governor.setpoint[POSE]
        self.record("nudge", "", velocity=reference.nudge.tolist())

    def _centre_fence(self, centre: Array | None) -> None:
        settings, self._centre = self.settings, centre
        self.fence = fence = settings.fence
        if centre is not None:
            (x, y, z), across, up = centre[:3].tolist(), settings.reach, settings.reach_vertical
            self.fence = Fence.model_construct(
                x_min=max(fence.x_min, x - across),
                x_max=min(fence.x_max, x + across),
                y_min=max(fence.y_min, y - across),
                y_max=min(fence.y_max, y + across),
                z_max=min(fence.z_max, z + up),
                max_depth=min(fence.max_depth, up - z),
            )
        assign(self.memory.supervisor.fence, self.fence)

    def _come_to_rest(self) -> None:
        pose = np.zeros(4)
        resting_pose(self.memory.governor, self.fence, pose)
        self._reference.hold(pose)

    def _end_nudge(self) -> None:
        if self._reference.memory.nudge_until > -math.inf:
            self._come_to_rest()

    def _follow_early(self) -> None:
        if self._early is not None:
            early, self._early = self._early, None
            try:
                self.follow(*early)
            except InputError as error:
                self.record("refused", f"trajectory: {error}")

    def _check_open(self) -> None:
        if not self.memory.engaged:
            raise InputError("the vehicle is not engaged")
        if self.mode >= Mode.HOLD:
            raise InputError(f"the supervisor is in {self.mode.name.lower()}: {self.cause}")

    def _check_fence(self, trajectory: Trajectory) -> None:
        try:
            check_inside(self.fence, np.zeros(2), self._controlled(trajectory.extent))
        except InputError:  # again, to say where it first leaves
            times, poses = trajectory.outline()
            check_inside(self.fence, times, self._controlled(poses))

    def _check_pace(self, trajectory: Trajectory) -> None:
        """The first point is carried a little way at its own rates."""
        first, limits = trajectory.knots[0], self.vehicle.limits
        for name, value in (
            ("speed", math.hypot(*first[5:8])),
            ("acceleration", math.hypot(*first[9:12])),
        ):
            if value > _WILDEST_PACE * getattr(limits, name):
                raise InputError(
                    f"it starts with the {name} {value:.3g}, and the vehicle's limits.{name} is "
                    f"{getattr(limits, name):g}: check its units and times"
                )

    def _check_reach(self, trajectory: Trajectory, start: float) -> None:
        over = start + trajectory.duration < self.time - 1 and len(trajectory.knots) > 1
        if over or not -math.inf < start < self.time + _FURTHEST_START:
            raise InputError(
                f"its stamp is {start - self.time:+.0f} s from the odometry's: use one clock"
            )
        distance = np.nanmax(np.abs(self._controlled(trajectory.poses[:1] - self.pose)), initial=0)
        if distance > _FURTHEST_GOAL:
            raise InputError(
                f"it starts {distance:.0f} m away; the limit is {_FURTHEST_GOAL:.0f} m"
            )

    def _controlled(self, poses: Array) -> Array:
        return np.where(self.memory.axes[:3] > 0, poses[:, :3], np.nan)
