"""The `trajectory` node: plans a path from where the vehicle is, and starts, pauses or ends it."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from rclpy.node import Node
from std_srvs.srv import Trigger

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.events import event_in
from neural_ctrl_ros.logs.messages import pose_of, seconds_of
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.nodes.conversions import stamp_message, trajectory_message
from neural_ctrl_ros.nodes.diagnostics import OK, WARN, Diagnostics, Health
from neural_ctrl_ros.nodes.parameters import NODE_OPTIONS, Parameters
from neural_ctrl_ros.nodes.runner import run_node
from neural_ctrl_ros.nodes.wiring import (
    HISTORY,
    NEWEST,
    RELIABLE,
    Inbox,
    publisher,
    steady_timer,
    subscribe,
)
from neural_ctrl_ros.signals.log import Event
from neural_ctrl_ros.stacks.node_settings import TrajectoryNodeSettings
from neural_ctrl_ros.stacks.texts import path_from_text
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import changed, flatten
from neural_ctrl_ros.trajectories.fence import Fence, check_inside
from neural_ctrl_ros.trajectories.paths import plan
from neural_ctrl_ros.trajectories.playback import START_LEAD, Phase, Playback
from neural_ctrl_ros.trajectories.trajectory import Trajectory
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

_PATIENCE = 1.0  # s to wait for odometry, and for the controller to be listening
_SECONDS_A_POINT = 4e-4  # allowed for building, sending and decoding a long trajectory
_NO_CONTROLLER = "no controller is active"
# After any of these the controller no longer follows our path.
_ENDINGS = (
    "started",
    "deactivated",
    "disengaged",
    "goal",
    "nudge",
    "brake",
    "hold",
    "land",
    "stop",
)
_UNDER_WAY = ("trajectory", "goal", "nudge", "brake", "reminder")  # too late to start by itself


class TrajectoryNode(Node):
    def __init__(self) -> None:
        super().__init__("trajectory", **NODE_OPTIONS)
        defaults = TrajectoryNodeSettings()
        changeable = flatten(defaults).keys() - {"vehicle", "autostart"}
        self._settings = Parameters(self, self._on_change).read(defaults, changeable)
        self._vehicle = load_vehicle(self._settings.vehicle)
        self._shape = path_from_text(self._settings.path)
        Trajectory.from_points([0.0], np.zeros((1, 4))).at(0.0)  # compile before the first request
        self._playback = Playback()
        self._autostart = self._settings.autostart
        self._time, self._frame, self._problem = 0.0, "", ""
        self._blocked = _NO_CONTROLLER
        self._axes = "x,y,z,yaw"  # that the controller controls
        self._fence = self._settings.fence  # the controller's
        self._position_lost = self._restarting = self._halted = False
        self._lead = START_LEAD  # s from sending the present path until it takes effect
        self._sent: list[float] = []  # start times that the controller has yet to confirm

        self._created_ns = time.time_ns()
        self._started: Event | None = None
        self._history_timer = steady_timer(self, _PATIENCE, self._start_by_itself)
        self._history_timer.cancel()

        self._odometry = Inbox(self, topics.ODOM, NEWEST)
        self._publisher = publisher(self, topics.TRAJECTORY, RELIABLE)
        subscribe(self, topics.CONTROLLER_EVENTS, self._on_event, HISTORY)
        for action in (self._start, self._pause, self._resume, self._abort):
            self.create_service(Trigger, f"~/{action.__name__[1:]}", partial(self._serve, action))
        Diagnostics(self, self._vehicle.name, self._health)

    def finish(self) -> None:
        """The controller holds the whole trajectory, and carries on with it."""

    def _on_change(self, changes: dict[str, Any]) -> None:
        settings = changed(self._settings, changes, "trajectory parameters")
        self._shape, self._settings = path_from_text(settings.path), settings

    def _serve(self, action: Callable[[], str], request: Any, response: Any) -> Any:
        try:
            response.success, response.message = True, action()
        except InputError as error:
            response.success, response.message = False, str(error)
        self._problem = "" if response.success else response.message
        return response

    def _start(self) -> str:
        if not self.count_publishers(self.resolve_topic_name(topics.CONTROLLER_EVENTS.name)):
            raise InputError(_NO_CONTROLLER)  # one that is killed cannot say so
        if self._blocked:
            raise InputError(self._blocked)
        pose = self._look()
        if self._playback.phase(self._time) is Phase.RUNNING:
            raise InputError("a path is running: pause or abort it first")
        path = self._plan(pose)
        self._lead = START_LEAD + len(path.knots) * _SECONDS_A_POINT
        self._begin(path, self._time + self._lead)
        return f"started: {path.duration:.1f} s"

    def _pause(self) -> str:
        self._look()
        self._send(*self._playback.pause(self._time + START_LEAD))
        return "pausing"

    def _resume(self) -> str:
        if self._position_lost and self._halted:
            raise InputError("the odometry has no x and y yet")
        self._look()
        self._send(*self._playback.resume(self._time + self._lead))
        return "resuming"

    def _abort(self) -> str:
        self._playback.abort()
        self._publisher.publish(trajectory_message(None))
        return "aborted"

    def _plan(self, pose: Array) -> Trajectory:
        path = plan(self._shape, pose, self._vehicle.limits, self._settings.fence)
        controlled = [axis in self._controlled() for axis in "xyz"]
        try:
            check_inside(self._fence, path.times, np.where(controlled, path.poses[:, :3], np.nan))
        except InputError as error:
            raise InputError(f"{error}; see the controller's fence and reach") from None
        if self._position_lost and np.ptp(path.poses[:, :2], axis=0).any():
            raise InputError("the path moves along x or y, and the odometry has neither")
        return path

    def _controlled(self) -> set[str]:
        return set(self._axes.split(",")) - ({"x", "y"} if self._position_lost else set())

    def _begin(self, path: Trajectory, start: float) -> None:
        self._playback.start(path, start)
        self._halted = False
        self._send(start, path)

    def _send(self, start: float, trajectory: Trajectory) -> None:
        message = trajectory_message(trajectory)
        message.header.stamp, message.header.frame_id = stamp_message(start), self._frame
        self._sent.append(seconds_of(message.header.stamp))
        self._publisher.publish(message)

    def _look(self) -> Array:
        """The pose in the next odometry: one that is waiting may be of any age."""
        self._odometry.messages()
        deadline = time.monotonic() + _PATIENCE
        while not (messages := self._odometry.messages()):
            if time.monotonic() > deadline:
                raise InputError(f"no odometry arrives on {self._odometry.name}")
            time.sleep(0.002)
        header, pose = messages[-1].header, messages[-1].pose.pose
        self._time, self._frame = seconds_of(header.stamp), header.frame_id
        values = np.array(pose_of(pose.position, pose.orientation))
        if not {"x", "y"} & self._controlled():
            values[:2] = np.nan_to_num(values[:2], posinf=0, neginf=0)  # as the controller does
        if not np.isfinite(values).all():
            raise InputError("the odometry's pose is not finite")
        return values

    def _on_event(self, message: Any, info: dict[str, int]) -> None:
        if not (event := event_in(message)):
            return
        self._track_controller(event)
        refused = event.kind == "refused" and event.message.startswith("trajectory")
        ours = event.kind == "trajectory" and event.data["start"] in self._sent
        if ours:
            del self._sent[: self._sent.index(event.data["start"]) + 1]
        elif refused and self._sent:
            self._sent.clear()
            self._playback.abort()
            self._problem = f"the controller refused the {event.message}"
        elif event.kind in ("position_lost", "position_found"):
            self._playback.halt(event.time)
            self._restarting, self._halted = True, self._halted or event.kind == "position_lost"
        elif event.kind == "started" and self._restarting:
            self._restarting = False
        elif event.kind in (*_ENDINGS, "trajectory"):
            self._playback.abort()
        elif event.data.get("fault") == "jump":
            self._playback.shift(np.array(event.data["pose"]))
        self._autostart &= event.kind not in _UNDER_WAY
        if event.kind == "started" and self._autostart:
            self._started = event
            if info["source_timestamp"] > self._created_ns:
                self._start_by_itself()
            else:  # the rest of the history tells whether we are only being restarted
                self._history_timer.reset()

    def _start_by_itself(self) -> None:
        self._history_timer.cancel()
        if self._autostart and (event := self._started):
            self._autostart = False
            self._await_controller()
            self._begin(self._plan(np.array(event.data["pose"])), event.time + START_LEAD)

    def _track_controller(self, event: Event) -> None:
        parameters = event.data.get("parameters") or event.data.get("changes", {})
        self._axes = parameters.get("axes", self._axes)
        self._position_lost = event.data.get("position_lost", self._position_lost)
        if event.kind in ("position_lost", "position_found", "activated"):
            self._position_lost = event.kind == "position_lost"
        if "fence" in event.data:
            self._fence = Fence.model_construct(**event.data["fence"])
        elif event.kind == "parameters":
            self._fence = self._settings.fence  # it may be wider now; the controller checks too
        if event.kind in ("started", "cleared") or event.data.get("takes_references"):
            self._blocked = ""
        elif event.kind in ("activated", "engaged"):
            self._blocked = "the controller has no odometry yet"
        elif event.kind in ("deactivated", "disengaged"):
            self._blocked = f"the controller is {event.kind}"
        elif event.kind in ("hold", "land", "stop"):
            self._blocked = f"the supervisor is in {event.kind}: {event.message}"

    def _await_controller(self) -> None:
        """Until every subscription that the graph knows of is matched with our publisher."""
        deadline = time.monotonic() + 10 * _PATIENCE
        while time.monotonic() < deadline:
            known = self.get_subscriptions_info_by_topic(self._publisher.topic_name)
            listening = any(info.node_name != "recorder" for info in known)
            if listening and self._publisher.get_subscription_count() >= len(known):
                return
            time.sleep(0.01)

    def _health(self) -> Health:
        for odometry in self._odometry.messages():
            self._time = seconds_of(odometry.header.stamp)
        phase = self._playback.phase(self._time)
        progress = 0.0 if phase is Phase.IDLE else self._playback.progress(self._time)
        values = {"phase": phase.value, "progress_s": progress}
        return Health(WARN if self._problem else OK, self._problem or phase.value, values)


def main() -> None:
    run_node(TrajectoryNode)


if __name__ == "__main__":
    main()
