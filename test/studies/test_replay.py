"""Replaying bags that the real nodes wrote."""

import json
import math
import signal

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, TwistStamped
from ros_graph import LATCHED, Driver, neural_ctrl
from std_msgs.msg import Bool

from neural_ctrl_ros.logs.bag_writer import BagWriter
from neural_ctrl_ros.logs.bags.storage import bag_messages
from neural_ctrl_ros.logs.csv_writer import write_csv
from neural_ctrl_ros.logs.inputs.reading import read_script
from neural_ctrl_ros.logs.reading import LogOptions, read_log
from neural_ctrl_ros.nodes.conversions import trajectory_message
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.studies.replay.report import what_if_figures
from neural_ctrl_ros.studies.replay.run import replay
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.trajectories.trajectory import Trajectory
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

ROV = load_vehicle("bluerov2")
EXACT = 1e-9


def up(out, *arguments):
    result = neural_ctrl("up", "sim", f"out:={out}", *arguments)
    assert result.returncode == 0, result.stderr
    return out


@pytest.fixture(scope="module")
def dive(ros_domain, tmp_path_factory):
    """The default law, with drop-outs of the odometry and two models."""
    gaps = ["scenario.sensors.dropout_length:=0.2", "scenario.sensors.dropout_interval:=4"]
    return up(tmp_path_factory.mktemp("dive"), "scenario:=rov_figure_eight", "duration:=14", *gaps)


def edited(source, folder, change):
    """A copy of a run's bag. `change` gets each topic, its count so far and the bytes."""
    writer, counts = BagWriter(folder), {}
    for channel, received, data in bag_messages(source / "bag", print):
        if channel.topic not in counts:
            writer.add_topic(channel.topic, channel.type)
        counts[channel.topic] = count = counts.get(channel.topic, -1) + 1
        if data := change(channel.topic.removeprefix("/sim/"), count, data):
            writer.write(channel.topic, received, data)
    writer.close()
    return folder


def without(names, rows):
    return lambda name, count, data: None if name in names and count in rows else data


def test_a_lock_step_bag_gives_its_commands_again(dive, run):
    script = read_script(dive)
    assert sum(cue.kind == "model" for cue in script.cues) == 2 and not script.measured.all()
    status, output, _ = run("replay", dive, "--vehicle", "bluerov2", "--json")
    summary = json.loads(output)
    assert status == 0 and summary["exact"] and summary["max_command_difference"] <= EXACT
    assert summary["samples"] == len(read_log(dive).reference) > 650


def test_training_again_gives_the_same_models(dive):
    result = replay(dive, relearn=True)
    assert result.max_command_difference <= EXACT
    assert result.replayed.rounds == result.recorded.rounds != []


def test_the_recorded_models_and_parameters_matter(dive):
    first_model = next(e.time for e in read_log(dive).events if e.kind == "model")
    frozen = replay(dive, parameters={"learning": False})
    assert not frozen.exact and frozen.first_difference < first_model and not frozen.warnings


def test_another_law_is_told_what_was_really_sent(dive, tmp_path, run):
    """An observer that took its own commands for sent would wind up to the limits."""
    result = replay(dive, "pid_dob")
    assert not result.replayed.interventions
    assert 0.1 < np.median(result.differences) < 10
    assert run("replay", dive, "--controller", "pid_dob", "--out", tmp_path)[0] == 0
    table = np.loadtxt(tmp_path / "commands.csv", delimiter=",", skiprows=1)
    assert table.shape == (result.samples, 13) and (tmp_path / "report.html").exists()
    status, _, errors = run("replay", dive, "--out", tmp_path)
    assert status == 2 and "never overwritten" in errors


def test_a_window_is_exact_too(dive):
    result = replay(dive, options=LogOptions(start=9, end=11))
    assert result.exact and 80 < result.samples <= 101


@pytest.mark.parametrize(
    ("names", "rows", "hole"),
    [
        (["odom"], [100], "1 of the odometry messages at 2.02 s"),
        (["cmd_wrench"], range(100, 103), "3 of the commands from 2.02 to 2.06 s"),
        (["odom", "cmd_wrench", "reference"], range(50, 150), "100 steps from 1.00 to 3.02 s"),
        (["odom", "cmd_wrench", "reference"], range(20), "20 steps from 0.02 to 0.42 s"),
        (["trajectory"], [0], "the trajectory at 0.02 s"),
        (["model"], [0], "the model at 7.00 s"),
    ],
)
def test_a_hole_is_named(dive, tmp_path, names, rows, hole):
    result = replay(edited(dive, tmp_path, without(names, rows)))
    assert result.holes == [hole] and hole in result.warnings[0] and not result.exact
    start = float(hole.split(" from " if " from " in hole else " at ")[1].split()[0])
    assert result.first_difference is None or result.first_difference >= start
    assert np.median(result.differences[-100:]) < 5, "it finds the path again"


def test_a_reminder_changes_nothing(dive, tmp_path):
    writer = BagWriter(tmp_path)
    messages = list(bag_messages(dive / "bag", print))
    for topic, type in {channel.topic: channel.type for channel, _, _ in messages}.items():
        writer.add_topic(topic, type)
    log = read_log(dive)
    configured, model = (
        next(e for e in log.events if e.kind == k) for k in ("configured", "model")
    )
    reminder = configured.__class__(model.time, model.step, "reminder", "", configured.data)
    for channel, received, data in messages:
        writer.write(channel.topic, received, data)
        if model.to_json().encode() in data:
            text = reminder.to_json().encode() + b"\0"
            writer.write(channel.topic, received, data[:4] + len(text).to_bytes(4, "little") + text)
    writer.close()
    assert "reminder" in [event.kind for event in read_log(tmp_path).events]
    assert replay(tmp_path).exact


def test_a_law_that_a_log_names_by_its_path_is_not_run(dive, tmp_path):
    def renamed(name, count, data):
        return data.replace(b"learned_predictive", b"/somewhere/else.py")

    with pytest.raises(InputError, match=r"not installed: name its \.py file"):
        replay(edited(dive, tmp_path, renamed))


def test_closing_the_loop_with_the_same_law_gives_the_recorded_run(dive):
    result = replay(dive, closed_loop=True)
    assert result.max_command_difference < 1e-6
    recorded, estimate = what_if_figures(result)
    assert estimate["rms_position_m"] == pytest.approx(recorded["rms_position_m"], rel=1e-6)


@pytest.mark.parametrize(
    ("vehicle", "scenario", "flown", "other"),
    [
        ("bluerov2", "rov_figure_eight", "dncs", "pid"),
        ("x500", "quad_wind", "learned_predictive", "pid"),
    ],
)
def test_a_what_if_comes_near_to_the_run_itself(tmp_path, vehicle, scenario, flown, other):
    """Through a CSV file, which has neither our events nor the trajectory."""
    scenario = load_scenario(scenario, load_vehicle(vehicle), {"duration": 40})
    first, second = (simulate(scenario, vehicle, law, 3) for law in (flown, other))
    write_csv(first.log, tmp_path / "run.csv", first.log.odometry.times)
    options = LogOptions(vehicle=vehicle)
    result = replay(tmp_path / "run.csv", other, closed_loop=True, options=options)
    true, before = second.metrics["rms_position_m"], first.metrics["rms_position_m"]
    assert true > 1.5 * before
    assert what_if_figures(result)[1]["rms_position_m"] == pytest.approx(true, rel=0.2)


@pytest.mark.slow
def test_a_multirotors_bag_gives_its_commands_again(ros_domain, tmp_path):
    assert replay(up(tmp_path, "vehicle:=x500", "scenario:=quad_wind", "duration:=9")).exact


@pytest.mark.slow
def test_a_real_time_bag_with_all_that_can_happen(graph, tmp_path):
    stack = ["control", f"namespace:={graph.namespace}", f"out:={tmp_path}", "use_sim_time:=true"]
    driver = Driver(graph, stack=[*stack, "controller:=dncs", "require_engage:=true"])
    world = Simulator(load_scenario("rov_helix", ROV), ROV, 0)
    for topic in ("odom", "reference", "cmd_wrench", "trajectory"):
        listeners = graph.node.get_subscriptions_info_by_topic
        name = f"/{graph.namespace}/{topic}"
        graph.until(lambda: "recorder" in [i.node_name for i in listeners(name)])  # noqa: B023

    def after(kind, action, seconds=0.2):
        count = len(graph.events(kind))
        action()
        graph.until(lambda: len(graph.events(kind)) > count)
        driver.fly(world, seconds)

    driver.fly(world, 0.2)
    bridge = graph.send_once("engaged", Bool(data=False), LATCHED)
    after("engaged", lambda: bridge.publish(Bool(data=True)))
    goal, nudge = PoseStamped(), TwistStamped()
    goal.pose.position.x, goal.pose.position.z, nudge.twist.linear.x = 1.0, -5.0, 0.2
    joystick = graph.node.create_publisher(TwistStamped, "cmd_vel", 10)
    graph.until(lambda: graph.events("nudge"), lambda: joystick.publish(nudge))
    driver.fly(world, 0.2)
    after("goal", lambda: graph.send_once("goal_pose", goal, subscribers=2))
    poses = [(0, 0, -5, 0), (1, 1, -5.5, 1), (0, 2, -5, 0)]
    path = trajectory_message(Trajectory.from_points([0, 4, 8], poses))
    after("trajectory", lambda: graph.send_once("trajectory", path, subscribers=2))
    after("parameters", lambda: graph.set("authority", "limited"))
    after("parameters", lambda: graph.set("governor.speed", 0.2))
    after("odometry", lambda: driver.set_clock(1.1), 0.04)  # a gap; then odometry from within it
    after("parameters", lambda: graph.set("governor.speed", 0.3))
    after("stop", lambda: driver.set_clock(5.0))
    blind = world.odometry.copy()
    blind[[0, 1, 7, 8]] = math.nan
    while not graph.events("position_lost"):
        driver.time_ns += 20_000_000
        driver.send(blind)
        blind[2] += 1e-4  # or it would be a frozen estimate
        graph.executor.spin_once(0.02)
    driver.step(blind)
    driver.fly(world, 0.2)
    after("disengaged", lambda: bridge.publish(Bool(data=False)))
    assert graph.transition("deactivate") and graph.set("controller", "pid_dob").successful
    after("activated", lambda: graph.transition("activate"))
    after("engaged", lambda: bridge.publish(Bool(data=True)))
    driver.process.send_signal(signal.SIGINT)
    assert driver.process.wait() == 0

    script, result = read_script(tmp_path), replay(tmp_path)
    assert not script.measured.all() and np.isfinite(script.shadows).any()
    assert result.max_command_difference <= EXACT, result.warnings
    assert not [hole for hole in script.holes if hole.end > 100.2], "none once it is engaged"
    assert result.samples > 100 and result.replayed.controller == "pid_dob"
