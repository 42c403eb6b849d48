"""What the bridges share below the vehicle: frames, ports, and talking to an autopilot."""

import math
import os
import random
import socket
import time
from contextlib import closing

import numpy as np
import pytest
from transforms3d.quaternions import quat2mat

from neural_ctrl_ros.bridges.ardusub.firmware import servo_packet
from neural_ctrl_ros.bridges.frames import swap_attitude, swap_state
from neural_ctrl_ros.bridges.jobs import Job
from neural_ctrl_ros.bridges.mavlink.autopilot import Autopilot
from neural_ctrl_ros.bridges.mavlink.link import Link, mavlink
from neural_ctrl_ros.bridges.mavlink.stand_in import MavlinkStandIn
from neural_ctrl_ros.bridges.port import Port, free_port
from neural_ctrl_ros.support.errors import InputError


def until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
    return result


def test_heading_north_and_moving_north():
    ours = swap_state([5, 0, 2, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0.1])
    half = math.sqrt(0.5)
    assert ours == pytest.approx([0, 5, -2, half, 0, 0, half, 1, 0, 0, 0, 0, -0.1])


def test_attitudes_agree_with_rotation_matrices():
    world, body = np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1]]), np.diag([1, -1, -1])
    for q in np.random.default_rng(0).normal(size=(20, 4)):
        assert quat2mat(swap_attitude(q)) == pytest.approx(world @ quat2mat(q) @ body)


@pytest.mark.parametrize("text", ["", "udp:14550", "udpin:127.0.0.1:99999", "ttyUSB0", "ws:a:1"])
def test_a_wrong_connection_is_refused(text):
    with pytest.raises(InputError, match="should read"):
        Port(text, time.monotonic)


def test_a_port_in_use_is_refused():
    with closing(Port(text := f"udpin:127.0.0.1:{free_port()}", time.monotonic)):  # noqa: SIM117
        with pytest.raises(InputError, match="in use"):
            Port(text, time.monotonic)


def test_tcp_connects_late_and_again():
    number = free_port(socket.SOCK_STREAM)
    with closing(Port(f"tcp:127.0.0.1:{number}", time.monotonic)) as client:
        until(lambda: list(client.receive()) or client.problem)
        for word in (b"a", b"b"):
            with closing(Port(f"tcpin:127.0.0.1:{number}", time.monotonic)) as server:
                until(lambda: server.send(word) or word in b"".join(client.receive()))  # noqa: B023


def test_a_serial_device_may_come_and_go(tmp_path):
    device = tmp_path / "ttyACM0"
    with closing(Port(f"{device},921600", time.monotonic)) as port:
        link = Link(port)
        assert not list(link.receive()) and "ttyACM0" in port.problem
        frame = mavlink.MAVLink_heartbeat_message(12, 3, 0, 19, 3, 3).pack(link.sender(1, 1))
        for _ in range(2):
            far, near = os.openpty()
            device.symlink_to(os.ttyname(near))
            until(lambda: list(link.receive()) or port.fileno())
            for byte in frame + frame[:9]:
                os.write(far, bytes([byte]))
            assert until(lambda: list(link.receive()))[0].custom_mode == 19
            device.unlink()
            os.close(far)
            os.close(near)
            until(lambda: list(link.receive()) or port.fileno() is None)


def test_a_full_serial_buffer_loses_bytes_but_not_the_link():
    far, near = os.openpty()
    with closing(Port(f"{os.ttyname(near)},921600", time.monotonic)) as port:
        for _ in range(500):
            port.send(bytes(280))
        assert (port.problem, port.openings) == ("", 1) and port.fileno()
    os.close(far)
    os.close(near)


class Deaf(MavlinkStandIn):
    """It answers a command only at the third attempt."""

    result = mavlink.MAV_RESULT_ACCEPTED

    def message(self, name):
        return mavlink.MAVLink_heartbeat_message(2, mavlink.MAV_AUTOPILOT_PX4, 0, 0, 3, 3)

    def hear(self, message):
        pass

    def obey(self, command):
        return self.result if command.confirmation == 2 else mavlink.MAV_RESULT_TEMPORARILY_REJECTED


class Pair:
    def __init__(self, system=1):
        self.time, address = 500.0, f"127.0.0.1:{free_port()}"
        self.port = Port(f"udpin:{address}", self.clock)
        self.ours = Autopilot(self.port, self.clock, mavlink.MAV_AUTOPILOT_PX4, system, {}, "ABC")
        self.theirs = Deaf([f"udpout:{address}"], self.clock, {"A": 4, "B": 0.25})
        self.run(2)

    def clock(self):
        return self.time

    def run(self, seconds, job=None):
        for _ in range(round(seconds / 0.005)):
            self.time += 0.005
            self.theirs.poll()
            list(self.ours.exchange())
            if job:
                job.advance()
        return job

    def close(self):
        self.port.close()
        self.theirs.close()


def test_parameters_clock_commands_and_a_restart():
    with closing(Pair()) as pair:
        assert pair.ours.parameters.values == {"A": 4, "B": 0.25} and pair.ours.parameters.complete
        assert pair.ours.stamp(pair.theirs.uptime) == pytest.approx(pair.time, abs=0.004)
        assert pair.run(2, Job(pair.ours.command("arm", 400, 1))).ok
        pair.theirs.result = mavlink.MAV_RESULT_DENIED
        assert "refuses to arm" in pair.run(2, Job(pair.ours.command("arm", 400, 1))).message
        pair.theirs.boot()
        pair.run(2)
        assert pair.ours.restarts == 1
        assert pair.ours.stamp(pair.theirs.uptime) == pytest.approx(pair.time, abs=0.004)


def test_a_restart_is_noticed_when_the_new_uptime_has_overtaken_the_old():
    with closing(Pair()) as pair:
        pair.theirs.boot()
        pair.time += 5
        pair.run(1)
        assert pair.ours.restarts == 1
        pair.time += 20  # only a silence
        pair.run(1)
        assert pair.ours.restarts == 1


def test_a_second_vehicle_with_the_same_id_is_named_and_gets_no_command():
    with closing(Pair()) as pair, socket.socket(type=socket.SOCK_DGRAM) as twin:
        armed = mavlink.MAVLink_heartbeat_message(2, mavlink.MAV_AUTOPILOT_PX4, 128, 0, 4, 3)
        twin.sendto(
            armed.pack(mavlink.MAVLink(None, 1, 1)), ("127.0.0.1", pair.port.address.number)
        )
        list(pair.ours.exchange())
        pair.ours.send_command(400, 1)
        twin.setblocking(False)
        with pytest.raises(BlockingIOError):
            twin.recv(1)
        (row,) = pair.ours.checks(2.0)
        assert not pair.ours.armed and f":{twin.getsockname()[1]} both are system 1" in row.detail
        pair.run(2.1)
        assert pair.ours.checks(2.0)[0].ok


def test_another_system_is_named_and_not_followed():
    with closing(Pair(system=7)) as pair:
        (row,) = pair.ours.checks(2.0)
        assert not row.ok and "only system 1 answers" in row.detail


def test_fuzzed_packets_crash_nothing():
    rng = random.Random(0)
    with closing(Pair()) as pair, socket.socket(type=socket.SOCK_DGRAM) as stranger:
        heard = dict(pair.ours.latest)
        frames = [bytes(message.get_msgbuf()) for message in heard.values()]
        for _ in range(2000):
            frame = bytearray(rng.choice(frames))
            frame[rng.randrange(1, len(frame))] ^= rng.randrange(1, 256)
            data = rng.choice([frame, frame[: rng.randrange(len(frame))], rng.randbytes(40)])
            stranger.sendto(data, ("127.0.0.1", pair.port.address.number))
            assert not any(ours for _, ours in pair.ours.exchange())
            assert servo_packet(data) is None
        assert pair.ours.latest == heard and pair.ours.link.bad > 1000
