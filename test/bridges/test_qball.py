"""The bridge against the stand-in, over real loopback sockets, on the stand-in's clock."""

import itertools
import math
import socket
from contextlib import ExitStack, closing
from functools import partial

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from neural_ctrl_ros.bridges.bridge import Battery
from neural_ctrl_ros.bridges.closed_loop import ClosedLoop
from neural_ctrl_ros.bridges.port import free_port
from neural_ctrl_ros.bridges.qball.bridge import QballBridge
from neural_ctrl_ros.bridges.qball.gyro import Gyro
from neural_ctrl_ros.bridges.qball.protocol import StateFrame, encode
from neural_ctrl_ros.bridges.qball.rehearsal import QballStandIn
from neural_ctrl_ros.bridges.qball.settings import QballSettings
from neural_ctrl_ros.bridges.rehearsal import RehearsalSettings
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.stacks.catalogue import plan_stack
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

QBALL = load_vehicle("qball2")
OTHER_END = {"udpin": "udpout", "udpout": "udpin", "tcpin": "tcp", "tcp": "tcpin"}
LOW_START = "{start: [0, 0, 1.0, 2.5]}"  # heading north-west; seed 0 is 32 % short of thrust
WEIGHT = QBALL.mass * 9.81
slow = partial(pytest.param, marks=pytest.mark.slow)


class Lab(ClosedLoop):
    def __init__(self, scheme="udpin", order="little", **settings):
        port = free_port(socket.SOCK_DGRAM if "udp" in scheme else socket.SOCK_STREAM)
        rehearsed = RehearsalSettings(
            vehicle="qball2", scenario="quad_figure_eight", changes=LOW_START
        )
        self.address = ("127.0.0.1", port)
        self.qball = QballStandIn(rehearsed, f"{OTHER_END[scheme]}:127.0.0.1:{port}", order)
        own = {"connection": f"{scheme}:127.0.0.1:{port}", "byte_order": order}
        self.settings = QballSettings(**own | {"axes_confirmed": True} | settings)
        super().__init__(self.qball, self.new_bridge(), ControlLoop(QBALL, "pid", {}))

    def new_bridge(self):
        return QballBridge(QBALL, self.settings, lambda: self.qball.time)

    def failures(self):
        return {row.check: row.detail for row in self.bridge.checks() if not row.ok}

    def engage(self):
        assert self.run(15, lambda: not self.failures()), self.failures()
        assert self.finish(self.bridge.engage(True)).ok
        assert self.run(0.1, lambda: self.qball.external)
        return self

    def time_until(self, condition):
        began = self.qball.time
        assert self.run(3, condition)
        return self.qball.time - began

    def lands(self):
        return self.run(5, lambda: self.qball.truth[2] <= QBALL.clearance)

    def close(self):
        self.bridge.close()
        self.qball.close()


@pytest.fixture
def lab():
    with ExitStack() as opened:
        yield lambda *link, **settings: opened.enter_context(closing(Lab(*link, **settings)))


def command(thrust=WEIGHT, angles=(2.5, 0, 0), yaw_rate=0.0):
    attitude = np.roll(Rotation.from_euler("ZYX", angles).as_quat(), 1)
    return [0, 0, thrust, 0, 0, 0, *attitude, yaw_rate]


@pytest.mark.parametrize(
    "link",
    [("udpin", "little"), ("tcpin", "big"), slow(("udpout", "big")), slow(("tcp", "little"))],
)
def test_it_engages_without_a_bump_flies_through_180_degrees_and_hands_back(lab, link):
    flight = lab(*link).engage()
    place = flight.qball.truth[:3].copy()
    assert not flight.run(1.5, lambda: np.linalg.norm(flight.qball.truth[:3] - place) > 0.04)
    flight.loop.go_to(np.array([0.5, -0.3, 1.2, -2.5]))
    flight.run(4)
    assert flight.qball.truth[:3] == pytest.approx([0.5, -0.3, 1.2], abs=0.03)
    assert np.abs(flight.qball.truth[[3, 6]]) == pytest.approx([0.315, 0.949], abs=0.02)
    assert flight.bridge.details()["frames_refused"] < 5  # those from before the first state
    assert flight.bridge.engage(False).ok
    flight.run(1.5)
    assert flight.bridge.is_settled() and not flight.qball.external
    assert flight.qball.truth[:3] == pytest.approx([0.5, -0.3, 1.2], abs=0.05)


def test_it_is_not_driven_until_engaged_nor_engaged_on_the_floor(lab):
    flight = lab()
    flight.qball.takeoff, flight.qball.battery = False, 10.1
    assert not flight.run(1, lambda: flight.qball.external)
    assert set(flight.failures()) == {"battery", "control", "hover"}
    refusal = flight.bridge.engage(True)
    assert not refusal.ok and "take off with the stock controller" in refusal.message


def test_a_wrong_byte_order_is_named(lab):
    flight = lab("udpin", "big", byte_order="little")
    flight.run(0.2)
    assert "set byte_order:=big" in flight.failures()["link"]


@pytest.mark.parametrize(
    ("mistake", "nose", "verdict"),
    [
        ({}, 0, "they agree"),
        ({"signs": (1, -1, 1)}, 0, "its pitch is -1.0 times what is seen: reverse it in"),
        ({"gyro_signs": (1, 1, -1)}, 0, "times what is seen: reverse it before the function"),
        slow({}, math.pi / 2, "set mocap.nose"),
    ],
)
def test_rocking_it_by_hand_confirms_the_axes_or_names_the_wrong_one(lab, mistake, nose, verdict):
    flight = lab(axes_confirmed=False, mocap={"nose": nose})
    vars(flight.qball).update(takeoff=False, **mistake)
    flight.run(0.1)
    assert "not seen yet in roll, pitch, yaw" in flight.failures()["axes"]
    for axis, t in itertools.product(np.eye(3)[[0, 1, 2, 0]], np.arange(550) / 250):
        turn = Rotation.from_rotvec(axis * 0.35 * math.sin(t * math.pi / 1.1))
        attitude = np.roll((Rotation.from_euler("z", 2.5) * turn).as_quat(), 1)
        rates = axis * 0.35 * math.pi / 1.1 * math.cos(t * math.pi / 1.1)
        flight.qball.truth[2:] = [1.0, *attitude, 0, 0, 0, *rates]
        flight.advance()
    (row,) = (row for row in flight.bridge.checks() if row.check == "axes")
    assert verdict in row.detail and row.ok == (verdict == "they agree")


def test_a_dead_controllers_command_is_replaced_and_the_vehicle_landed(lab):
    flight = lab().engage()
    flight.controller_lives = False
    flight.bridge.command(flight.qball.time + 0.001, command(angles=(2.5, 0.1, 0)))
    flight.advance()
    assert flight.qball.external.pitch == pytest.approx(0.1, abs=0.002)
    assert flight.time_until(lambda: flight.qball.external.pitch == 0) < 0.16
    assert flight.time_until(lambda: not flight.qball.external) < 0.36
    assert flight.bridge.fault == "no commands"
    flight.controller_lives = True
    assert flight.lands() and not flight.bridge.engaged


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (command(math.nan), "not finite"),
        (command(1e308), "not finite"),
        slow(command(500.0), "the rotors cannot give"),
        slow(command(angles=(0, 1.4, 0)), "tilts"),
        slow([0, 0, WEIGHT, *[0] * 8], "unit length"),
        (command(0.0), "cuts the thrust in the air"),
    ],
)
def test_bad_commands_never_reach_it_and_feed_no_watchdog(lab, bad, cause):
    flight = lab(on_fault="hold").engage()
    flight.controller_lives, began = False, flight.qball.time
    while flight.qball.external:
        assert 0.4 < flight.qball.external.collective < 0.55
        assert flight.qball.time - began < 0.52
        flight.bridge.command(flight.qball.time, bad)
        flight.advance()
    assert cause in flight.bridge.fault
    assert not flight.run(2, lambda: flight.qball.truth[2] < 0.8)


def test_a_command_past_the_on_board_limits_is_cut_to_them(lab):
    flight = lab().engage()
    flight.controller_lives = False
    flight.bridge.command(flight.qball.time + 0.001, command(45.0, (2.5, 0, 0.78), 5.0))
    flight.advance()
    assert flight.qball.external == pytest.approx((0.588, 0, 3.5, 0.784, 2.0), abs=0.005)
    thrust = WEIGHT * 0.784 / flight.bridge.details()["hover_command"]
    assert flight.applied.command == pytest.approx(command(thrust, (2.5, 0, 0.588), 2.0))
    assert sum(flight.applied.thrusts) == pytest.approx(48 * 0.48, rel=0.1)


def test_it_lands_by_itself_when_the_bridge_is_killed_and_talks_to_the_next(lab):
    flight = lab().engage()
    flight.bridge_lives = False
    assert flight.time_until(lambda: not flight.qball.external) < 0.16
    assert flight.lands()
    flight.bridge.close()
    flight.bridge, flight.bridge_lives, flight.qball.takeoff = flight.new_bridge(), True, False
    flight.run(0.5)
    flight.qball.takeoff = True
    flight.engage()


@pytest.mark.parametrize(
    ("scheme", "outage"), [("udpin", 0.25), slow("udpin", 1.5), slow("tcpin", 1.5)]
)
def test_a_link_that_comes_back_does_not_resume(lab, scheme, outage):
    flight = lab(scheme).engage()
    flight.qball.link_up = False
    assert flight.time_until(lambda: not flight.qball.external) < 0.16
    flight.run(outage - 0.15)
    flight.qball.link_up = True
    assert not flight.run(1, lambda: flight.qball.external)
    assert ("timed out on board" if outage < 0.5 else "no frames") in flight.bridge.fault
    assert not flight.bridge.engage(True).ok
    assert flight.lands()


@pytest.mark.slow
def test_a_short_outage_is_ridden_through(lab):
    flight = lab().engage()
    flight.qball.link_up = False
    flight.run(0.08)
    flight.qball.link_up = True
    assert not flight.run(1, lambda: not flight.qball.external)


@pytest.mark.parametrize("fault", ["frozen", slow("flipped"), slow("no poses")])
def test_bad_motion_capture_ends_in_a_level_hand_back(lab, fault):
    flight = lab().engage()
    seen, last = flight.qball.navigation, flight.qball.navigation()

    def flipped():
        *position, w, x, y, z = seen()
        return (*position, -z, y, -x, w)

    flight.qball.navigation = {"frozen": lambda: last, "flipped": flipped}.get(fault, lambda: None)
    assert flight.time_until(lambda: not flight.qball.external) < 0.54
    assert fault in flight.bridge.fault
    assert np.abs(flight.qball.truth[[4, 5, 12]]).max() < 0.05
    assert flight.lands()


def test_the_operators_switch_takes_over_at_once_and_for_good(lab):
    flight = lab().engage()
    flight.qball.allowed = False
    flight.advance()
    assert not flight.qball.external
    flight.qball.allowed = True  # before any frame could say so
    assert not flight.run(1.5, lambda: flight.qball.external or flight.qball.truth[2] < 0.9)
    assert flight.bridge.fault and not flight.bridge.engaged
    flight.engage()


@pytest.mark.slow
def test_a_reversed_axis_that_was_declared_right_is_caught_in_flight(lab):
    flight = lab()
    flight.qball.signs = np.array([-1, 1, 1])
    flight.engage().loop.go_to(np.array([0.5, 0.5, 1.0, 2.5]))
    assert flight.run(5, lambda: not flight.bridge.engaged)
    assert "disagree" in flight.bridge.fault


def test_on_the_floor_a_dead_controller_gets_no_thrust(lab):
    flight = lab(on_fault="hold").engage()
    flight.loop.go_to(np.array([0.0, 0.0, -0.1, 2.5]))
    assert flight.run(8, lambda: flight.qball.external.collective == 0)
    flight.controller_lives = False
    assert not flight.run(1.5, lambda: flight.qball.external and flight.qball.external.collective)
    assert flight.bridge.fault and flight.qball.truth[2] <= QBALL.clearance


def test_it_lands_on_request(lab):
    flight = lab().engage()
    assert flight.finish(flight.bridge.start(flight.bridge.requests()["land"]())).ok
    assert flight.lands() and not flight.bridge.fault


def test_rubbish_replays_and_another_qball_neither_steer_the_bridge_nor_feed_it(lab):
    flight, rng = lab().engage(), np.random.default_rng(0)
    last = flight.bridge.link.state
    with socket.socket(type=socket.SOCK_DGRAM) as stranger:

        def pester():
            other = last._replace(model_time=flight.qball.time + 500)
            frames = (encode(last, "little"), encode(other, "little"), encode(other, "big"))
            for data in (b"", rng.bytes(rng.integers(400)), frames[1][:100], *frames):
                stranger.sendto(data, flight.address)
            return not flight.bridge.engaged

        assert not flight.run(1, pester)
        assert flight.qball.external
        flight.qball.link_up = False
        assert flight.time_until(pester) < 0.52
    assert "no frames" in flight.bridge.fault or "endian" in flight.bridge.fault


def test_the_gyro_is_read_at_the_poses_time_whatever_the_frames_delay():
    gyro, rng = Gyro(), np.random.default_rng(0)
    for t in np.arange(100) * 0.004:
        frame = StateFrame(*[0.0] * 22)._replace(model_time=t, roll_rate=math.sin(10 * t))
        gyro.add(50 + t + rng.uniform(0, 0.02) * (rng.random() < 0.8), frame)
    for t in (0.35, 0.396, 0.402):
        assert gyro.at(50 + t) == pytest.approx([math.sin(10 * t), 0, 0], abs=0.01)
    assert gyro.at(50.5) is None


def test_the_fence_hands_it_back(lab):
    flight = lab(reach=0.3).engage()
    flight.loop.go_to([1.0, 0.0, 1.0, 2.5])
    assert flight.run(3, lambda: not flight.qball.external)
    assert flight.qball.truth[0] < 0.33 and "from where it was engaged" in flight.bridge.fault


def test_it_reports_the_battery(lab):
    flight = lab()
    flight.qball.battery = 11.4
    flight.qball.advance()
    flight.bridge.poll()
    assert [out.voltage for out in flight.bridge.outputs if isinstance(out, Battery)] == [11.4]


def test_the_stack_is_cautious_and_records():
    plan = plan_stack("qball", {"connection": "tcp:127.0.0.1:18100", "bridge.byte_order": "big"})
    nodes = {node.executable: node.parameters for node in plan.nodes}
    assert nodes["controller"]["require_engage"] and nodes["controller"]["authority"] == "shadow"
    assert nodes["qball_bridge"]["byte_order"] == "big"
    assert not nodes["qball_bridge"]["axes_confirmed"]
    assert "recorder" in nodes and "rehearsal" not in nodes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"vehicle": "bluerov2"}, "no quadrotor"),
        ({"sitl": "/bin/true"}, "no SITL program"),
        ({"connection": "tcpip://qball:18100"}, "should read udpin"),
        ({"bridge.byte_order": "network"}, "'little' or 'big'"),
    ],
)
def test_the_stack_refuses_what_cannot_fly(arguments, message):
    with pytest.raises(InputError, match=message):
        plan_stack("qball", arguments)
