"""Whatever comes over a link or a topic, only numbers go on."""

import json
import math
from types import SimpleNamespace

import numpy as np
import pytest
from fuzzing import NUMBERS, absurd, damaged, fuzz

from neural_ctrl_ros.bridges.gazebo import link as gazebo
from neural_ctrl_ros.bridges.gazebo.names import Topics
from neural_ctrl_ros.bridges.gazebo.relay import POSE
from neural_ctrl_ros.bridges.qball import link as qball
from neural_ctrl_ros.bridges.qball.protocol import StateFrame, Status, encode
from neural_ctrl_ros.bridges.stonefish.thrusters import ThrusterFeed
from neural_ctrl_ros.logs.events import MAX_CHARACTERS, event_in
from neural_ctrl_ros.signals.log import Event
from neural_ctrl_ros.support.errors import RunError
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

ALLOCATION = load_vehicle("bluerov2").allocation()


def mostly(values, random):
    return [random.choice(NUMBERS) if random.random() < 0.02 else value for value in values]


@fuzz(40)
def test_the_qballs_frames(random):
    now, waiting, period = 1e5, [], random.choice((0.01, 0.01, 1e-300))
    port = SimpleNamespace(
        datagrams=random.random() < 0.5, receive=lambda: [waiting.pop()], trust_sender=lambda: True
    )
    link = qball.Link(port, "little", 0.2, lambda: now)
    for step in range(20):
        data = encode(StateFrame(*mostly([step, step * period, *[0.5] * 20], random)), "little")
        waiting.append(damaged(data, random) if random.random() < 0.2 else data)
        now += random.choice((0, 0.01, 0.01, 0.01, 2))
        if link.receive():
            assert np.isfinite(link.state).all() and link.state.has(Status(0))
        assert (rates := link.gyro.at(now)) is None or np.isfinite(rates).all()
        assert not link.round_trip < 0


@fuzz(8)
def test_gazebos_poses(tmp_path, random):
    poses = [mostly([step / 100, step, 0, 0, 1, 0, 0, 0], random) for step in range(20)]
    data = b"".join(POSE.pack(*pose) for pose in poses)
    (tmp_path / "poses").write_bytes(damaged(data, random) if random.random() < 0.5 else data)
    commands = {"send": ["cat"], "listen": ["cat", tmp_path / "poses"]}
    installation = SimpleNamespace(relay_command=lambda role, _: commands[role], environment={})
    link = gazebo.Link(installation, "", Topics("", "", ""), 0.01, lambda: None)
    with pytest.raises(RunError, match=r"has ended|has diverged"):
        while True:
            link.follow(1, math.inf)
            assert np.isfinite(link.state()).all()
    link.close()


@fuzz(20)
def test_commands_for_stonefish(random):
    feed = ThrusterFeed(ALLOCATION, 0.1, 0.6)
    for time in np.arange(100, 100.6, 0.02).tolist():
        feed.advance(random.choice([time] * 20 + [0.0, -2e9, 2e9]))
        feed.command(random.choice([time] * 9 + [0.0, -2e9, 2e9]), mostly([9] * 6, random), time)
        assert np.abs(feed.forces(time)).max() <= ALLOCATION.highest + 1e-9
    assert not any(feed.forces(102.0))


@fuzz(150)
def test_an_event_between_nodes(random):
    whole = random.choice(
        [
            Event(1.0, 3, "started", "", {"pose": [0, 0, -1, 0], "fence": {"x_min": -1.0}}),
            Event(1.0, 3, "odometry", "", {"fault": "jump", "pose": [3, 0, 0, 0]}),
            Event(1.0, 3, "trajectory", "", {"start": 1.2, "crc32": 7}),
            Event(1.0, 3, "parameters", "", {"changes": {"axes": "z,yaw"}}),
        ]
    )
    assert event_in(SimpleNamespace(data=whole.to_json())) == whole
    text = json.dumps(absurd(json.loads(whole.to_json()), random)).encode()
    text = damaged(text, random) if random.random() < 0.2 else text
    if event := event_in(SimpleNamespace(data=text.decode(errors="replace"))):
        data = event.data
        assert math.isfinite(event.time + event.step + sum(data.get("fence", {}).values()))
        if event.kind == "started" or data.get("fault") == "jump":
            assert np.isfinite(np.reshape(data["pose"], 4)).all()
        assert event.kind != "trajectory" or math.isfinite(data["start"])
        assert event.kind != "parameters" or data["changes"].get("axes", "").split(",")


def test_an_event_that_is_too_long_or_too_deep_is_none():
    text = Event(0.0, 0, "note", "", {"more": "HERE"}).to_json()
    for value in ('"' + "x" * MAX_CHARACTERS + '"', "[" * 5000 + "]" * 5000):
        assert event_in(SimpleNamespace(data=text.replace('"HERE"', value))) is None
