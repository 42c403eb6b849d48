"""A test's own corner of a ROS graph: real node processes, and a peer that talks to them."""

import fcntl
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from pathlib import Path

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import WrenchStamped
from lifecycle_msgs.srv import ChangeState
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String
from std_srvs.srv import Trigger

from neural_ctrl_ros.logs.messages import command_of
from neural_ctrl_ros.nodes.conversions import set_state, time_message
from neural_ctrl_ros.support.processes import start_child, stop_children

PATIENCE = 400  # s; long enough to compile everything on a busy machine
LATCHED = QoSProfile(depth=500, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def neural_ctrl(*arguments, **options):
    command = [sys.executable, "-m", "neural_ctrl_ros", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


class Graph:
    def __init__(self):
        self.namespace = f"test_{uuid.uuid4().hex[:8]}"
        self.context = rclpy.Context()
        self.context.init()
        self.node = rclpy.create_node("peer", namespace=self.namespace, context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.processes, self.output = [], []
        self.diagnostics = self.listen(DiagnosticArray, "/diagnostics")
        self._events = self.listen(String, "controller_events", LATCHED)

    def close(self):
        stop_children(self.processes)
        self.executor.shutdown()
        self.node.destroy_node()
        self.context.shutdown()
        print(*self.output, sep="")

    def start(self, executable, **parameters):
        arguments = ["--ros-args", "-r", f"__ns:=/{self.namespace}"]
        for name, value in parameters.items():
            arguments += ["-p", f"{name}:={json.dumps(value)}"]
        return self.spawn(f"neural_ctrl_ros.nodes.{executable}", *arguments)

    def spawn(self, module, *arguments):
        process = start_child(module, list(map(str, arguments)), subprocess.PIPE)
        self.processes.append(process)
        process.reader = threading.Thread(
            target=self.output.extend, args=(process.stdout,), daemon=True
        )
        process.reader.start()
        return process

    def listen(self, kind, topic, qos=1000):
        received = []
        self.node.create_subscription(kind, topic, received.append, qos)
        return received

    def until(self, condition, meanwhile=None):
        """Spin until `condition` gives something true. `meanwhile` is called now and then."""
        deadline, again = time.monotonic() + PATIENCE, 0.0
        while not (result := condition()):
            if time.monotonic() > deadline:
                raise TimeoutError("".join(self.output))
            assert not any(p.poll() in (1, 2) for p in self.processes) or condition(), "".join(
                self.output
            )
            if meanwhile and time.monotonic() > again:
                again = time.monotonic() + 0.2
                meanwhile()
            self.executor.spin_once(0.02)
        return result

    def call(self, kind, name, meanwhile=None, **fields):
        client = self.node.create_client(kind, name)
        self.until(client.service_is_ready)
        future = client.call_async(kind.Request(**fields))
        self.until(future.done, meanwhile)
        self.node.destroy_client(client)
        return future.result()

    def trigger(self, name, meanwhile=None):
        return self.call(Trigger, name, meanwhile)

    def transition(self, label):
        request = ChangeState.Request()
        request.transition.label = label
        return self.call(
            ChangeState, "controller/change_state", transition=request.transition
        ).success

    def set(self, name, value, node="controller"):
        parameter = Parameter(name, value=value).to_parameter_msg()
        return self.call(SetParameters, f"{node}/set_parameters", parameters=[parameter]).results[0]

    def get(self, name, node="controller"):
        values = self.call(GetParameters, f"{node}/get_parameters", names=[name]).values
        return parameter_value_to_python(values[0]) if values else None

    def send_once(self, topic, message, qos=10, subscribers=1):
        """As `ros2 topic pub --once` does it."""
        publisher = self.node.create_publisher(type(message), topic, qos)
        self.until(lambda: publisher.get_subscription_count() >= subscribers)
        publisher.publish(message)
        return publisher

    def events(self, kind):
        events = (json.loads(message.data) for message in self._events)
        return [event for event in events if event["kind"] == kind]

    def status(self, node, wanted=lambda status: True):
        """The next diagnostics of that node of which `wanted` is true."""
        self.diagnostics.clear()

        def found():
            statuses = (status for array in self.diagnostics for status in array.status)
            name = f"/{self.namespace}/{node}"
            return next((s for s in statuses if s.name == name and wanted(s)), None)

        return self.until(found)


def values_of(status):
    return {item.key: item.value for item in status.values}


class Driver:
    """Stands where a vehicle's driver would. Time moves only when the test says so."""

    def __init__(
        self, graph, qos=qos_profile_sensor_data, use_sim_time=True, stack=None, **parameters
    ):
        self.graph, self.time_ns = graph, 100 * 10**9
        self.commands = graph.listen(WrenchStamped, "cmd_wrench")
        self._odometry = graph.node.create_publisher(Odometry, "odom", qos)
        self._clock = graph.node.create_publisher(Clock, "/clock", 10)
        if stack:
            self.process = graph.spawn("neural_ctrl_ros", "up", *stack)
        else:
            self.process = graph.start(
                "controller", use_sim_time=use_sim_time, **{"controller": "dncs"} | parameters
            )
        if use_sim_time:
            self.set_clock(1.0)
        if parameters.get("autostart", True):
            self.await_active()

    def await_active(self):
        self.graph.until(self._odometry.get_subscription_count)

    def set_clock(self, seconds):
        """Returns once the controller has it."""
        clock = Clock(clock=time_message(round(seconds * 1e9)))
        name = f"/{self.graph.namespace}/controller"
        self.graph.diagnostics.clear()
        self.graph.until(
            lambda: any(
                array.header.stamp == clock.clock and array.status[0].name == name
                for array in self.graph.diagnostics
            ),
            meanwhile=lambda: self._clock.publish(clock),
        )

    def message(self, state):
        message = Odometry(child_frame_id="base_link")
        message.header.frame_id, message.header.stamp = "odom", time_message(self.time_ns)
        set_state(message, [float(value) for value in state])
        return message

    def send(self, state):
        """The same stamp as last time, and no waiting for an answer."""
        self._odometry.publish(self.message(state))

    def step(self, state):
        """The wrench that answers `state`, 20 ms on."""
        self.time_ns += 20_000_000
        stamp = time_message(self.time_ns)
        self.commands.clear()
        answers = self.graph.until(
            lambda: [command for command in self.commands if command.header.stamp == stamp],
            meanwhile=lambda: self.send(state),
        )
        return wrench_of(answers[0])

    def fly(self, world, seconds):
        for _ in range(round(seconds * 50)):
            world.command[:6] = self.step(world.odometry)
            world.advance()
        return world.truth[:3].copy()


def wrench_of(message):
    return np.array(command_of(message, 0.0)[:6])


def claim_domain():
    """A ROS domain that no other test process on this machine is using, on loopback alone."""
    for domain in range(60, 100):
        lock = Path(tempfile.gettempdir(), f"neural_ctrl_domain_{os.getuid()}_{domain}").open("w")  # noqa: SIM115
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            continue
        os.environ.update(ROS_DOMAIN_ID=str(domain), ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
        return lock
    raise RuntimeError("every test domain is taken")
