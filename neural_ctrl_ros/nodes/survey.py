"""Who publishes and subscribes to our topics, as a node sees the graph."""

from collections.abc import Mapping
from typing import Any

from rclpy.qos import QoSCompatibility, qos_check_compatible

from neural_ctrl_ros.checks.graph import CLOCK, Endpoint, Mismatch, Wiring
from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.stacks.stack import OWN_CLOCK

CHECKER = "check_"  # the start of the name of a node that only listens, and is left out


def clock_of(node: Any) -> str:
    """The clock that the nodes of its namespace follow."""
    return OWN_CLOCK if node.count_publishers(node.resolve_topic_name(OWN_CLOCK)) else CLOCK


def survey(node: Any, errors: Mapping[str, str] = {}) -> Wiring:
    publishers, subscribers, mismatches = {}, {}, []
    for name in (CLOCK, *(topic.name for topic in topics.TOPICS)):
        full = node.resolve_topic_name(clock_of(node) if name == CLOCK else name)
        writers = node.get_publishers_info_by_topic(full)
        readers = node.get_subscriptions_info_by_topic(full)
        readers = [info for info in readers if not info.node_name.startswith(CHECKER)]
        publishers[name] = [_endpoint(info) for info in writers]
        subscribers[name] = [_endpoint(info) for info in readers]
        mismatches += [
            Mismatch(name, _endpoint(writer).node, _endpoint(reader).node, why)
            for writer in writers
            for reader in readers
            if not name.startswith("/") and (why := _incompatibility(writer, reader))
        ]
    elsewhere = [
        name
        for name, types in node.get_topic_names_and_types()
        if topics.ODOM.type in types and node.count_publishers(name)
    ]
    namespace = node.get_namespace().rstrip("/") + "/"
    return Wiring(namespace, publishers, subscribers, mismatches, elsewhere, errors)


def _endpoint(info: Any) -> Endpoint:
    return Endpoint(f"{info.node_namespace.rstrip('/')}/{info.node_name}", info.topic_type)


def _incompatibility(writer: Any, reader: Any) -> str:
    verdict, reason = qos_check_compatible(writer.qos_profile, reader.qos_profile)
    return reason.replace("ERROR: ", "").strip("; ") if verdict == QoSCompatibility.ERROR else ""
