"""The `stonefish_bridge` node: stonefish_ros2's odometry in, its thruster set-points out."""

import json
import math
import posixpath
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from geometry_msgs.msg import Vector3
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nav_msgs.msg import Odometry
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import Trigger

from neural_ctrl_ros.bridges.frames import swap_state, swap_world
from neural_ctrl_ros.bridges.stonefish import wrapper
from neural_ctrl_ros.bridges.stonefish.export import START, export_stonefish, underwater
from neural_ctrl_ros.bridges.stonefish.surroundings import Surroundings, check_scenario
from neural_ctrl_ros.bridges.stonefish.thrusters import ThrusterFeed
from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.messages import command_of, seconds_of, state_of
from neural_ctrl_ros.nodes.conversions import set_state
from neural_ctrl_ros.nodes.diagnostics import OK, WARN, Diagnostics, Health
from neural_ctrl_ros.nodes.parameters import NODE_OPTIONS, Parameters
from neural_ctrl_ros.nodes.runner import Finished, run_node
from neural_ctrl_ros.nodes.simulator_peers import Peers
from neural_ctrl_ros.nodes.wiring import (
    RELIABLE,
    SENSOR,
    deliver,
    publisher,
    steady_timer,
    subscribe,
)
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.stacks.processes import claim_namespace
from neural_ctrl_ros.stacks.shipped.stonefish import StonefishBridgeSettings
from neural_ctrl_ros.stacks.texts import mapping_from_text
from neural_ctrl_ros.support.errors import InputError, RunError
from neural_ctrl_ros.support.files import write_atomically
from neural_ctrl_ros.support.processes import start_program, stop_children
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

_TIME_OUT = 0.6  # s for a command: longer than the slowest odometry's period
_SILENCE = 5.0  # s without odometry that are worth a warning
_END_PATIENCE = 2.0  # s for the controller to let go
_START_PATIENCE = 120.0  # s; a scenario that fails to parse leaves Stonefish running, and silent


class StonefishBridge(Node):
    def __init__(self) -> None:
        super().__init__("stonefish_bridge", **NODE_OPTIONS)
        self._settings = settings = Parameters(self).read(StonefishBridgeSettings())
        self._vehicle = vehicle = underwater(load_vehicle(settings.vehicle))
        self._feed = ThrusterFeed(
            vehicle.allocation(), vehicle.delay if settings.add_delay else 0.0, _TIME_OUT
        )
        self._surroundings: Surroundings | None = None
        self._start_pose, self._duration = START, math.inf
        if settings.scenario:
            self._load_scenario()
        self._resources = ExitStack()
        self._process: subprocess.Popen[str] | None = None
        self._began: float | None = None  # the first stamp passed on
        self._ready, self._elapsed, self._heard_at = False, 0.0, self._now()
        self._currents: Any = None  # the request that switches them on, for this simulator
        self._end_at = math.inf
        self._deactivation: Any = None
        self._warning = ""
        self._message = Odometry(child_frame_id="base_link")
        self._message.header.frame_id = "odom"

        self._namespace = posixpath.join(self.get_namespace(), settings.simulator).rstrip("/")
        self._thrusters = self.create_publisher(
            Float64MultiArray, self._theirs(settings.thrusters_topic), RELIABLE
        )
        self._claim(self._thrusters.topic_name)
        self._current = self.create_publisher(Vector3, self._theirs(wrapper.CURRENT), RELIABLE)
        self._switch = self.create_client(Trigger, self._theirs(wrapper.ENABLE_CURRENTS))
        self._source = topics.ODOM._replace(name=self._theirs(settings.odometry_topic))
        if self._source.name == self.resolve_topic_name(topics.ODOM.name):
            raise InputError(f"{self._source.name} is this node's output: use another namespace")
        subscribe(self, self._source, self._on_odometry, SENSOR, self._on_simulators)
        self._odometry = publisher(self, topics.ODOM, RELIABLE)
        self._truth = publisher(self, topics.GROUND_TRUTH, RELIABLE)
        subscribe(self, topics.CMD_WRENCH, self._on_command, SENSOR)
        self._lifecycle = self.create_client(ChangeState, "controller/change_state")
        self._peers = Peers(self, settings.wait_for, False, lambda: None)
        steady_timer(self, 0.1, self._on_timer)
        Diagnostics(self, vehicle.name, self._health)

    def finish(self) -> None:
        with self._resources:
            self._thrusters.publish(Float64MultiArray(data=self._feed.forces(math.inf)))
            deliver(self._thrusters, self._odometry, self._truth)
        if self._settings.summary_file and self._surroundings and self._began is not None:
            summary = {"plant": {"current_m_s": self._surroundings.flow.steady.tolist()}}
            write_atomically(Path(self._settings.summary_file), json.dumps(summary).encode())

    def _load_scenario(self) -> None:
        settings = self._settings
        changes = mapping_from_text(settings.changes, "changes")
        scenario = load_scenario(settings.scenario, self._vehicle, changes)
        check_scenario(scenario, settings.scenario, changes)
        self._surroundings = Surroundings(scenario, self._vehicle, settings.seed)
        self._start_pose, self._duration = scenario.start, scenario.duration

    def _theirs(self, name: str) -> str:
        return posixpath.join(self._namespace or "/", name)

    def _claim(self, topic: str) -> None:
        try:
            self._resources.enter_context(claim_namespace(topic))
        except InputError:
            raise InputError(f"another bridge on this computer drives {topic}: end it") from None

    def _now(self) -> float:
        return self.get_clock().now().nanoseconds / 1e9

    def _on_timer(self) -> None:
        self._send_forces()
        if not self._ready and self._peers.are_ready():
            self._ready, self._heard_at = True, self._now()
            if self._settings.start != "none":
                self._start_simulator()  # no sooner, or the vehicle would float away meanwhile
        if self._currents is None and self._switch.service_is_ready():
            self._currents = self._switch.call_async(Trigger.Request())
        if self._process:
            self._watch(self._process)
        if self._end_at < math.inf:
            self._wind_down()

    def _end(self) -> None:
        self._end_at = min(self._end_at, self._now() + _END_PATIENCE)

    def _wind_down(self) -> None:
        """The controller goes first, or it would record the end of the odometry as a fault."""
        if self._deactivation is None and self._lifecycle.service_is_ready():
            request = ChangeState.Request(transition=Transition(label="deactivate"))
            self._deactivation = self._lifecycle.call_async(request)
        if (self._deactivation and self._deactivation.done()) or self._now() > self._end_at:
            raise Finished

    def _start_simulator(self) -> None:
        """It is asked to end when this thread does, which is when the node stops."""
        settings, keep = self._settings, self._resources.enter_context
        folder = settings.folder or keep(tempfile.TemporaryDirectory(prefix="neural_ctrl_"))
        scenario = export_stonefish(self._vehicle, Path(folder).absolute(), self._start_pose)[0]
        window = settings.start == "window"
        self._process = start_program(
            wrapper.simulator_command(scenario, self._namespace or "/", window)
        )
        self._resources.callback(stop_children, [self._process])

    def _watch(self, process: "subprocess.Popen[str]") -> None:
        status = process.poll()
        if status == 0 and self._began is not None:
            self._end()  # its window was closed
        elif status is not None:
            raise RunError(f"Stonefish ended with status {status}: see its output above")
        if self._began is None and self._now() - self._heard_at > _START_PATIENCE:
            raise RunError(
                f"Stonefish sends nothing on {self._source.name}: is it version 1.6? "
                "See stonefish_ros2_parser.log in ROS's log folder"
            )

    def _on_simulators(self, count: int) -> None:
        self._currents = None  # one that has just started has them off

    def _on_odometry(self, message: Any) -> None:
        stamp = seconds_of(message.header.stamp)
        self._feed.advance(stamp)
        self._send_forces()
        if not self._ready:
            return
        self._began = stamp if self._began is None else self._began
        self._elapsed, self._heard_at = stamp - self._began, self._now()
        self._message.header.stamp = message.header.stamp
        state = list(swap_state(state_of(message)))
        if self._surroundings is None:
            self._publish(self._odometry, state)
            return
        if measured := self._surroundings.measure(state):
            self._publish(self._odometry, measured)
        self._publish(self._truth, state)
        north, east, down = swap_world(self._surroundings.current(self._elapsed))
        self._current.publish(Vector3(x=north, y=east, z=down))
        if self._elapsed >= self._duration:
            self._end()

    def _on_command(self, message: Any) -> None:
        wrench = command_of(message, self._vehicle.mass)[:6]
        self._feed.command(seconds_of(message.header.stamp), wrench, self._now())
        if self._feed.is_due():
            self._send_forces()

    def _publish(self, output: Any, state: list[float]) -> None:
        set_state(self._message, state)
        output.publish(self._message)

    def _send_forces(self) -> None:
        self._thrusters.publish(Float64MultiArray(data=self._feed.forces(self._now())))

    def _health(self) -> Health:
        currents_on = bool(self._currents and self._currents.done())
        values = {
            "time_s": self._elapsed,
            "duration_s": self._duration,
            "commanded": self._feed.is_commanded(self._now()),
            "currents_on": currents_on,
        }
        if not self._ready:
            return Health(OK, f"waiting for the {self._peers.missing or 'controller'}", values)
        warning = self._problem(currents_on)
        if warning and warning != self._warning:
            self.get_logger().warning(warning)
        self._warning = warning
        return Health(WARN if warning else OK, warning or "running", values)

    def _problem(self, currents_on: bool) -> str:
        if self._now() - self._heard_at > _SILENCE:
            return f"waiting for odometry on {self._source.name}"
        if self._elapsed < _SILENCE:
            return ""
        if not self._thrusters.get_subscription_count():
            return f"nothing listens on {self._thrusters.topic_name}: check thrusters_topic"
        if not currents_on:
            return f"no current: {self._switch.srv_name} does not answer"
        if self._surroundings and not self._current.get_subscription_count():
            return f"the scenario's current is unused: nothing listens on {self._current.topic}"
        return ""


def main() -> None:
    run_node(StonefishBridge)


if __name__ == "__main__":
    main()
