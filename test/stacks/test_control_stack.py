"""The `control` stack under a driver of the test's own, and the trajectory node's services."""

import os
import subprocess
import sys
from subprocess import PIPE

import numpy as np
import pytest
from conftest import ROOT
from ros_graph import Driver, neural_ctrl, values_of

from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.stacks.catalogue import plan_stack
from neural_ctrl_ros.vehicles.catalogue import load_vehicle


def test_real_and_simulated_stacks_default_apart():
    control, sim = plan_stack("control", {}), plan_stack("sim", {})
    parameters = {(s.name, n.executable): n.parameters for s in (control, sim) for n in s.nodes}
    assert (control.namespace, sim.namespace) == ("", "sim")
    assert parameters["control", "controller"]["authority"] == "shadow"
    assert parameters["sim", "controller"]["authority"] == "full"
    assert not parameters["control", "controller"]["use_sim_time"]
    assert "autostart" not in parameters["control", "trajectory"]


def test_a_path_starts_pauses_resumes_and_aborts_only_on_request(graph):
    arguments = ["use_sim_time:=true", "path:={shape: go_to, relative: true, x: 3, y: 0, z: 0}"]
    driver = Driver(
        graph, stack=["control", f"namespace:={graph.namespace}", *arguments, "fence.x_max:=5"]
    )
    vehicle = load_vehicle("bluerov2")
    world = Simulator(load_scenario("rov_helix", vehicle, {"water.current": 0.05}), vehicle, 0)

    def request(name):
        return graph.trigger(f"trajectory/{name}", meanwhile=lambda: driver.fly(world, 0.02))

    def sent(count, kind="trajectory"):
        graph.until(lambda: len(graph.events(kind)) >= count)

    graph.status("trajectory")
    assert driver.fly(world, 2)[0] == pytest.approx(0, abs=0.05)
    assert "idle" in request("pause").message
    assert request("start").success
    sent(1)
    assert 0.3 < driver.fly(world, 4)[0] < 1.5
    assert not request("start").success and request("pause").success
    sent(2)
    paused = driver.fly(world, 5)
    np.testing.assert_allclose(driver.fly(world, 2), paused, atol=0.04)
    assert values_of(graph.status("trajectory"))["phase"] == "paused"
    assert request("resume").success
    sent(3)
    assert driver.fly(world, 4)[0] > paused[0] + 0.3
    assert request("abort").success
    sent(1, "brake")
    aborted = driver.fly(world, 4)
    np.testing.assert_allclose(driver.fly(world, 2), aborted, atol=0.04)
    assert aborted[0] < 2.9 and not request("resume").success

    assert not graph.set("path", "nowhere", node="trajectory").successful
    assert graph.set("path", "{shape: circle, radius: 5}", node="trajectory").successful
    refusal = request("start")
    assert not refusal.success and "fence" in refusal.message


def test_an_unruly_law_spoils_neither_the_json_nor_the_end(ros_domain, tmp_path):
    """It prints, names a trainer that is not there, and leaves a process that holds its output."""
    (folder := tmp_path / "my 100% laws").mkdir()
    law = (
        (ROOT / "examples/python_law.py").read_text().replace("TriplePole)", "TriplePole, 'no:No')")
    )
    os.mkfifo(pipe := tmp_path / "pipe")
    solver = f"np.zeros(4); import subprocess; subprocess.Popen(['cat', '{pipe}'])"
    (folder / "law.py").write_text(f"print('loading')\n{law.replace('np.zeros(4)', solver)}")
    command = [sys.executable, "-m", "neural_ctrl_ros", "up", "control", "--json"]
    with subprocess.Popen(
        [*command, f"controller:={folder}/law.py"], stdout=PIPE, stderr=PIPE, text=True
    ) as stack:
        try:
            assert any("only the forward model is learned" in line for line in stack.stderr)
            second = neural_ctrl("up", "control", f"out:={tmp_path}/second")
            assert second.returncode == 2 and "in use by another stack" in second.stderr
            assert not (tmp_path / "second").exists()
        finally:
            stack.terminate()
        assert stack.communicate()[0].strip() == "{}" and stack.returncode == 0
    pipe.write_text("")


@pytest.mark.slow
def test_a_path_waits_while_the_odometry_has_no_position(graph):
    path = "path:={shape: go_to, relative: true, x: 3, y: 0, z: 0}"
    stack = ["control", f"namespace:={graph.namespace}", "use_sim_time:=true", path]
    driver, vehicle = Driver(graph, stack=[*stack, "controller:=pid"]), load_vehicle("bluerov2")
    world = Simulator(load_scenario("rov_helix", vehicle, {"water.current": 0}), vehicle, 0)
    message = driver.message

    def request(name):
        return graph.trigger(f"trajectory/{name}", meanwhile=lambda: driver.fly(world, 0.02))

    graph.status("trajectory")
    driver.fly(world, 1)
    graph.until(lambda: request("start").success)
    graph.until(lambda: graph.events("trajectory"))
    driver.fly(world, 3)
    driver.message = lambda state: message([np.nan, np.nan, *state[2:]])

    def send_unanswered():
        driver.time_ns += 20_000_000
        driver.send(world.odometry)
        world.advance()

    graph.until(lambda: graph.events("position_lost"), send_unanswered)
    graph.status("trajectory", lambda status: values_of(status)["phase"] == "paused")
    assert "no x and y" in request("resume").message
    driver.message = message
    stopped = driver.fly(world, 3)
    graph.until(lambda: request("resume").success)
    graph.until(lambda: len(graph.events("trajectory")) == 2)
    assert driver.fly(world, 6)[0] > stopped[0] + 0.3
