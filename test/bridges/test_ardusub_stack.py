import signal

import numpy as np
import pytest
from geometry_msgs.msg import WrenchStamped
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from neural_ctrl_ros.logs.reading import read_log
from neural_ctrl_ros.stacks.catalogue import plan_stack
from neural_ctrl_ros.support.errors import InputError


def test_the_defaults_are_cautious():
    plan = plan_stack("ardusub", {})
    nodes = {node.executable: node.parameters for node in plan.nodes}
    assert nodes["controller"]["authority"] == "shadow" and nodes["controller"]["require_engage"]
    assert nodes["controller"]["reach"] < nodes["ardusub_bridge"]["reach"] < 10
    assert nodes["ardusub_bridge"]["connection"].startswith("udpin:127.0.0.1:")
    assert "recorder" in nodes and "rehearsal" not in nodes
    assert not nodes["trajectory"].get("autostart")
    assert plan_stack("ardusub", {"sitl": "stand-in"}).namespace == "rehearsal"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"sitl": "stand-in", "connection": "udpin:127.0.0.1:14550"}, "takes no connection"),
        ({"sitl": "no/such/program"}, "not a program"),
        ({"require_engage": "false"}, "cannot be turned off"),
        ({"vehicle": "x500"}, "not for ArduSub"),
        ({"connection": "14550"}, "should read"),
        ({"bridge.rat": "50"}, "did you mean 'rate'"),
        ({"bridge.vehicle": "bluerov2_heavy"}, "share one vehicle"),
        ({"scenario": "rov_waves"}, "add sitl"),
    ],
)
def test_what_cannot_be_right_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        plan_stack("ardusub", arguments)


@pytest.mark.slow
def test_a_dive_through_ros_is_engaged_on_request_and_recorded(graph, tmp_path):
    engaged, applied = graph.listen(Bool, "engaged"), graph.listen(WrenchStamped, "applied_wrench")
    patient = ("command_timeout", "fault_timeout", "topside_timeout")
    stack = graph.spawn(
        *("neural_ctrl_ros", "up", "ardusub", "sitl:=stand-in", "scripted:=false"),
        *(f"namespace:={graph.namespace}", f"out:={tmp_path}", "controller:=pid"),
        *(f"bridge.{name}:=300" for name in patient),
    )
    graph.until(lambda: any(message.wrench.force.z < -10 for message in applied))
    assert not any(message.data for message in engaged)

    def engage():
        graph.status("ardusub_bridge")
        if "not confirmed" in graph.trigger("check").message:
            graph.trigger("test_axes")
        return graph.call(SetBool, "engage", data=True).success

    rival = graph.node.create_publisher(WrenchStamped, "cmd_wrench", 1)
    graph.until(lambda: "2 publishers" in graph.call(SetBool, "engage", data=True).message)
    assert "2 publishers" in graph.trigger("test_axes").message
    graph.node.destroy_publisher(rival)
    graph.until(engage)
    graph.until(lambda: graph.events("started"))
    graph.node.create_publisher(WrenchStamped, "cmd_wrench", 1)
    graph.status("ardusub_bridge", lambda status: "a second publisher" in status.message)
    stack.send_signal(signal.SIGINT)
    graph.until(lambda: stack.poll() is not None)
    assert stack.returncode == 0 and (tmp_path / "report.html").exists()
    log = read_log(tmp_path)
    assert np.nanmin(log.applied.values[:, 2]) < -10
    started = graph.events("started")[0]["time"]
    assert np.isnan(log.reference.values[log.reference.times < started - 1]).all()
