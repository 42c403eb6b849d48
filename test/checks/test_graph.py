from collections import defaultdict

import pytest

from neural_ctrl_ros.checks.graph import Endpoint, Mismatch, Wiring, check_graph
from neural_ctrl_ros.logs.topics import TOPICS

TYPES = {topic.name: topic.type for topic in TOPICS}
PUBLISHED = {"/bridge": ["odom", "engaged"], "/controller": ["cmd_wrench", "controller_events"]}
HEARD = {"/bridge": ["cmd_wrench"], "/controller": ["odom", "engaged"]}


def rows_of(published=PUBLISHED, heard=HEARD, mismatches=()):
    ends = defaultdict(list), defaultdict(list)
    for by_topic, by_node in zip(ends, (published, heard), strict=True):
        for node, names in by_node.items():
            for name in names:
                by_topic[name].append(Endpoint(node, TYPES[name]))
    return check_graph(Wiring("/", *ends, mismatches, [], {}))


def failures(*wiring, **named):
    return {row.check: row.critical for row in rows_of(*wiring, **named) if not row.ok}


def test_a_controller_must_heed_a_bridges_engagement():
    deaf = HEARD | {"/controller": ["odom"]}
    assert failures() == {}
    assert failures(heard=deaf) == {"engagement": True}
    assert failures(PUBLISHED | {"/bridge": ["odom"]}, deaf) == {}


def test_a_controller_that_is_still_compiling_is_not_only_blamed_for_its_parameters():
    (row,) = (row for row in rows_of(heard=HEARD | {"/controller": []}) if not row.ok)
    assert "not active yet" in row.detail


@pytest.mark.parametrize(("reader", "critical"), [("/controller", True), ("/rviz", False)])
def test_only_a_deaf_node_of_the_loop_forbids_driving(reader, critical):
    assert failures(mismatches=[Mismatch("odom", "/bridge", reader, "")]) == {"qos": critical}
