"""How a live graph is wired: who publishes what, and whether the others can hear it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.logs import topics

CLOCK = "/clock"
COMMANDS = (topics.CMD_WRENCH.name, topics.CMD_ATTITUDE_THRUST.name, topics.CMD_THRUSTERS.name)
_LISTENERS = ("recorder", "imaginary_world")  # they hear commands, and move nothing


class Endpoint(NamedTuple):
    node: str  # its full name
    type: str


class Mismatch(NamedTuple):
    """Of quality of service."""

    topic: str
    writer: str
    reader: str
    why: str


@dataclass(frozen=True)
class Wiring:
    """Topics are by their declared names."""

    namespace: str  # with a slash at each end
    publishers: Mapping[str, Sequence[Endpoint]]
    subscribers: Mapping[str, Sequence[Endpoint]]
    mismatches: Sequence[Mismatch]
    other_odometry: Sequence[str]  # topics of that type elsewhere
    errors: Mapping[str, str]  # on /diagnostics, by node of the namespace

    def publishing(self, *names: str) -> set[str]:
        return {endpoint.node for name in names for endpoint in self.publishers[name]}

    @property
    def on_sim_time(self) -> list[str]:
        nodes = (endpoint.node for endpoint in self.subscribers[CLOCK])
        return sorted({node for node in nodes if node.rpartition("/")[0] + "/" == self.namespace})


def check_graph(wiring: Wiring) -> list[Check]:
    errors = [f"{node}: {message}" for node, message in wiring.errors.items()]
    return [
        _row("publishers", _publisher_problems(wiring), "one of odometry, and no rival commands"),
        _row("types", _type_problems(wiring), "as declared"),
        _check_qos(wiring),
        _check_commands(wiring),
        _check_engagement(wiring),
        _row("nodes", errors, "none reports an error"),
    ]


def bridge_checks(answer: str) -> list[Check]:
    """The rows in the answer of a bridge's `check` service."""
    try:
        return [
            Check(str(row["check"]), row["ok"] is True, str(row["detail"]), bool(row["critical"]))
            for row in json.loads(answer)
        ]
    except (ValueError, TypeError, KeyError):
        return [Check("bridge", False, f"its answer is not a list of checks: {answer!r:.80}", True)]


def _row(name: str, problems: Sequence[str], fine: str) -> Check:
    return Check(name, not problems, "; ".join(problems) or fine, True)


def _publisher_problems(wiring: Wiring) -> list[str]:
    problems = [
        f"{name} has {len(found)} publishers ({', '.join(sorted(e.node for e in found))}): "
        "stop all but one"
        for name in (topics.ODOM.name, *COMMANDS, topics.ENGAGED.name, CLOCK)
        if len(found := wiring.publishers[name]) > 1 and (name != CLOCK or wiring.on_sim_time)
    ]
    if not wiring.publishers[topics.ODOM.name]:
        elsewhere = ", ".join(wiring.other_odometry)
        fix = (
            f"there is odometry on {elsewhere}; give its --namespace, or remap it"
            if elsewhere
            else "start the stack, and compare ROS_DOMAIN_ID and ROS_AUTOMATIC_DISCOVERY_RANGE"
        )
        problems.append(f"nothing publishes {wiring.namespace}{topics.ODOM.name}: {fix}")
    if wiring.on_sim_time and not wiring.publishers[CLOCK]:
        nodes = ", ".join(wiring.on_sim_time)
        problems.append(f"nothing publishes {CLOCK}: set use_sim_time to false for {nodes}")
    return problems


def _type_problems(wiring: Wiring) -> list[str]:
    return [
        f"{endpoint.node} has {topic.name} as {endpoint.type}: it should be {topic.type}"
        for topic in topics.TOPICS
        for endpoint in (*wiring.publishers[topic.name], *wiring.subscribers[topic.name])
        if endpoint.type != topic.type
    ]


def _check_qos(wiring: Wiring) -> Check:
    """A deaf viewer is only a warning."""
    problems = [
        f"{item.reader} cannot hear {item.topic} from {item.writer}: {item.why}"
        for item in wiring.mismatches
    ]
    in_loop = wiring.publishing(topics.ODOM.name, *COMMANDS)
    critical = not problems or any(item.reader in in_loop for item in wiring.mismatches)
    row = _row("qos", problems, "every subscriber can hear every publisher")
    return row._replace(critical=critical)


def _check_engagement(wiring: Wiring) -> Check:
    name = topics.ENGAGED.name
    controllers = wiring.publishing(topics.CONTROLLER_EVENTS.name) & wiring.publishing(*COMMANDS)
    if not (controllers and wiring.publishers[name]):
        return Check("engagement", True, f"not tested: it needs a controller, and {name}")
    problems = [
        f"{node} is not active yet, or ignores {name}, and would wind up against the pilot and "
        "lunge when engaged: let it finish compiling, or activate it with require_engage:=true"
        for node in sorted(controllers - {endpoint.node for endpoint in wiring.subscribers[name]})
    ]
    return _row("engagement", problems, f"the controller heeds {name}")


def _check_commands(wiring: Wiring) -> Check:
    sent = [name for name in COMMANDS if wiring.publishers[name]]
    if not sent:
        return Check("commands", True, "not tested: no controller is running", False)
    takers = {
        endpoint.node
        for name in sent
        for endpoint in wiring.subscribers[name]
        if endpoint.node.rpartition("/")[2] not in _LISTENERS
    }
    if takers:
        return Check("commands", True, f"heard by {', '.join(sorted(takers))}", False)
    detail = f"no driver subscribes to {' or '.join(sent)} in {wiring.namespace}: start or remap it"
    return Check("commands", False, detail, False)
