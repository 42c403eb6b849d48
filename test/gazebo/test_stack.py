"""The `gazebo` stack, through `neural-ctrl up`."""

import json
import signal
from pathlib import Path

import numpy as np
import psutil
import pytest
from geometry_msgs.msg import PoseStamped
from ros_graph import neural_ctrl

from neural_ctrl_ros.logs.bag_reader import read_bag

pytestmark = [pytest.mark.gazebo, pytest.mark.usefixtures("ros_domain")]


@pytest.mark.parametrize(
    ("vehicle", "law", "scenario"),
    [
        ("bluerov2", "dncs", "rov_helix"),
        ("bluerov2", "imaginary_world", "rov_figure_eight"),
        ("bluerov2_heavy", "backstepping_adp", "rov_helix"),
        ("qball2", "wavelet_backstepping", "quad_figure_eight"),
        ("x500", "neural_sliding_mode", "quad_wind"),
    ],
)
def test_each_paper_and_each_vehicle_tracks_a_path(tmp_path, vehicle, law, scenario):
    arguments = [f"vehicle:={vehicle}", f"controller:={law}", f"scenario:={scenario}"]
    result = neural_ctrl("up", "gazebo", *arguments, "duration:=14", f"out:={tmp_path}", "--json")
    assert result.returncode == 0, result.stderr
    metrics = json.loads(result.stdout)
    print(vehicle, law, scenario, f"{metrics['rms_position_m'] * 1000:.0f} mm")
    assert metrics["rms_position_m"] < 0.05 and metrics["fallbacks"] == 0
    assert int(metrics["plant"]["gazebo"].split(".")[0]) >= 8
    truth = read_bag(tmp_path / "bag").truth
    assert len(truth) == 700 and np.ptp(truth.values[:, :2], axis=0).max() > 1
    assert (tmp_path / "report.html").exists()


def descendant(stack, mark):
    family = psutil.Process(stack.pid).children(recursive=True)
    return next(p for p in family if p.name() != "sh" and mark in " ".join(p.cmdline()))


@pytest.mark.parametrize(
    ("victim", "number", "status"),
    [
        ("", signal.SIGINT, 0),
        ("", signal.SIGKILL, -signal.SIGKILL),
        ("nodes.gazebo_bridge", signal.SIGKILL, 1),
        ("world.sdf", signal.SIGKILL, 1),
    ],
    ids=["ctrl-c", "stack killed", "bridge killed", "gazebo killed"],
)
def test_nothing_outlives_the_stack(graph, victim, number, status):
    references = graph.listen(PoseStamped, "reference")
    arguments = [f"namespace:={graph.namespace}", "controller:=dncs", "duration:=9000"]
    stack = graph.spawn("neural_ctrl_ros", "up", "gazebo", *arguments)
    graph.until(lambda: len(references) > 10)
    family, server = psutil.Process(stack.pid).children(True), descendant(stack, "world.sdf")
    world = Path(" ".join(server.cmdline()).split()[-1])
    assert server.environ()["GZ_IP"] == "127.0.0.1" and world.exists()

    (descendant(stack, victim) if victim else stack).send_signal(number)
    assert stack.wait() == status
    graph.processes.remove(stack)
    graph.until(lambda: not any(p.is_running() and p.status() != "zombie" for p in family))
    assert not world.parent.exists()
    stack.reader.join()
    assert "Traceback" not in "".join(graph.output)
    assert victim != "world.sdf" or "error: Gazebo ended" in "".join(graph.output)
