"""The `qball` stack's own processes, asked as an operator would."""

import json

import pytest
from nav_msgs.msg import Odometry
from ros_graph import values_of
from sensor_msgs.msg import BatteryState
from std_srvs.srv import SetBool

from neural_ctrl_ros.bridges.port import free_port


@pytest.mark.slow
def test_the_node_turns_poses_into_odometry_and_will_not_engage_without_a_controller(graph):
    port = free_port()
    odometry, batteries = graph.listen(Odometry, "odom"), graph.listen(BatteryState, "battery")
    graph.start("qball_bridge", connection=f"udpin:127.0.0.1:{port}")
    rehearsal = {"vehicle": "qball2", "scenario": "quad_figure_eight", "scripted": False}
    graph.start("rehearsal", autopilot="qball", port=port, **rehearsal)
    graph.until(lambda: batteries and odometry and odometry[-1].pose.pose.position.z > 1.4)
    assert batteries[0].voltage == 12.0
    graph.status("qball_bridge", lambda status: "READY" in values_of(status)["on_board"])

    def failures():
        return {r["check"] for r in json.loads(graph.trigger("check").message) if not r["ok"]}

    graph.until(lambda: failures() == {"axes", "commands"})
    answer = graph.call(SetBool, "engage", data=True)
    assert not answer.success and "commands: no commands" in answer.message
