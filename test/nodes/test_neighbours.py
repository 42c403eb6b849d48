"""Stacks beside each other, and beside nodes that are not ours."""

import os
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from geometry_msgs.msg import PoseStamped
from ros_graph import LATCHED
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String

from neural_ctrl_ros.logs.messages import seconds_of
from neural_ctrl_ros.nodes.transport import choose_transport
from neural_ctrl_ros.stacks.catalogue import plan_stack
from neural_ctrl_ros.stacks.processes import RunningStack
from neural_ctrl_ros.support.processes import start_program

RANGE, PROFILE = "ROS_AUTOMATIC_DISCOVERY_RANGE", "FASTRTPS_DEFAULT_PROFILES_FILE"
ECHO = """
import sys, rclpy
from std_msgs.msg import String
rclpy.init()
node = rclpy.create_node("echo", namespace=sys.argv[1])
node.create_subscription(String, "ping", node.create_publisher(String, "pong", 1).publish, 1)
rclpy.spin(node)
"""


def sim(namespace, **arguments):
    """Only the simulator and the controller."""
    plan = plan_stack("sim", {"namespace": namespace, "controller": "pid", **arguments})
    simulator, controller = plan.nodes[:2]
    simulator = replace(simulator, parameters=simulator.parameters | {"wait_for": "controller"})
    return RunningStack(replace(plan, nodes=[simulator, controller]), print)


@pytest.mark.slow
def test_two_vehicles_do_not_hear_each_other(graph):
    ours, theirs = graph.namespace, f"{graph.namespace}_2"
    shared = graph.listen(Clock, "/clock", 1)
    their_clock = graph.listen(Clock, f"/{theirs}/clock", 1)
    their_events = graph.listen(String, f"/{theirs}/controller_events", LATCHED)
    with ExitStack() as stacks:
        stacks.enter_context(sim(theirs, duration="9000"))
        graph.until(lambda: their_clock and seconds_of(their_clock[-1].clock) > 5)
        stacks.enter_context(sim(ours, realtime="true", duration="9000"))
        our_clock = graph.listen(Clock, "clock", 1)
        graph.until(lambda: graph.events("started"))
        graph.send_once("goal_pose", PoseStamped())
        graph.until(lambda: graph.events("goal", "refused"))

        graph.status("controller")
        graph.status("controller")
        stamps = [
            seconds_of(array.header.stamp)
            for array in graph.diagnostics
            if array.status[0].name.startswith(f"/{ours}/")
        ]
        count = len(our_clock)
        graph.until(lambda: len(our_clock) > count + 2)
        assert max(stamps) <= seconds_of(our_clock[-1].clock)
        assert not any('"goal"' in e.data or '"refused"' in e.data for e in their_events)
        for name, namespace in graph.node.get_node_names_and_namespaces():
            if name != "peer" and namespace[1:] in (ours, theirs):
                heard = graph.node.get_subscriber_names_and_types_by_node(name, namespace)
                assert all(topic.startswith(f"{namespace}/") for topic, _ in heard)
        graph.until(lambda: shared and graph.node.count_publishers("/clock") == 1)  # for RViz


@pytest.mark.slow
def test_the_end_of_a_run_in_real_time_is_no_fault(graph):
    with sim(graph.namespace, realtime="true", use_sim_time="false", duration="1"):
        graph.until(lambda: graph.events("deactivated"))


def test_it_talks_on_loopback_without_shared_memory_even_to_a_node_with_both(graph):
    assert os.environ["FASTDDS_DEFAULT_PROFILES_FILE"] == os.environ[PROFILE]
    environment = {k: v for k, v in os.environ.items() if "PROFILES" not in k}
    environment[RANGE] = "LOCALHOST"
    command = [sys.executable, "-c", ECHO, graph.namespace]
    graph.processes.append(start_program(command, subprocess.DEVNULL, env=environment))
    answers, ping = graph.listen(String, "pong"), graph.node.create_publisher(String, "ping", 1)
    graph.until(lambda: answers, lambda: ping.publish(String()))

    assert "/dev/shm/fast" not in Path("/proc/self/maps").read_text()
    port = 7400 + 250 * int(os.environ["ROS_DOMAIN_ID"])
    sockets = [each.laddr for each in psutil.Process().net_connections("udp")]
    assert {each.ip for each in sockets if port <= each.port < port + 250} == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("given", "reach", "profile"),
    [
        ({}, "SYSTEM_DEFAULT", "localhost.xml"),
        ({RANGE: "SUBNET"}, "SUBNET", "subnet.xml"),
        ({RANGE: "OFF"}, "OFF", ""),
        ({PROFILE: "mine.xml"}, "LOCALHOST", "mine.xml"),
        ({"ROS_STATIC_PEERS": "localhost"}, "LOCALHOST", ""),
    ],
)
def test_a_transport_that_the_user_chose_is_kept(monkeypatch, given, reach, profile):
    monkeypatch.setattr(os, "environ", environment := dict(given))
    for _ in range(2):  # as in a child
        choose_transport()
        assert (environment[RANGE], Path(environment.get(PROFILE, "")).name) == (reach, profile)
