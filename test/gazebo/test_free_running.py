"""The bridge alone, on an exported world in a Gazebo that the test runs."""

import json
import subprocess
from contextlib import closing

import numpy as np
import pytest
from geometry_msgs.msg import WrenchStamped
from nav_msgs.msg import Odometry
from ros_graph import values_of

from neural_ctrl_ros.bridges.gazebo.installation import find_gazebo
from neural_ctrl_ros.bridges.gazebo.server import Server, environment_for
from neural_ctrl_ros.logs.messages import seconds_of

pytestmark = pytest.mark.gazebo


def gz(server, *arguments):
    gazebo = find_gazebo()
    environment = environment_for(gazebo, server.partition)
    return subprocess.check_output([gazebo.program, *arguments], env=environment, text=True)


def control(server, request):
    """What the buttons of Gazebo's window do."""
    types = ["--reqtype", "gz.msgs.WorldControl", "--reptype", "gz.msgs.Boolean"]
    service = ["service", "-s", "/world/neural_ctrl/control", "--timeout", "120000"]
    assert "true" in gz(server, *service, *types, "--req", request)


def turns(server):
    """By Gazebo's own odometry, which leaves out a zero."""
    text = gz(server, "topic", "-e", "-n", "1", "--json-output", "-t", "/model/bluerov2/odometry")
    return abs(json.loads(text.splitlines()[0])["twist"]["angular"].get("z", 0)) > 0.2


class Pilot:
    def __init__(self, graph):
        self.graph, self.states = graph, graph.listen(Odometry, "ground_truth")
        self._commands = graph.node.create_publisher(WrenchStamped, "cmd_wrench", 10)

    def turn(self):
        """Until the vehicle does. It answers each state, so that no load sets off the watchdog."""
        message = WrenchStamped()
        message.wrench.torque.z = 2.0
        answer = self.graph.node.create_subscription(
            Odometry, "odom", lambda _: self._commands.publish(message), 10
        )
        self.until(lambda state: state.twist.twist.angular.z > 0.5)
        self.graph.node.destroy_subscription(answer)

    def until(self, condition):
        seen = len(self.states)
        self.graph.until(lambda: any(map(condition, self.states[seen:])))

    def until_still(self):
        self.until(lambda state: abs(state.twist.twist.angular.z) < 0.2)


def test_watchdog_pause_reset_and_restart(graph, run, tmp_path):
    assert run("export", "gazebo", "--vehicle", "bluerov2", "--out", tmp_path)[0] == 0
    world, pilot = (tmp_path / "world.sdf").read_bytes(), Pilot(graph)
    calm = "{water.current: 0, duration: 9000}"
    options = {"realtime": True, "use_sim_time": True, "changes": calm}

    with closing(Server(find_gazebo(), world, window=False)) as server:
        bridge = graph.start("gazebo_bridge", join=server.partition, **options)
        graph.status("gazebo_bridge", lambda status: "waiting for Gazebo" in status.message)
        control(server, "pause: false")
        pilot.turn()
        pilot.until_still()  # Gazebo alone would keep the thrust
        graph.status("gazebo_bridge", lambda status: "no command" in status.message)

        control(server, "pause: true")
        graph.status("gazebo_bridge", lambda status: "paused" in status.message)
        control(server, "reset: {all: true}")
        graph.status("gazebo_bridge", lambda status: values_of(status)["resets"] == "1")
        pilot.turn()

    with closing(Server(find_gazebo(), world, False, server.partition)) as server:
        control(server, "pause: false")
        pilot.until_still()
        pilot.turn()
        bridge.kill()
        graph.until(lambda: not turns(server))

    stamps = [seconds_of(state.header.stamp) for state in pilot.states]
    assert np.all(np.diff(stamps) > 0)
    assert max(abs(state.twist.twist.angular.z) for state in pilot.states) < 2


def test_the_bridge_sets_its_own_gazebo_running(graph):
    pilot = Pilot(graph)
    graph.start("gazebo_bridge", realtime=True, use_sim_time=True, changes="{duration: 9000}")
    pilot.turn()
