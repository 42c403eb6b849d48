"""A test's own corner of a ROS graph: real node processes, and a peer that talks to them."""

import json
import subprocess
import sys
import threading
import uuid

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from neural_ctrl_ros.logs.messages import command_of
from neural_ctrl_ros.nodes.diagnostics import values_of
from neural_ctrl_ros.nodes.driver import ScriptedDriver
from neural_ctrl_ros.nodes.peer import PATIENCE, Peer
from neural_ctrl_ros.nodes.wiring import SENSOR
from neural_ctrl_ros.support.processes import start_child, stop_children

__all__ = ["LATCHED", "PATIENCE", "Driver", "Graph", "neural_ctrl", "values_of", "wrench_of"]
LATCHED = QoSProfile(depth=500, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def neural_ctrl(*arguments, **options):
    command = [sys.executable, "-m", "neural_ctrl_ros", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


class Graph(Peer):
    def __init__(self):
        super().__init__(f"test_{uuid.uuid4().hex[:8]}", self._check_processes)
        self.processes, self.output = [], []

    def close(self):
        stop_children(self.processes)
        super().close()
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

    def send_once(self, topic, message, qos=10, subscribers=1):
        """As `ros2 topic pub --once` does it."""
        publisher = self.node.create_publisher(type(message), topic, qos)
        self.until(lambda: publisher.get_subscription_count() >= subscribers)
        # A reader that has yet to discover the writer drops the message, unless it is reliable.
        readers = self.until(
            lambda: self.node.get_subscriptions_info_by_topic(publisher.topic_name)
        )
        assert any(
            each.qos_profile.reliability == ReliabilityPolicy.RELIABLE for each in readers
        ), f"{topic} is best effort: repeat the message, with `until(..., meanwhile)`"
        publisher.publish(message)
        return publisher

    def _check_processes(self):
        assert not any(p.poll() in (1, 2) for p in self.processes), "".join(self.output)


class Driver(ScriptedDriver):
    """With its controller, or a whole stack."""

    def __init__(self, graph, qos=SENSOR, use_sim_time=True, stack=None, **parameters):
        super().__init__(graph, qos=qos)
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

    def step(self, state):
        """The wrench that answers `state`, 20 ms on."""
        self.commands.clear()
        return wrench_of(self.ask(state))

    def fly(self, world, seconds):
        for _ in range(round(seconds * 50)):
            world.command[:6] = self.step(world.odometry)
            world.advance()
        return world.truth[:3].copy()


def wrench_of(message):
    return np.array(command_of(message, 0.0)[:6])
