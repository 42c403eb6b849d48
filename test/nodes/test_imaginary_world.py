"""The imaginary world's node, on a recorded run."""

from itertools import islice

import numpy as np
import pytest
from geometry_msgs.msg import WrenchStamped
from nav_msgs.msg import Odometry
from ros_graph import LATCHED
from std_msgs.msg import String, UInt8MultiArray

from neural_ctrl_ros.models.update import Update
from neural_ctrl_ros.nodes.conversions import set_state, set_wrench, stamp_message
from neural_ctrl_ros.signals.attitudes import to_world
from neural_ctrl_ros.signals.log import Event
from neural_ctrl_ros.simulation.run import simulate


@pytest.mark.slow
def test_it_follows_a_live_change_of_the_twists_frame(graph):
    log = simulate("rov_helix", "bluerov2", "pid").log
    times, states = log.odometry.times, log.odometry.values.copy()
    states[:, 7:] = np.hstack([to_world(states[:, 3:7], states[:, i : i + 3]) for i in (7, 10)])
    rows = iter(range(500, len(times)))
    rounds = graph.listen(UInt8MultiArray, "model", LATCHED)
    odometry = graph.node.create_publisher(Odometry, "odom", LATCHED)
    commands = graph.node.create_publisher(WrenchStamped, "cmd_wrench", LATCHED)
    graph.start("imaginary_world", lockstep=True)  # so that nothing is lost
    events = graph.send_once("controller_events", String(data=log.events[0].to_json()), LATCHED, 2)
    graph.until(lambda: odometry.get_subscription_count() and commands.get_subscription_count())

    def next_status():
        """Sends until the next round is due, and a little more."""
        count = len(rounds)
        for row in islice(rows, 260):
            state, command = Odometry(), WrenchStamped()
            state.header.stamp = command.header.stamp = stamp_message(times[row])
            set_state(state, states[row].tolist())
            set_wrench(command, log.commands.values[row].tolist())
            odometry.publish(state)
            commands.publish(command)
        graph.until(lambda: len(rounds) > count)
        return Update.summary_from_bytes(rounds[-1].data.tobytes())["status"]

    assert "set twist_frame to world" in next_status()
    for stray in ("hello", Event(0.0, 0, "parameters", "").to_json()):  # neither may end the node
        events.publish(String(data=stray))
    changes = {"changes": {"twist_frame": "world"}}
    events.publish(String(data=Event(times[next(rows)], 0, "parameters", "", changes).to_json()))
    assert any(next_status().startswith("promoted") for _ in range(10))
