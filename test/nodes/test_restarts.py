"""Nodes that start late, start again, or meet what an earlier one left behind."""

import array
import multiprocessing
import resource
import signal
from dataclasses import replace
from subprocess import Popen

import numpy as np
import pytest
from conftest import ROOT
from geometry_msgs.msg import PoseStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from ros_graph import Driver, values_of, wrench_of
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu
from std_msgs.msg import MultiArrayDimension, UInt8MultiArray

from neural_ctrl_ros.logs.bag_reader import read_bag
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.models.file import load_model, save_model
from neural_ctrl_ros.models.forward import nominal_model
from neural_ctrl_ros.models.update import Update
from neural_ctrl_ros.nodes import simulator_peers
from neural_ctrl_ros.nodes.conversions import time_message
from neural_ctrl_ros.nodes.wiring import LEASED
from neural_ctrl_ros.support.errors import RunError
from neural_ctrl_ros.vehicles.catalogue import load_vehicle
from neural_ctrl_ros.vehicles.motion import state_at

HERE = state_at(0, 0, -5)


def law_with(tmp_path, *methods):
    text = (ROOT / "examples/python_law.py").read_text()
    added = "".join(f"    def {method}\n\n" for method in methods)
    (tmp_path / "law.py").write_text(text.replace("    def reset", f"{added}    def reset"))
    return str(tmp_path / "law.py")


def test_a_manager_that_asks_for_an_impossible_transition_is_refused(graph):
    driver = Driver(graph)
    configure = Transition(id=Transition.TRANSITION_CONFIGURE)
    assert not graph.call(ChangeState, "controller/change_state", transition=configure).success
    assert driver.step(HERE).any()


def test_a_goal_that_comes_before_the_odometry_has_its_frame_checked(graph):
    driver, goal = Driver(graph), PoseStamped()
    goal.header.frame_id, goal.pose.position.x, goal.pose.position.z = "map", 3.0, -5.0
    publisher = graph.send_once("goal_pose", goal)
    publisher.publish(PoseStamped())  # refused for want of a height: the first has arrived
    graph.until(lambda: graph.events("refused"))
    assert np.abs([driver.step(HERE)[:2] for _ in range(20)]).max() < 1e-6
    graph.until(lambda: "send it in 'odom'" in graph.events("refused")[-1]["message"])


def test_thrust_ends_when_the_clock_goes_back_and_odometry_stops(graph):
    driver = Driver(graph)
    driver.set_clock(500.0)
    assert driver.step(HERE).any()
    clock = graph.node.create_publisher(Clock, "/clock", 10)
    graph.until(
        lambda: not wrench_of(driver.commands[-1]).any(),
        lambda: clock.publish(Clock(clock=time_message(10**9))),
    )


def test_a_multirotor_is_let_down_gently_and_never_dropped(graph):
    commands = graph.listen(Imu, "cmd_attitude_thrust")
    driver = Driver(graph, vehicle="x500", controller="pid")
    assert graph.transition("deactivate") and graph.transition("activate")
    graph.until(lambda: commands, lambda: driver.send(state_at(0, 0, 10)))
    assert graph.transition("deactivate")
    graph.until(lambda: commands[-1].header.stamp.nanosec)
    assert all(9 < command.linear_acceleration.z < 10.5 for command in commands)
    assert commands[-1].linear_acceleration.z < 9.8 and commands[-1].orientation.w > 0.999


def test_weights_left_from_another_law_are_not_adopted(graph, tmp_path):
    law = law_with(tmp_path, "adopt(self, update): [{'mine': 1}[name] for name in update.weights]")
    driver = Driver(graph, controller=law, **{"supervisor.max_law_time": 30})
    model = nominal_model(load_vehicle("bluerov2"))
    update = Update(0.0, 0.0, 5.0, model, {"rung": np.ones(1)})
    message = UInt8MultiArray(data=array.array("B", update.to_bytes()))
    message.layout.dim = [MultiArrayDimension(label="learned_predictive")]
    graph.send_once("model", message, LEASED)
    graph.until(lambda: driver.step(HERE).any() and graph.events("model"))
    assert not graph.events("fallback")


def test_results_that_arrive_together_are_all_adopted(tmp_path):
    law = law_with(
        tmp_path,
        "adopt(self, update): self.had = {'model': bool(update.model), **update.weights}",
        "learned(self): return self.had",
    )
    loop = ControlLoop("bluerov2", law)
    loop.offer(Update(5.0, 7.0, 12.0, nominal_model(loop.vehicle)))
    loop.offer(Update(10.0, 12.0, 17.0, None, {"gain": np.array(2.0)}))
    loop.step(13.0, HERE)
    assert loop.learned() == {"model": 1.0, "gain": 2.0}
    loop.close()


def test_a_law_that_reports_no_numbers_falls_back(tmp_path):
    loop = ControlLoop("bluerov2", law_with(tmp_path, "learned(self): return {'trim': self.trim}"))
    assert loop.learned() == {} and "{name: number}" in loop.cause
    loop.close()


@pytest.mark.slow
def test_a_crashed_controller_comes_back_with_no_more_authority_than_it_had(graph):
    driver = Driver(graph, controller="pid")

    def restart(how):
        starts = len(graph.events("configured"))
        how(graph.processes[-1])
        graph.processes[-1].wait()
        graph.start("controller", use_sim_time=True, controller="pid")
        graph.until(lambda: len(graph.events("configured")) > starts)
        return values_of(driver.set_clock(1.0))

    driver.step(HERE)
    assert graph.set("authority", "limited").successful and graph.set("fence.x_max", 1).successful
    assert restart(Popen.kill)["authority"] == "limited"
    driver.step(state_at(2, 0, -5))
    driver.step(state_at(2, 0, -5))
    graph.until(lambda: graph.events("hold"))  # so the fence was kept, too
    assert restart(Popen.kill)["authority"] == "shadow"
    assert graph.transition("deactivate")
    assert restart(Popen.kill) == {}
    assert restart(Popen.terminate)["authority"] == "full"


@pytest.mark.slow
def test_a_crash_does_not_lift_the_authority_that_a_file_gives(graph, tmp_path):
    (tmp_path / "gains.yaml").write_text("{controller: pid, gains: {authority: shadow}}")
    parameters = {"controller": "pid", "gains": str(tmp_path / "gains.yaml")}
    driver = Driver(graph, **parameters)
    for name, value in (("fence.x_max", 1), ("authority", "full")):
        assert graph.set(name, value).successful
        starts = len(graph.until(lambda: graph.events("configured")))
        graph.processes[-1].kill()
        graph.processes[-1].wait()
        graph.start("controller", use_sim_time=True, **parameters)
        graph.until(lambda starts=starts: len(graph.events("configured")) > starts)
        assert values_of(driver.set_clock(1.0))["authority"] == "shadow"


def test_a_kill_during_a_save_leaves_the_earlier_model(tmp_path):
    vehicle, file = load_vehicle("bluerov2"), tmp_path / "model.npz"
    earlier = nominal_model(vehicle)
    save_model(file, earlier)

    def save_and_die():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (file.stat().st_size // 2,) * 2)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # kills it halfway through the bytes
        save_model(file, replace(earlier, values=earlier.values | {"delay": 0.2}))

    saver = multiprocessing.get_context("fork").Process(target=save_and_die)
    saver.start()
    saver.join()
    assert saver.exitcode == -signal.SIGXFSZ and load_model(file, vehicle).values == earlier.values


@pytest.mark.slow
def test_nodes_that_start_after_a_flood_of_events_know_the_controller(graph, tmp_path):
    driver, blind = Driver(graph, controller="pid", axes="z,yaw"), HERE.copy()
    blind[:2] = np.nan
    driver.step(blind)
    goal = PoseStamped()
    goal.pose.position.z = -5.0
    joystick = graph.send_once("goal_pose", goal)
    while len(graph.all_events) < 2100:
        count = len(graph.all_events)
        graph.until(
            lambda count=count: len(graph.all_events) > count, lambda: joystick.publish(goal)
        )

    save_model(tmp_path / "old.npz", nominal_model(load_vehicle("bluerov2")))
    graph.start("trajectory", path="{shape: go_to, relative: true, x: 0, y: 0, z: -1}")
    graph.start("imaginary_world", start_model=str(tmp_path / "old.npz"))
    recorder = graph.start("recorder", bag=str(tmp_path / "bag"))

    def drive_until(condition):
        graph.until(lambda: driver.step(blind).any() and condition())

    drive_until(lambda: graph.events("model"))
    graph.until(lambda: graph.trigger("trajectory/start", lambda: driver.step(blind)).success)
    graph.status("recorder", lambda status: int(values_of(status)["messages"]) >= 2000)
    drive_until(lambda: graph.events("trajectory"))
    for _ in range(20):
        driver.step(blind)
    recorder.terminate()
    recorder.wait()
    log = read_bag(tmp_path / "bag")
    assert log.controller == "pid" and not log.odometry.values[:, :2].any()


@pytest.mark.slow
def test_a_late_activation_is_handed_the_saved_model(graph, tmp_path):
    save_model(tmp_path / "old.npz", nominal_model(load_vehicle("bluerov2")))
    updates = graph.listen(UInt8MultiArray, "model", LEASED)
    graph.start("imaginary_world", start_model=str(tmp_path / "old.npz"))
    driver = Driver(graph, controller="pid", autostart=False)
    assert graph.transition("configure")

    def coast():
        driver.time_ns += 5 * 10**9
        driver.send(HERE)

    graph.until(lambda: len(updates) > LEASED.depth + 1, coast)
    assert graph.transition("activate")
    graph.until(lambda: driver.step(HERE).any() and graph.events("model"))


@pytest.mark.parametrize("name", ["trajectory", "recorder"])
def test_the_simulator_does_not_wait_for_a_node_that_is_gone(graph, monkeypatch, name):
    monkeypatch.setattr(simulator_peers, "_ABSENCE", -1.0)
    peers = simulator_peers.Peers(graph.node, name, True, lambda: None)
    with pytest.raises(RunError, match=f"the {name} node is not running"):
        assert peers.are_ready() and peers.allow(0.04, 0.02)
