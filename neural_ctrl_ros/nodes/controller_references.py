"""The controller node's three ways of being told where to go."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.messages import axes_of, pose_of
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.nodes.trajectory_wire import Received, decode
from neural_ctrl_ros.nodes.wiring import NEWEST, RELIABLE, subscribe
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.trajectories.trajectory import MAX_POINTS, Trajectory

_SMALL = 2_000  # bytes, about ten points; more would hold up a step, and go to a thread
_LARGEST = 200 * MAX_POINTS
_LEVEL = 1e-3  # squared sine of half the tilt


class References:
    """Exists only while the node is active, so that nothing older is ever followed."""

    def __init__(
        self, node: Any, loop: ControlLoop, keep_height: bool, on_events: Callable[[], None]
    ) -> None:
        self._node, self._loop, self._on_events = node, loop, on_events
        self._keep_height = keep_height
        self._decoder = ThreadPoolExecutor(1, "trajectory")
        self._received = self._followed = 0  # counts, which keep references in their order
        self._frame = ""  # the odometry's
        self._unchecked_frame = ""  # that of a reference which came before any odometry
        self._refusal = ""
        self._subscriptions = [
            subscribe(node, topics.TRAJECTORY, self._on_trajectory, RELIABLE, raw=True),
            subscribe(node, topics.GOAL_POSE, self._on_goal, RELIABLE),
            subscribe(node, topics.CMD_VEL, self._on_velocity, NEWEST),
        ]

    def close(self) -> None:
        self._followed = self._received = self._received + 1
        self._decoder.shutdown(wait=False, cancel_futures=True)
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def use_frame(self, frame: str) -> None:
        """Call it before the step, which would follow a reference that is waiting."""
        self._frame = frame.lstrip("/")
        if self._frame and self._unchecked_frame:
            waiting, self._unchecked_frame = self._unchecked_frame, ""
            if waiting != self._frame:
                self._loop.brake()
                self._try("trajectory", partial(self._check_frame, waiting))

    def _on_trajectory(self, data: bytes) -> None:
        self._received += 1
        if len(data) <= _SMALL:
            self._followed = self._received
            self._try("trajectory", lambda: self._follow(*_decode(data)))
            return
        number, executor = self._received, self._node.executor
        # Decoding is skipped if something newer arrives first.
        future = self._decoder.submit(lambda: _decode(data) if number == self._received else None)
        future.add_done_callback(lambda done: executor.create_task(self._on_decoded, number, done))

    def _on_decoded(self, number: int, decoded: Future[Any]) -> None:
        if number > self._followed and (decoded.exception() or decoded.result()):
            self._followed = number
            self._try("trajectory", lambda: self._follow(*decoded.result()))

    def _on_goal(self, message: Any) -> None:
        self._followed = self._received = self._received + 1
        self._try("goal_pose", partial(self._go_to, message))

    def _on_velocity(self, message: Any) -> None:
        in_world = bool(self._frame) and message.header.frame_id.lstrip("/") == self._frame
        self._try("cmd_vel", partial(self._loop.nudge, axes_of(message.twist), in_world))

    def _follow(self, stamp: float, frame: str, trajectory: Trajectory | None) -> None:
        if trajectory is None:
            self._loop.brake()
        else:
            self._check_frame(frame)
            self._loop.follow(trajectory, stamp or None)
            self._note_frame(frame)

    def _go_to(self, message: Any) -> None:
        self._check_frame(message.header.frame_id)
        q = message.pose.orientation
        x, y, z, yaw = pose_of(message.pose.position, q)
        if z == 0 and self._keep_height:
            if not self._loop.memory.heard:
                raise InputError("it keeps the present height, and there is no odometry yet")
            z = self._loop.target[2]
        self._loop.go_to((x, y, z, yaw))
        self._note_frame(message.header.frame_id)
        if q.x**2 + q.y**2 > _LEVEL:
            self._loop.record("ignored", "goal_pose: roll and pitch; only the heading is used")

    def _check_frame(self, frame: str) -> None:
        if frame and self._frame and frame.lstrip("/") != self._frame:
            raise InputError(f"its frame is '{frame}': send it in '{self._frame}'")

    def _note_frame(self, frame: str) -> None:
        self._unchecked_frame = "" if self._loop.memory.heard else frame.lstrip("/")

    def _try(self, topic: str, action: Callable[[], None]) -> None:
        try:
            action()
            self._refusal = ""
        except InputError as error:
            refusal = f"{topic}: {error}"
            if topic != "cmd_vel" or refusal != self._refusal:
                self._loop.record("refused", refusal, topic=topic)
            self._refusal = refusal
        self._on_events()


def _decode(data: bytes) -> Received:
    if len(data) > _LARGEST:
        raise InputError(f"it is {len(data) / 1e6:.0f} MB; the limit is {MAX_POINTS:,} points")
    received = decode(data)
    if trajectory := received.trajectory:
        _ = trajectory.extent, trajectory.checksum  # worked out here, and not between two steps
    return received
