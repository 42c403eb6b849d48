"""`neural-ctrl check`, on a real graph and on logs."""

import json
import subprocess
import sys
import time

import pytest
from geometry_msgs.msg import Twist, WrenchStamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from ros_graph import LATCHED, PATIENCE
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String
from std_srvs.srv import Trigger

from neural_ctrl_ros.checks.graph import bridge_checks
from neural_ctrl_ros.nodes.conversions import set_state, stamp_message
from neural_ctrl_ros.signals.log import Event
from neural_ctrl_ros.vehicles.catalogue import load_vehicle


def check_live(graph, meanwhile=lambda: None, wait=PATIENCE):
    options = ["--namespace", graph.namespace, "--duration", "1", "--wait", str(wait), "--json"]
    command = [sys.executable, "-m", "neural_ctrl_ros", "check", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        graph.until(lambda: meanwhile() or process.poll() is not None)
        rows = json.load(process.stdout)
    assert process.returncode == (not all(row["ok"] for row in rows))
    return {row["check"]: row for row in rows}


def check_until(graph, words):
    """On a loaded machine, one second may be too short to discover and hear everything."""
    driver = NorthBound(graph)
    for _ in range(5):
        rows = check_live(graph, driver)
        if all(text in rows.get(name, {}).get("detail", "") for name, text in words.items()):
            return rows
    raise AssertionError(rows)


class NorthBound:
    """Heads north at 1 m/s, with the twist in the world frame. Its time is its own."""

    def __init__(self, graph):
        self.time = 100.0
        self.odometry = graph.node.create_publisher(Odometry, "odom", qos_profile_sensor_data)

    def __call__(self):
        for _ in range(10):
            self.time += 0.02
            message = Odometry()
            message.header.stamp = stamp_message(self.time)
            set_state(
                message, [0.0, self.time, 0.0, 0.5**0.5, 0.0, 0.0, 0.5**0.5, 0.0, 1.0, *[0.0] * 4]
            )
            self.odometry.publish(message)
            time.sleep(0.001)


def test_a_miswired_graph_has_each_fault_named(graph):
    node = graph.node
    node.create_publisher(Odometry, "odom", 10)
    node.create_publisher(WrenchStamped, "cmd_wrench", 10)
    node.create_publisher(Twist, "cmd_vel", 10)
    graph.listen(Odometry, "odom")
    graph.listen(Clock, "/clock")

    def answer(request, response):
        response.message = '[{"check": "leak", "ok": false, "critical": true, "detail": "wet"}]'
        return response

    node.create_service(Trigger, "check", answer)
    peer = f"/{graph.namespace}/peer"
    expected = {
        "publishers": f"odom has 2 publishers ({peer}, {peer}): stop all but one; "
        f"nothing publishes /clock: set use_sim_time to false for {peer}",
        "types": f"{peer} has cmd_vel as geometry_msgs/msg/Twist: it should be",
        "qos": f"{peer} cannot hear odom from {peer}: Best effort publisher",
        "commands": "no driver subscribes to cmd_wrench",
        "twist": "set twist_frame to world",
        "leak": "wet",
    }
    rows = check_until(graph, expected)
    assert not any(rows[name]["ok"] for name in expected)


@pytest.mark.slow
def test_it_takes_the_twists_frame_from_the_running_controller(graph):
    vehicle = load_vehicle("bluerov2").model_dump(mode="json")
    event = Event(
        0, 0, "configured", "", {"vehicle": vehicle, "parameters": {"twist_frame": "world"}}
    )
    graph.node.create_publisher(String, "controller_events", LATCHED).publish(
        String(data=event.to_json())
    )
    rows = check_until(graph, {"twist": "it agrees with the pose, in the world frame"})
    assert all(rows[name]["ok"] for name in ("publishers", "types", "qos", "frames", "estimate"))


@pytest.mark.slow
def test_a_simulated_stack_is_checked_against_its_own_clock(graph):
    odometry = graph.listen(Odometry, "odom")
    arguments = [f"namespace:={graph.namespace}", "controller:=pid", "realtime:=true"]
    graph.spawn("neural_ctrl_ros", "up", "sim", *arguments, "duration:=9000")
    graph.until(lambda: len(odometry) > 10)
    details = (check_live(graph)["clocks"]["detail"] for _ in range(3))
    assert "the stamps rise, on the nodes' clock" in details


@pytest.mark.slow
def test_an_empty_namespace_fails(graph):
    rows = check_live(graph, wait=1)
    assert f"nothing publishes /{graph.namespace}/odom" in rows["publishers"]["detail"]
    assert not rows["rate"]["ok"]


@pytest.mark.parametrize("answer", ["", "{}x", "[1]", '[{"check": "a"}]', "7"])
def test_a_bridge_that_answers_nonsense_fails(answer):
    assert [row[:2] for row in bridge_checks(answer)] == [("bridge", False)]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--start", "3"], "--start is for a log"),
        (["--duration", "nan"], "give 1 to 600"),
        (["--namespace", "1 2"], "should be letters"),
        (["missing.mcap"], "missing.mcap"),
    ],
)
def test_bad_input_is_one_message(run, arguments, words):
    status, output, errors = run("check", *arguments)
    assert (status, output) == (2, "") and words in errors


@pytest.mark.parametrize(
    ("columns", "twist", "status", "words"),
    [
        (",vx,vy,vz,wx,wy,wz", ",1,0,0,0,0,0", 0, "it agrees"),
        (",vx,vy,vz,wx,wy,wz", ",0,1,0,0,0,0", 1, "fits the world frame"),
        ("", "", 0, "not tested"),
    ],
)
def test_a_log_gets_the_same_checks(run, tmp_path, columns, twist, status, words):
    rows = [f"{k / 50},0,{k / 50},-2,0,0,1.5708{twist}" for k in range(200)]
    log = tmp_path / "northwards.csv"
    log.write_text("\n".join([f"time,x,y,z,roll,pitch,yaw{columns}", *rows]))
    ending, output, _ = run("check", log, "--json")
    *others, last = json.loads(output)
    assert ending == status and words in last["detail"]
    assert len(others) == 7 and all(row["ok"] for row in others)
