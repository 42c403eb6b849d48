"""Killing a node of a trial, starting it again, and what must hold when it rejoins."""

import numpy as np
from nav_msgs.msg import Odometry

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.messages import seconds_of, state_of
from neural_ctrl_ros.logs.reading import read_log
from neural_ctrl_ros.nodes.diagnostics import OK, values_of
from neural_ctrl_ros.safety.authority import Authority
from neural_ctrl_ros.studies.soak.trial import Trial
from neural_ctrl_ros.support.errors import RunError

_INACTIVE, _DOWNTIME = -1, 0.5  # an authority below all others; s


def restart_controller(trial: Trial) -> None:
    peer = trial.peer
    if trial.rng.random() < 0.15:
        peer.transition("deactivate")
    before, starts = _authority(trial.controller()), len(peer.events("configured"))
    trial.restart("controller")
    trial.drift(_DOWNTIME)
    peer.until(lambda: len(peer.events("configured")) > starts)
    if (after := _authority(trial.controller())) > before:
        raise RunError(f"the controller's authority rose from {before} to {after} by a restart")
    if after == _INACTIVE:
        peer.transition("activate")
    trial.check_rejoining("the controller's restart")


def restart_helper(trial: Trial, name: str) -> None:
    """The controller carries on without it, and is sent nowhere by its return."""
    peer = trial.peer
    if name == "recorder":
        peer.status(name, lambda status: int(values_of(status)["messages"]) > 50)
    references = len(peer.events("trajectory", "goal"))
    trial.restart(name)
    trial.fly(_DOWNTIME)
    for _ in range(3):  # the first may be its predecessor's
        status = peer.status(name)
    if status.level != OK:
        raise RunError(f"{name} says after its restart: {status.message}")
    trial.check_rejoining(f"the restart of {name}")
    if len(peer.events("trajectory", "goal")) > references:
        raise RunError(f"the restart of {name} sends the vehicle off")
    if name == "recorder" and trial.plan.out:
        read_log(trial.plan.out / "bag")


def restart_simulator(trial: Trial) -> None:
    """Of a stack with a simulator node: time goes back, and the vehicle is at its start again."""
    length = trial.rng.uniform(1, 4)

    def top_speed() -> float:
        """A listener of its own hears one pass alone, however late it is discovered."""
        truth = trial.peer.listen(Odometry, topics.GROUND_TRUTH.name)
        trial.peer.until(lambda: truth and seconds_of(truth[-1].header.stamp) > length)
        return float(np.linalg.norm([state_of(each)[7:10] for each in truth], axis=1).max())

    before = top_speed()
    trial.restart("simulator")
    trial.check_speed(before, top_speed(), "the simulator's restart")


def _authority(status: dict[str, str]) -> int:
    """What the law really has."""
    if not status or status["mode"] == "stop":
        return _INACTIVE
    return int(Authority[status["authority"].upper() if status["mode"] == "normal" else "SHADOW"])
