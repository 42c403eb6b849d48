"""The whole graph, through `neural-ctrl up`."""

import json
import signal
import time

import numpy as np
import psutil
import pytest
from geometry_msgs.msg import PoseStamped, WrenchStamped
from ros_graph import LATCHED, neural_ctrl, values_of, wrench_of
from rosbags.highlevel import AnyReader
from std_msgs.msg import UInt8MultiArray

from neural_ctrl_ros.controllers.registry import SHIPPED, load_controller
from neural_ctrl_ros.logs.bag_reader import read_bag
from neural_ctrl_ros.logs.messages import seconds_of
from neural_ctrl_ros.models.file import load_model, save_model
from neural_ctrl_ros.nodes.wiring import HISTORY
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

pytestmark = pytest.mark.usefixtures("ros_domain")


def up(out, *arguments):
    result = neural_ctrl("up", "sim", f"out:={out}", *arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def without_ros(scenario, duration, vehicle="bluerov2", controller="dncs", seed=0):
    vehicle = load_vehicle(vehicle)
    scenario = load_scenario(scenario, vehicle, {"duration": duration})
    return simulate(scenario, vehicle, controller, seed, imagine=True)


def node_process(stack, name):
    children = psutil.Process(stack.pid).children()
    return next((c for c in children if f"neural_ctrl_ros.nodes.{name}" in c.cmdline()), None)


def is_alive(process):
    try:
        return process.is_running() and process.status() != "zombie"
    except psutil.NoSuchProcess:
        return False


def test_the_main_job(tmp_path):
    metrics = up(tmp_path, "controller:=dncs", "scenario:=rov_helix", "duration:=60", "seed:=2")
    assert metrics == json.loads((tmp_path / "metrics.json").read_text())
    assert metrics["rms_position_m"] < 0.05 and metrics["fallbacks"] == 0
    assert metrics["prediction_error_learned_m_s"] < metrics["prediction_error_nominal_m_s"] / 2

    alone = without_ros("rov_helix", 60, seed=2)
    for key in ("rms_position_m", "max_position_m", "jitter", "simulated_s"):
        assert metrics[key] == pytest.approx(alone.metrics[key], rel=1e-6)
    log = read_bag(tmp_path / "bag")
    handed_over = [[e.step for e in run.events if e.kind == "model"] for run in (log, alone.log)]
    assert handed_over[0] == handed_over[1] != []

    load_model(tmp_path / "model.npz", load_vehicle("bluerov2"))
    assert "seed: 2" in (tmp_path / "run.yaml").read_text()
    assert (tmp_path / "report.html").stat().st_size > 1e6
    with AnyReader([tmp_path / "bag"]) as bag:
        assert bag.topics["/sim/odom"].msgcount >= 3000
        assert bag.topics["/sim/controller_events"].msgcount >= 4

    again = neural_ctrl("up", "sim", f"out:={tmp_path}")
    assert again.returncode == 2 and "never overwritten" in again.stderr


def test_drop_outs_and_a_starting_model_in_lock_step(tmp_path):
    alone = without_ros("rov_poor_navigation", 20)
    save_model(tmp_path / "old.npz", alone.model)
    stored = (tmp_path / "old.npz").read_bytes()
    out = tmp_path / "run"
    metrics = up(
        out,
        "controller:=dncs",
        "scenario:=rov_poor_navigation",
        "duration:=20",
        f"model:={tmp_path}/old.npz",
    )
    assert metrics["rms_position_m"] == pytest.approx(alone.metrics["rms_position_m"], rel=1e-6)
    assert metrics["fallbacks"] == 0
    assert (
        (tmp_path / "old.npz").read_bytes() == stored == (out / "starting_model.npz").read_bytes()
    )
    assert next(e for e in read_bag(out / "bag").events if e.kind == "model").time < 1


def test_killing_the_imaginary_world_changes_nothing_in_the_loop(graph, tmp_path):
    rounds = graph.listen(UInt8MultiArray, "model", LATCHED)
    arguments = [
        f"namespace:={graph.namespace}",
        f"out:={tmp_path}",
        "duration:=40",
        "controller:=dncs",
    ]
    stack = graph.spawn("neural_ctrl_ros", "up", "sim", *arguments)
    graph.until(lambda: node_process(stack, "simulator") and node_process(stack, "imaginary_world"))
    simulator = node_process(stack, "simulator")

    def creep():  # or a fast computer ends the run before the first round is heard here
        simulator.resume()
        time.sleep(0.01)
        simulator.suspend()
        return rounds

    graph.until(creep)
    node_process(stack, "imaginary_world").kill()
    simulator.resume()
    assert stack.wait() == 0
    log, alone = read_bag(tmp_path / "bag"), without_ros("rov_helix", 40).log
    np.testing.assert_allclose(log.commands.values[:-1], alone.commands.values, atol=1e-6)
    models = [sum(event.kind == "model" for event in run.events) for run in (log, alone)]
    assert models[0] < models[1]


def test_a_killed_stack_leaves_no_node_and_a_readable_bag(graph, tmp_path):
    references = graph.listen(PoseStamped, "reference")
    arguments = [f"namespace:={graph.namespace}", f"out:={tmp_path}", "duration:=9000"]
    stack = graph.spawn("neural_ctrl_ros", "up", "sim", *arguments)
    graph.until(lambda: references and seconds_of(references[-1].header.stamp) > 3)
    written = int(
        next(
            item.value
            for item in graph.status("recorder", lambda s: int(s.values[1].value) > 500).values[1:]
        )
    )
    nodes = psutil.Process(stack.pid).children()
    node_process(stack, "recorder").kill()
    stack.kill()
    graph.until(lambda: not any(map(is_alive, nodes)))
    assert len(read_bag(tmp_path / "bag").odometry) > written / 5


def test_ctrl_c_in_real_time_still_leaves_the_report(graph, tmp_path):
    references = graph.listen(PoseStamped, "reference")
    arguments = ["realtime:=true", "use_sim_time:=false", "authority:=shadow"]
    stack = graph.spawn(
        "neural_ctrl_ros",
        "up",
        "sim",
        f"namespace:={graph.namespace}",
        f"out:={tmp_path}",
        *arguments,
    )
    graph.until(lambda: len(references) > 100)
    stack.send_signal(signal.SIGINT)
    assert stack.wait() == 0
    log = read_bag(tmp_path / "bag")
    assert log.odometry.times[0] > 1e9 and log.shadow is not None
    assert (tmp_path / "report.html").exists()


@pytest.mark.slow
def test_a_full_disk_loses_no_model_and_does_not_disturb_control(graph, tmp_path):
    commands = graph.listen(WrenchStamped, "cmd_wrench", HISTORY)
    arguments = [f"namespace:={graph.namespace}", f"out:={tmp_path}", "controller:=dncs"]
    stack = graph.spawn("neural_ctrl_ros", "up", "sim", *arguments, "duration:=9000")
    graph.until((tmp_path / "model.npz").exists)
    written = graph.status("recorder", lambda status: int(values_of(status)["messages"]) > 500)
    for name in ("recorder", "imaginary_world", "controller"):
        node_process(stack, name).rlimit(psutil.RLIMIT_FSIZE, (100, 100))
    graph.status("recorder", lambda status: "recording stopped" in status.message)
    graph.status("imaginary_world", lambda status: "cannot be written" in status.message)
    saved, count = (tmp_path / "model.npz").read_bytes(), len(commands)
    graph.until(lambda: len(commands) > count + 1200)  # more than may wait for the recorder
    stack.send_signal(signal.SIGINT)
    assert stack.wait() == 1
    stack.reader.join()
    assert "recording stopped" in graph.output[-1] and "Traceback" not in "".join(graph.output)

    assert (tmp_path / "model.npz").read_bytes() == saved
    load_model(tmp_path / "model.npz", load_vehicle("bluerov2"))
    assert len(read_bag(tmp_path / "bag").odometry) > int(values_of(written)["messages"]) / 5
    last = commands[count + 1000]
    alone = without_ros("rov_helix", seconds_of(last.header.stamp) + 1).log.commands
    expected = alone.held_at(np.array([seconds_of(last.header.stamp)]))[0, :6]
    np.testing.assert_allclose(wrench_of(last), expected, atol=1e-5)


def test_the_default_law_gets_each_result_at_the_same_step_as_without_ros(tmp_path):
    metrics = up(tmp_path, "scenario:=rov_figure_eight", "duration:=20")
    alone = without_ros("rov_figure_eight", 20, controller="learned_predictive").metrics
    assert metrics["rms_position_m"] == pytest.approx(alone["rms_position_m"], rel=1e-4)
    assert metrics["rms_position_m"] < 0.01


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        name
        for name in SHIPPED
        if "learning" in load_controller(name).gains.model_fields and name != "dncs"
    ],
)
def test_each_learning_law_gives_the_same_error_through_ros(tmp_path, name):
    marine = "marine" in load_controller(name).kinds
    vehicle, scenario = ("bluerov2", "rov_figure_eight") if marine else ("x500", "quad_wind")
    metrics = up(
        tmp_path,
        f"vehicle:={vehicle}",
        f"controller:={name}",
        f"scenario:={scenario}",
        "duration:=25",
    )
    alone = without_ros(scenario, 25, vehicle, name).metrics
    assert metrics["fallbacks"] == 0
    # That law's switching turns a rounding of 1e-12 into 4 % of the error, with or without ROS.
    tolerance = 0.15 if name == "neural_sliding_mode" else 1e-4
    assert metrics["rms_position_m"] == pytest.approx(alone["rms_position_m"], rel=tolerance)
