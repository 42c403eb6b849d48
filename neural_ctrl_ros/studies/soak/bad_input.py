"""What a controller may be sent while it drives. Each function does one such thing to a trial."""

import array
import math
from dataclasses import replace
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, TwistStamped
from std_msgs.msg import UInt8MultiArray

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.models.forward import nominal_model
from neural_ctrl_ros.models.update import Update
from neural_ctrl_ros.nodes.conversions import set_pose, trajectory_message
from neural_ctrl_ros.nodes.driver import PERIOD_NS
from neural_ctrl_ros.nodes.wiring import LEASED, RELIABLE, publisher
from neural_ctrl_ros.studies.soak.trial import Trial
from neural_ctrl_ros.support.errors import RunError
from neural_ctrl_ros.trajectories.trajectory import Trajectory

_WILD = (math.nan, math.inf, -1e300, 1e7, -5000.0, 40.0)
_OUTAGE = 1.2  # s; longer than any gap that is ridden through
_ANSWERS = ("refused", "goal", "trajectory", "nudge", "model")


def nan_odometry(trial: Trial) -> None:
    state = trial.world.odometry.copy()
    state[trial.rng.integers(2, len(state))] = trial.choose(math.nan, math.inf, 1e300)

    def send() -> None:
        trial.driver.time_ns += PERIOD_NS
        trial.driver.send(state)

    _outage(trial, send)


def repeated_stamps(trial: Trial) -> None:
    _outage(trial, lambda: trial.driver.send(trial.world.odometry))


def silence(trial: Trial) -> None:
    _outage(trial, lambda: None)


def time_going_back(trial: Trial) -> None:
    trial.driver.time_ns -= int(trial.rng.uniform(1, 60) * 1e9)
    trial.check_rejoining("time went back")


def wild_goal(trial: Trial) -> None:
    goal = PoseStamped()
    set_pose(goal.pose.position, goal.pose.orientation, (*_wild_point(trial), 3.0))
    _send(trial, topics.GOAL_POSE, goal)


def wild_trajectory(trial: Trial) -> None:
    poses = np.tile([*trial.world.truth[:3], 0.0], (20, 1))
    poses += trial.rng.normal(0, trial.choose(0.05, 3.0), poses.shape)
    message = trajectory_message(Trajectory.from_points(np.arange(20) / 10, poses, 0 * poses))
    message.points[10].velocities[0].linear.x = trial.choose(0.0, *_WILD)
    _send(trial, topics.TRAJECTORY, message)


def wild_nudge(trial: Trial) -> None:
    stick = TwistStamped()
    stick.twist.linear.x, stick.twist.angular.z = trial.choose(*_WILD), trial.choose(*_WILD)
    _send(trial, topics.CMD_VEL, stick, answered=False)


def damaged_model(trial: Trial) -> None:
    data = bytearray(_update(trial).to_bytes())
    data[trial.rng.integers(len(data))] ^= 0xFF
    _send_model(trial, bytes(data[: trial.choose(len(data), len(data) // 2, 0)]))


def poisoned_model(trial: Trial) -> None:
    """Each parameter is at one end of the range that a file may hold; the weights may be wild."""
    update = _update(trial)
    assert update.model
    values = {p.name: trial.choose(p.lowest, p.highest) for p in update.model.physics.parameters}
    weight = trial.choose(0.0, 0.0, 100.0, math.nan)
    layers = {name: getattr(update.model, name) + weight for name in ("hidden", "output")}
    model = replace(update.model, values=values, **layers)
    _send_model(trial, replace(update, model=model).to_bytes())


def stale_model(trial: Trial) -> None:
    due = trial.choose(0.0, -1e9, 1e9)
    _send_model(trial, replace(_update(trial), time=0.0, due=due).to_bytes())


def authority_change(trial: Trial) -> None:
    trial.peer.set("authority", trial.choose("shadow", "limited", "full"))


def wrong_parameter(trial: Trial) -> None:
    name = trial.choose("governor.speed", "supervisor.max_gap", "baseline.position.kp")
    if trial.peer.set(name, value := trial.choose(math.nan, -1.0, 1e300, "fast")).successful:
        raise RunError(f"{name} = {value} is accepted")


def tight_limit(trial: Trial) -> None:
    """Makes the supervisor act."""
    name, value = trial.choose(
        ("fence.x_max", float(trial.world.truth[0]) - 1), ("supervisor.max_error", 0.01)
    )
    trial.peer.set("supervisor.error_time", 0.0)
    trial.peer.set(name, value)


def _outage(trial: Trial, send: Any) -> None:
    """Nothing usable arrives while the clock moves on."""
    for _ in range(3):
        send()
        trial.clock += _OUTAGE / 3
        if trial.rng.random() < 0.5:
            trial.controller()
    trial.controller()
    trial.peer.status("controller", meanwhile=send)  # a second on, the watchdog has run
    if not trial.is_neutral():
        raise RunError("a stale command persists")
    trial.drift(_OUTAGE + 0.1)
    trial.check_rejoining("an outage")


def _wild_point(trial: Trial) -> list[float]:
    point = trial.world.truth[:3].tolist()
    point[trial.rng.integers(3)] = trial.choose(*_WILD)
    return point  # type: ignore[no-any-return]


def _update(trial: Trial) -> Update:
    now = trial.driver.time_ns / 1e9
    return Update(now, now, now + 5, nominal_model(trial.vehicle))


def _send_model(trial: Trial, data: bytes) -> None:
    _send(trial, topics.MODEL, UInt8MultiArray(data=array.array("B", data)), answered=False)


def _send(trial: Trial, topic: topics.Topic, message: Any, answered: bool = True) -> None:
    """A message that may go unanswered is repeated instead."""
    peer = trial.peer
    sender = publisher(peer.node, topic, LEASED if topic.latched else RELIABLE)
    count = len(peer.events(*_ANSWERS))
    if answered:
        peer.until(lambda: len(peer.events(*_ANSWERS)) > count, lambda: sender.publish(message))
    else:
        peer.until(sender.get_subscription_count)
        for _ in range(5):
            sender.publish(message)
            trial.fly(0.04)
    peer.node.destroy_publisher(sender)


BAD_INPUTS = (
    *(nan_odometry, repeated_stamps, silence, time_going_back),
    *(wild_goal, wild_trajectory, wild_nudge),
    *(damaged_model, poisoned_model, stale_model),
    *(authority_change, wrong_parameter, tight_limit),
)
