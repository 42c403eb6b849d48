"""The controller node, as a process, through real topics and services."""

import signal

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped, TwistStamped
from rcl_interfaces.srv import DescribeParameters
from ros_graph import LATCHED, Driver, values_of, wrench_of
from std_msgs.msg import Bool, Float64MultiArray

from neural_ctrl_ros.nodes.conversions import set_pose, trajectory_message
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.trajectories.trajectory import Trajectory
from neural_ctrl_ros.vehicles.catalogue import load_vehicle
from neural_ctrl_ros.vehicles.motion import state_at

HERE = state_at(0, 0, -5)
OFF = state_at(0.2, 0, -5)
TRIM = 2.5  # N: the nominal BlueROV2 is 2 N buoyant


def world():
    vehicle = load_vehicle("bluerov2")
    return Simulator(load_scenario("rov_helix", vehicle, {"water.current": 0.05}), vehicle, 0)


def goal(x, y, z, yaw=0.0, frame=""):
    message = PoseStamped()
    message.header.frame_id = frame
    set_pose(message.pose.position, message.pose.orientation, (x, y, z, yaw))
    return message


def push(driver):
    """Displace the vehicle until the controller pushes back hard."""
    driver.step(HERE)
    return next(wrench for _ in range(100) if (wrench := driver.step(OFF))[0] < -10)


def test_references_sent_once_are_followed_on_reliable_odometry(graph):
    driver, vehicle = Driver(graph, qos=10), world()
    thrusts = graph.listen(Float64MultiArray, "cmd_thrusters")
    driver.fly(vehicle, 0.2)

    graph.send_once("goal_pose", goal(0.5, 0.0, 0.0))  # RViz leaves z at zero
    graph.until(lambda: graph.events("goal"))
    np.testing.assert_allclose(driver.fly(vehicle, 6), (0.5, 0, -5), atol=0.05)

    times = np.linspace(0, 4, 81)  # positions alone, and enough of them to be decoded aside
    poses = [(0.5, 0.25 * (1 - np.cos(np.pi * t / 4)), -5, 0) for t in times]
    message = trajectory_message(Trajectory.from_points(times, poses))
    for point in message.points:
        point.velocities, point.accelerations = [], []
    graph.send_once("trajectory", message)
    graph.until(lambda: graph.events("trajectory"))
    np.testing.assert_allclose(driver.fly(vehicle, 2), (0.5, 0.25, -5), atol=0.05)
    np.testing.assert_allclose(driver.fly(vehicle, 3), (0.5, 0.5, -5), atol=0.05)

    stick = TwistStamped()
    stick.twist.linear.z = 0.2
    joystick = graph.node.create_publisher(TwistStamped, "cmd_vel", 10)
    graph.until(lambda: graph.events("nudge"), lambda: joystick.publish(stick))
    assert driver.fly(vehicle, 4)[2] == pytest.approx(-5 + 0.2 * 0.3, abs=0.025)  # it lapsed

    wrench = driver.step(vehicle.odometry)
    matrix = load_vehicle("bluerov2").allocation().matrix[:, :6]
    graph.until(lambda: np.allclose(matrix @ thrusts[-1].data, wrench))


def test_bad_references_are_refused_with_the_reason(graph):
    driver = Driver(graph, **{"fence.x_max": 2})
    driver.step(HERE)
    tangled = trajectory_message(Trajectory.from_points([0, 1], np.zeros((2, 4))))
    tangled.points.reverse()
    for count, (topic, message, reason) in enumerate(
        [
            ("goal_pose", goal(float("nan"), 0.0, -5.0), "usable number"),
            ("goal_pose", goal(3.0, 0.0, -5.0), "fence"),
            ("goal_pose", goal(1.0, 0.0, -5.0, frame="map"), "send it in 'odom'"),
            ("trajectory", tangled, "not later"),
        ]
    ):
        graph.send_once(topic, message)
        graph.until(lambda count=count: len(graph.events("refused")) > count)
        assert reason in graph.events("refused")[-1]["message"]
    assert np.abs([driver.step(HERE)[:2] for _ in range(20)]).max() < 1e-6


def test_deactivation_sends_neutral_and_the_second_activation_is_clean(graph):
    driver = Driver(graph, autostart=False)
    assert graph.transition("configure") and graph.transition("activate")
    first = driver.step(HERE)
    graph.send_once("goal_pose", goal(1.0, 0.0, -5.0))
    graph.until(lambda: graph.events("goal"))
    assert [driver.step(HERE) for _ in range(50)][-1][0] > 10

    assert graph.transition("deactivate")
    graph.until(lambda: not wrench_of(driver.commands[-1]).any())
    driver.time_ns += 5 * 10**9
    assert graph.transition("activate")
    moved = state_at(7, -3, -4)
    again = [driver.step(moved) for _ in range(50)]
    np.testing.assert_allclose(again[0], first, atol=1e-9)
    assert np.abs(first).max() < TRIM and np.abs(np.array(again)[:, :2]).max() < 1e-6


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_driving_sends_neutral_last(graph, number):
    driver = Driver(graph)
    push(driver)
    driver.process.send_signal(number)
    graph.until(lambda: not wrench_of(driver.commands[-1]).any())
    assert driver.process.wait() == 0


def test_a_gap_is_ridden_through_and_bad_odometry_feeds_no_watchdog(graph):
    driver = Driver(graph)
    push(driver)
    for clock in (1.1, 1.2, 1.3, 1.4):
        driver.commands.clear()
        driver.set_clock(clock)
        assert wrench_of(graph.until(lambda: driver.commands)[-1])[0] < 0
    assert not graph.events("stop") and not graph.events("fallback")

    driver.send(OFF)  # the same stamp again
    driver.time_ns += 20_000_000
    driver.send(np.full(13, np.nan))
    graph.until(
        lambda: any(e["data"]["fault"] == "not_finite" for e in graph.events("odometry")),
        lambda: driver.send(np.full(13, np.nan)),
    )
    driver.set_clock(2.0)
    graph.until(lambda: not wrench_of(driver.commands[-1]).any())
    status = graph.status("controller", lambda status: status.level == DiagnosticStatus.ERROR)
    assert "no usable odometry" in status.message

    driver.time_ns += 10**9
    assert 0 < np.abs(driver.step(OFF)).max() < TRIM


def test_silence_on_the_wall_clock_ends_in_neutral(graph):
    driver = Driver(graph, use_sim_time=False)
    graph.until(lambda: graph.events("started"), lambda: driver.send(HERE))
    commands = driver.commands
    graph.until(lambda: graph.events("stop"))
    graph.until(lambda: commands and not wrench_of(commands[-1]).any())
    assert "no usable odometry" in graph.events("stop")[0]["message"]


def test_resets_of_time_and_of_the_estimate_are_reported_and_cause_no_lunge(graph):
    driver = Driver(graph)
    for _ in range(5):
        driver.step(HERE)
    assert np.abs([driver.step(state_at(3, 0, -5, np.pi / 2)) for _ in range(10)]).max() < 2 * TRIM
    driver.time_ns -= 50 * 10**9
    assert np.abs([driver.step(HERE) for _ in range(10)]).max() < 2 * TRIM
    faults = lambda: {event["data"]["fault"] for event in graph.events("odometry")}  # noqa: E731
    graph.until(lambda: {"jump", "time_went_back"} <= faults())


def test_parameters_are_described_checked_and_applied_while_running(graph):
    driver = Driver(graph, controller="pid")
    names = ["position.kp", "authority", "vehicle"]
    kp, authority, vehicle = graph.call(
        DescribeParameters, "controller/describe_parameters", names=names
    ).descriptors
    assert "1/s²" in kp.description and kp.floating_point_range[0].to_value == 500
    assert "shadow" in authority.additional_constraints and vehicle.read_only

    before = push(driver)
    for name, value, reason in [
        ("position.kp", -1.0, "range"),
        ("position.kp", "stiff", "number"),
        ("position.kp", float("nan"), "position.kp"),
        ("authority", "total", "shadow"),
        ("axes", "z,roll", "yaw"),
        ("controller", "dncs", "deactivate first"),
    ]:
        result = graph.set(name, value)
        assert not result.successful and reason in result.reason
    assert graph.set("position.ki", 0).successful and graph.set("position.kp", 0).successful
    assert driver.step(OFF)[0] == pytest.approx(before[0], rel=0.15)  # without a bump
    assert [driver.step(OFF) for _ in range(50)][-1][0] > before[0] + 5
    assert graph.events("parameters")[-1]["data"]["changes"] == {"position.kp": 0}

    assert graph.transition("deactivate") and graph.set("controller", "dncs").successful
    assert graph.transition("activate")
    assert graph.get("position.k1") > 0 and graph.get("position.kp") is None
    driver.step(HERE)
    assert values_of(graph.status("controller", lambda s: s.values))["controller"] == "dncs"


def test_a_hold_is_reported_latched_and_cleared(graph):
    driver = Driver(graph, **{"fence.x_max": 0.1})
    driver.step(HERE)
    driver.step(OFF)
    status = graph.status("controller", lambda status: status.level == DiagnosticStatus.ERROR)
    assert "hold" in status.message and "outside the fence" in status.message
    assert "fence" in graph.trigger("controller/clear").message
    driver.step(OFF)
    assert (
        values_of(graph.status("controller", lambda s: s.level == DiagnosticStatus.OK))["mode"]
        == "normal"
    )


def test_with_require_engage_it_drives_only_while_a_living_bridge_says_so(graph):
    driver = Driver(graph, require_engage=True)
    assert not driver.step(HERE).any() and not driver.step(OFF).any()
    bridge = graph.send_once("engaged", Bool(data=True), LATCHED)
    graph.until(lambda: graph.events("engaged"))
    push(driver)
    graph.node.destroy_publisher(bridge)
    graph.until(lambda: len(graph.events("disengaged")) == 2)
    assert not driver.step(OFF).any()


@pytest.mark.parametrize(
    ("node", "parameters", "reason"),
    [
        ("controller", {"smothness": 3.0}, "did you mean 'smoothness'"),
        ("trajectory", {"path": "spiral"}, "unknown path 'spiral'"),
    ],
)
def test_a_wrong_parameter_at_start_is_one_message_and_status_2(graph, node, parameters, reason):
    process = graph.start(node, **parameters)
    assert process.wait() == 2
    process.reader.join()
    assert len(graph.output) == 1 and reason in graph.output[0]
