"""The live nodes on a log."""

import signal
from types import SimpleNamespace

import numpy as np
import pytest
from ros_graph import Driver, Graph, neural_ctrl

from neural_ctrl_ros.logs.reading import read_log
from neural_ctrl_ros.stacks.catalogue import plan_stack
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.motion import state_at


@pytest.fixture
def replay_graph(ros_domain, monkeypatch):
    """In the namespace test_/replay, which the stack accepts."""
    monkeypatch.setattr("ros_graph.uuid.uuid4", lambda: SimpleNamespace(hex="/replay"))
    graph = Graph()
    yield graph
    graph.close()


@pytest.mark.parametrize(
    ("arguments", "refusal"),
    [
        ({"namespace": ""}, "could be a vehicle's"),
        ({"namespace": "rov1"}, "could be a vehicle's"),
        ({"use_sim_time": "false"}, "the log's time"),
        ({"bag": "nowhere"}, "no such file"),
    ],
)
def test_what_is_refused(arguments, refusal):
    with pytest.raises(InputError, match=refusal):
        plan_stack("replay", arguments)


@pytest.mark.slow
def test_the_live_nodes_give_the_recorded_commands(ros_domain, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    for arguments in (
        ["sim", f"out:={first}", "controller:=pid", "duration:=7", "preview:=0.3"],
        ["replay", f"out:={second}", f"bag:={first}", "rate:=0"],
    ):
        result = neural_ctrl("up", *arguments)
        assert result.returncode == 0, result.stderr
    recorded, replayed = read_log(first), read_log(second)
    assert replayed.sources["state"].startswith("/replay/odom")
    assert replayed.parameters["preview"] == 0.3
    np.testing.assert_allclose(replayed.commands.values, recorded.commands.values, atol=1e-6)


@pytest.mark.slow
def test_it_follows_another_players_clock(replay_graph):
    graph = replay_graph
    driver = Driver(graph, stack=["replay", f"namespace:={graph.namespace}", "controller:=pid"])
    driver.step(state_at(0, 0, -5))
    sinking = state_at(0, 0, -5.1)
    sinking[9] = -0.4
    for _ in range(10):
        sinking[2] -= 0.008
        wrench = driver.step(sinking)
    assert wrench[2] > 0
    driver.process.send_signal(signal.SIGINT)
    assert driver.process.wait() == 0
