"""The test stands where stonefish_ros2 would, with its topics, types and QoS."""

import json
import math
import signal
import sys
import time
from pathlib import Path

import psutil
import pytest
from geometry_msgs.msg import Vector3, WrenchStamped
from lifecycle_msgs.srv import ChangeState
from nav_msgs.msg import Odometry
from ros_graph import PATIENCE, values_of
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import Trigger

from neural_ctrl_ros.bridges.stonefish.surroundings import Surroundings
from neural_ctrl_ros.logs.messages import state_of
from neural_ctrl_ros.nodes.conversions import set_state, stamp_message
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.stacks.catalogue import plan_stack
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

HALF = math.sqrt(0.5)
FACING_NORTH = [1.0, 2.0, 5.0, 1.0, 0.0, 0.0, 0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6]
AT_REST = FACING_NORTH[:7] + [0.0] * 6


class Wrapper:
    def __init__(self, graph):
        self.graph, self.switches = graph, 0
        self.setpoints = graph.listen(Float64MultiArray, "simulator/thrusters", 10)
        self.currents = graph.listen(Vector3, "simulator/current", 10)
        self.odometry = graph.node.create_publisher(Odometry, "simulator/odometry", 50)
        graph.node.create_service(Trigger, "simulator/enable_currents", self._switch)
        self._clock = graph.node.create_publisher(Clock, "/clock", 10)

    def _switch(self, request, response):
        self.switches += 1
        return response

    def send(self, stamp, state=FACING_NORTH):
        message = Odometry(child_frame_id="bluerov2/odometry")
        message.header.frame_id, message.header.stamp = "world_ned", stamp_message(stamp)
        set_state(message, state)
        self.odometry.publish(message)

    def set_clock(self, seconds):
        self._clock.publish(Clock(clock=stamp_message(seconds)))

    def latest(self):
        return list(self.setpoints[-1].data) if self.setpoints else None


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Two programs in the simulators' place. Each notes how it was started, and then waits."""
    folder, note = tmp_path / "lib" / "stonefish_ros2", tmp_path / "note"
    folder.mkdir(parents=True)
    for name in ("stonefish_simulator", "stonefish_simulator_nogpu"):
        (folder / name).write_text(
            f"#!{sys.executable}\nimport json, os, signal, sys\n"
            "signal.signal(signal.SIGUSR1, lambda *_: os._exit(0))\n"
            f"print(json.dumps([os.getpid(), *sys.argv]), file=open({str(note)!r}, 'w'))\n"
            "signal.pause()\n"
        )
        (folder / name).chmod(0o755)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path), prepend=":")

    def started(graph):
        pid, *command = json.loads(graph.until(lambda: note.exists() and note.read_text()))
        return psutil.Process(pid), command

    return started


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def ending_of(graph, process):
    status = process.wait(PATIENCE)
    process.reader.join(PATIENCE)
    return status, "".join(graph.output)


def test_the_bridge_turns_frames_and_stops_the_thrusters_by_itself(graph):
    wrapper, states = Wrapper(graph), graph.listen(Odometry, "odom")
    graph.start("stonefish_bridge", simulator="simulator", use_sim_time=True)
    assert graph.until(wrapper.latest) == [0] * 6

    first = graph.until(lambda: states, lambda: wrapper.send(100.0))[0]
    assert (first.header.stamp.sec, first.header.frame_id) == (100, "odom")
    assert state_of(first)[:3] == (2, 1, -5)
    assert state_of(first)[3:7] in (pytest.approx((s, 0, 0, s)) for s in (HALF, -HALF))
    assert state_of(first)[7:] == (0.1, -0.2, -0.3, 0.4, -0.5, -0.6)

    command = WrenchStamped()
    command.header.stamp, command.wrench.force.z = first.header.stamp, 10.0
    commands = graph.node.create_publisher(WrenchStamped, "cmd_wrench", 10)
    graph.until(
        lambda: any(values_of(a.status[0]).get("commanded") == "True" for a in graph.diagnostics),
        lambda: commands.publish(command),
    )
    assert not any(wrapper.latest())  # the delay is not over
    graph.until(lambda: any(wrapper.latest()), lambda: wrapper.send(100.1))
    assert wrapper.latest() == pytest.approx([0, 0, 0, 0, -5, -5])
    graph.until(lambda: not any(wrapper.latest()), lambda: wrapper.set_clock(1.0))

    switches = graph.until(lambda: wrapper.switches)
    graph.node.destroy_publisher(wrapper.odometry)  # as when Stonefish is started again
    graph.node.create_publisher(Odometry, "simulator/odometry", 50)
    graph.until(lambda: wrapper.switches > switches)


def test_a_seed_gives_the_water_of_the_built_in_simulator_and_the_scenarios_sensor():
    vehicle = load_vehicle("bluerov2")
    changes = {"water.turbulence": 0, "sensors.dropout_length": 0}
    scenario = load_scenario("rov_poor_navigation", vehicle, changes)
    surroundings = Surroundings(scenario, vehicle, 3)
    facts = Simulator(scenario, vehicle, 3).draw.facts
    assert list(surroundings.current(1.0)) == facts["current_m_s"]
    errors = [state[0] - 1 for _ in range(1000) if (state := surroundings.measure(AT_REST))]
    assert len(errors) == pytest.approx(200, abs=1)
    assert math.hypot(*errors) / math.sqrt(200) == pytest.approx(0.03, rel=0.15)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "stonefish_simulator_nogpu is not installed: build Stonefish"),
        ({"window": "true"}, "stonefish_simulator is not installed"),
        ({"vehicle": "x500"}, "only underwater vehicles"),
        ({"scenario": "rov_payload"}, "has a payload"),
        ({"scenario": "rov_tether"}, "has a tether"),
        ({"scenario": "rov_thruster_fault"}, "has a thruster_fault"),
        ({"scenario.plant.mass": "2"}, "plant is the vehicle file"),
        ({"use_sim_time": "true"}, "no /clock"),
        ({"join": "a b"}, "join is 'a b': should be a ROS name"),
        ({"join": "/theirs", "window": "true"}, "drop window"),
        ({"odometry_topic": "/mine"}, "add join"),
    ],
)
def test_what_cannot_run_is_refused_before_anything_starts(arguments, message, monkeypatch):
    monkeypatch.delenv("AMENT_PREFIX_PATH", raising=False)
    with pytest.raises(InputError, match=message):
        plan_stack("stonefish", arguments)


def test_joining_needs_no_simulator_on_this_computer(monkeypatch):
    monkeypatch.delenv("AMENT_PREFIX_PATH", raising=False)
    plan = plan_stack("stonefish", {"join": "stonefish_ros2"})
    assert plan.namespace == "stonefish"
    assert plan.nodes[0].parameters["simulator"] == "/stonefish_ros2"
    assert "start" not in plan.nodes[0].parameters


@pytest.mark.slow
def test_the_stack_runs_the_simulator_and_leaves_its_results(graph, installed, tmp_path):
    wrapper, out = Wrapper(graph), tmp_path / "run"
    truths = graph.listen(Odometry, "ground_truth")
    stack = graph.spawn(
        *("neural_ctrl_ros", "up", "stonefish", "controller:=pid", "duration:=1000"),
        *("scenario.water.turbulence:=0", f"namespace:={graph.namespace}", f"out:={out}"),
    )
    simulator, (program, data, scenario, rate, *rest) = installed(graph)
    assert Path(program).name == "stonefish_simulator_nogpu"
    assert (Path(data), Path(scenario)) == (out / "stonefish", out / "stonefish/bluerov2.scn")
    assert 10**6 % int(rate) == 0
    assert rest == ["--ros-args", "-r", f"__ns:=/{graph.namespace}/simulator"]
    graph.until(
        lambda: (
            graph.events("trajectory")
            and wrapper.switches
            and wrapper.currents
            and len(truths) > 10
            and any(any(message.data) for message in wrapper.setpoints)
        ),
        lambda: wrapper.send(time.time(), AT_REST),
    )
    stack.send_signal(signal.SIGINT)
    assert ending_of(graph, stack)[0] == 0
    assert has_ended(simulator)
    east, north, _ = json.loads((out / "metrics.json").read_text())["plant"]["current_m_s"]
    assert (wrapper.currents[0].x, wrapper.currents[0].y) == (north, east)
    assert (out / "report.html").exists()


@pytest.mark.slow
@pytest.mark.parametrize("cause", ["duration", "window closed", "crash", "silence", "killed"])
def test_the_bridge_and_its_simulator_end_together(graph, installed, cause):
    wrapper, states = Wrapper(graph), graph.listen(Odometry, "odom")
    transitions = []
    graph.node.create_service(
        ChangeState,
        "controller/change_state",
        lambda request, response: transitions.append(request.transition.label) or response,
    )
    bridge = graph.start(
        "stonefish_bridge",
        simulator="simulator",
        start="window",
        scenario="rov_helix",
        use_sim_time=True,
    )
    simulator, command = installed(graph)
    assert command[4:8] == ["1200", "800", "medium", "--ros-args"]
    if cause != "silence":
        graph.until(lambda: states, lambda: wrapper.send(100.0))
    act, status, message = {
        "duration": (lambda: wrapper.send(220.0), 0, ""),
        "window closed": (lambda: simulator.send_signal(signal.SIGUSR1), 0, ""),
        "crash": (simulator.kill, 1, "error: Stonefish ended with status -9"),
        "silence": (lambda: wrapper.set_clock(1000.0), 1, "stonefish_ros2_parser.log"),
        "killed": (bridge.kill, -9, ""),
    }[cause]
    graph.processes.remove(bridge)  # or its failure would count as the test's
    act()
    graph.until(
        lambda: bridge.poll() is not None, act if cause in ("duration", "silence") else None
    )
    graph.until(lambda: has_ended(simulator))
    assert transitions == ([] if status else ["deactivate"])
    ending = ending_of(graph, bridge)
    assert ending[0] == status
    assert message in ending[1]
    assert "Traceback" not in ending[1]
