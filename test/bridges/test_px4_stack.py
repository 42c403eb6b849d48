import json
import signal

import pytest
from nav_msgs.msg import Odometry
from ros_graph import neural_ctrl

from neural_ctrl_ros.bridges.port import free_port
from neural_ctrl_ros.stacks.catalogue import plan_stack
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import shipped


def parameters_of(plan):
    return {node.executable: node.parameters for node in plan.nodes}


def test_on_a_vehicle_it_waits_in_shadow_records_and_simulates_nothing():
    plan = plan_stack("px4", {"connection": "/dev/ttyAMA0,921600"})
    nodes = parameters_of(plan)
    assert "rehearsal" not in nodes
    assert "recorder" in nodes
    assert nodes["controller"]["require_engage"]
    assert plan.resolved["controller"]["authority"] == "shadow"
    assert nodes["px4_bridge"]["vehicle"] == "x500"


def test_a_rehearsal_takes_px4s_parameters_and_its_positioning():
    given = {"sitl": "stand-in", "positioning": "gps", "px4.MC_ROLL_P": "4.0"}
    nodes = parameters_of(plan_stack("px4", given | {"scenario.air.wind": "2"}))
    assert json.loads(nodes["rehearsal"]["changes"]) == {
        "air.wind": 2,
        "positioning": "gps",
        "px4": {"MC_ROLL_P": 4.0},
    }
    assert nodes["px4_bridge"]["external"] == "none"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"vehicle": "bluerov2"}, "flies multirotors"),
        ({"sitl": "/bin/sh"}, "not PX4's software-in-the-loop"),
        ({"px4.MC_ROLL_P": "4"}, "a real PX4 is never changed"),
        ({"sitl": "stand-in", "px4.MC_ROLL_P": "fast"}, "MC_ROLL_P"),
        ({"sitl": "stand-in", "px4.roll gain": "1"}, "roll gain"),
    ],
)
def test_wrong_arguments_are_refused(given, words):
    with pytest.raises(InputError, match=words):
        plan_stack("px4", given)


def test_a_vehicle_that_takes_a_wrench_is_refused(tmp_path):
    file = tmp_path / "mixer.yaml"
    text = shipped("vehicles")["x500"].read_text()
    file.write_text(text.replace("command: attitude", "command: wrench"))
    with pytest.raises(InputError, match="no torque over MAVLink"):
        plan_stack("px4", {"vehicle": str(file)})


@pytest.mark.slow
def test_the_stack_takes_off_flies_and_lands_the_stand_in(ros_domain, tmp_path):
    """In real time, so with every time-out too long for a busy machine to trip."""
    patient = [
        "px4.COM_OF_LOSS_T:=60.0",
        "bridge.fault_timeout:=60",
        "supervisor.max_gap:=2",
        "supervisor.max_age:=10",
    ]
    path = "path:={shape: go_to, relative: true, x: 0.5, y: 0, z: 0.2}"
    out = tmp_path / "run"
    result = neural_ctrl(
        "up", "px4", "sitl:=stand-in", "positioning:=gps", path, f"out:={out}", *patient
    )
    said = result.stdout + result.stderr
    assert result.returncode == 0, said
    for words in ("takeoff: hovering", "engage: engaged", "land: landed and disarmed"):
        assert words in said
    assert json.loads((out / "metrics.json").read_text())["rms_position_m"] < 0.5


@pytest.mark.slow
def test_ctrl_c_indoors_starts_a_landing_and_keeps_the_poses_flowing(graph):
    """PX4's odometry is valid only while they do."""
    port, odometry = free_port(), graph.listen(Odometry, "odom")
    link = {"connection": f"udpin:127.0.0.1:{port}", "external": "pose", "fault_timeout": 60.0}
    bridge = graph.start("px4_bridge", **link)
    changes = json.dumps({"px4": {"COM_OF_LOSS_T": 60.0, "MIS_TAKEOFF_ALT": 1.0}})
    rehearsal = {"vehicle": "x500", "scenario": "quad_figure_eight", "scripted": False}
    graph.start("rehearsal", autopilot="px4", port=port, changes=changes, **rehearsal)
    graph.until(lambda: graph.status("px4_bridge") and graph.trigger("takeoff").success)
    graph.until(lambda: odometry[-1].pose.pose.position.z > 0.8)
    bridge.send_signal(signal.SIGINT)
    graph.until(lambda: bridge.poll() is not None)
    assert bridge.returncode == 0 and odometry[-1].pose.pose.position.z < 0.4


def test_a_missing_serial_device_is_named_in_the_log(graph, tmp_path):
    graph.start("px4_bridge", vehicle="x500", connection=f"{tmp_path}/ttyAMA0,921600")
    graph.until(lambda: any("not ready" in line and "ttyAMA0" in line for line in graph.output))
    assert "No such file" in "".join(graph.output)
