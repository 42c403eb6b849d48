"""Against rclpy's own serialiser, and against the reader that a replay uses."""

import numpy as np
import pytest
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Quaternion, Transform, Twist, Vector3
from rclpy.serialization import deserialize_message, serialize_message
from trajectory_msgs.msg import MultiDOFJointTrajectory, MultiDOFJointTrajectoryPoint

from neural_ctrl_ros.logs.messages import seconds_of, trajectory_of
from neural_ctrl_ros.nodes.trajectory_wire import decode, encode
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.trajectories.trajectory import Trajectory

FRAMES = ["", "map", "odom", "wörld_1", "a/long/frame"]  # each shifts the alignment


def random_message(seed):
    random = np.random.default_rng(seed)

    def vector(cls=Vector3):
        return cls(**{name: random.normal() for name in cls.get_fields_and_field_types()})

    def twists(least):
        return [Twist(linear=vector(), angular=vector()) for _ in range(random.integers(least, 3))]

    message = MultiDOFJointTrajectory(joint_names=FRAMES[: seed % 4])
    message.header.frame_id = FRAMES[seed % len(FRAMES)]
    message.header.stamp.sec, message.header.stamp.nanosec = 1_800_000_000 + seed, 123_456_789
    message.points = [
        MultiDOFJointTrajectoryPoint(
            transforms=[Transform(translation=vector(), rotation=vector(Quaternion))],
            velocities=twists(seed % 2),
            accelerations=twists(seed % 3 > 0),
            time_from_start=Duration(sec=i - 1, nanosec=int(random.integers(10**9))),
        )
        for i in range(1 + seed % 7)
    ]
    return message


def test_decoding_gives_the_very_knots_that_a_replay_reads():
    for message in map(random_message, range(60)):
        stamp, frame, trajectory = decode(serialize_message(message))
        assert (stamp, frame) == (seconds_of(message.header.stamp), message.header.frame_id)
        assert trajectory.knots.tobytes() == trajectory_of(message).knots.tobytes()


@pytest.mark.parametrize("frame", FRAMES)
def test_rclpy_reads_what_is_encoded(frame):
    values = np.random.default_rng(0).uniform(-1, 1, (3, 5, 4))
    sent = Trajectory.from_points([-0.5, 0, 0.25, 1.5, 4000], *values)
    message = deserialize_message(encode(sent, 12.5, frame), MultiDOFJointTrajectory)
    assert (seconds_of(message.header.stamp), message.header.frame_id) == (12.5, frame)
    np.testing.assert_allclose(trajectory_of(message).knots, sent.knots, atol=1e-12)
    assert not deserialize_message(encode(None, 0, frame), MultiDOFJointTrajectory).points
    assert decode(encode(None, 0, frame)).trajectory is None


def test_a_quaternion_too_small_to_normalise_is_no_rotation():
    message = random_message(0)
    message.points[0].transforms[0].rotation = Quaternion(z=1e-200, w=1e-200)
    assert decode(serialize_message(message)).trajectory.poses[0, 3] == 0


def test_damaged_bytes_are_refused_or_read_but_never_crash():
    data, random = serialize_message(random_message(5)), np.random.default_rng(0)
    for length in range(len(data) - 3):
        with pytest.raises(InputError):
            decode(data[:length])
    refused = 0
    for _ in range(500):
        damaged = bytearray(data)
        damaged[random.integers(len(data))] = random.integers(256)
        try:
            assert np.isfinite(decode(bytes(damaged)).trajectory.knots).all()
        except InputError:
            refused += 1
    assert 0 < refused < 500
