"""Small logs written here. In each the vehicle heads north, and moves north at 1 m/s."""

import math
import re
import struct
import subprocess
import sys

import numpy as np
import pytest
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from neural_ctrl_ros.bridges.px4.settings import Px4Settings
from neural_ctrl_ros.logs.reading import LogOptions, read_log
from neural_ctrl_ros.signals.attitudes import angles_of
from neural_ctrl_ros.studies.identification.excerpts import is_from_autopilot
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

TIMES = np.arange(100) / 10
HALF = math.sqrt(0.5)
ROV = LogOptions(vehicle="bluerov2")
AHEAD = [1300, 1300, 1700, 1700, 1500, 1500]  # ArduSub's pulses for half stick forward


def assert_heading_north(log, height):
    row = log.odometry.values[20]
    assert row == pytest.approx([0, 2, height, HALF, 0, 0, HALF, 1, 0, 0, 0, 0, -0.1], abs=1e-6)


def acting_span(log):
    assert np.isnan(log.applied.values[:, 0]).nonzero()[0].tolist() == [len(log.applied) - 1]
    return log.applied.times[[0, -1]] - log.odometry.times[0]


def tlog(boot=100.0, flags=831, px4=False, system=1, wall=1.8e9):
    """Armed from 2 to 6 s. Motor 1 is reversed, and motor 2 is on output 7."""
    frames = []

    def send(time, name, *fields, source=(system, 1)):
        sender = mavlink.MAVLink(None, *source)
        message = getattr(sender, f"{name}_encode")(*fields)
        frames.append(struct.pack(">Q", round((wall + time) * 1e6)) + message.pack(sender))

    directions = {f"MOT_{n}_DIRECTION": -1 if n == 1 else 1 for n in range(1, 7)}
    for name, value in {**directions, "SERVO7_FUNCTION": 34, "FRAME_CONFIG": 1}.items():
        send(0, "param_value", name.encode(), value, 9, 0, 0)
    for time in TIMES:
        ms, armed = round((boot + time) * 1e3), 2 <= time < 6
        send(time, "heartbeat", 18, 8, 128, 0, 4, source=(system, 194))
        send(time, "heartbeat", *((2, 12) if px4 else (12, 3)), 1 + 128 * armed, 19, 4)
        send(time, "ekf_status_report", flags, 0, 0, 0, 0, 0)
        send(time, "attitude", ms, 0, 0, 0, 0, 0, 0.1)
        send(time, "local_position_ned", ms, time, 0, 3, 1, 0, 0)
        send(time, "position_target_local_ned", ms, 1, 0, 5, 6, 7, 0, 0, 0, 0, 0, 0, 0, 0)
        if px4:
            send(time, "extended_sys_state", 0, 2 if time >= 2.5 else 1)
            send(time, "attitude_target", ms, 0, (1, 0, 0, 0), 0, 0, 0, 0.4)
            continue
        pulses = [1700, 0, *AHEAD[2:], 1300, 0] if armed else [1500] * 8
        send(time, "servo_output_raw", ms * 1000 % 2**32, 0, *pulses)
        channels = [1500] * 4 + [1700 if time < 3 else 65535] + [1500] * 3
        send(time, "rc_channels_override", system, 1, *channels, source=(255, 190))
    return b"".join(frames)


def dataflash():
    """Armed from 2 to 6 s. The second of two estimator cores is the primary one."""
    formats = {
        "PARM": ("QNf", "Name,Value"),
        "ATT": ("Qffff", "Roll,Pitch,Yaw,DesYaw"),
        "RATE": ("Qfff", "R,P,Y"),
        "XKF4": ("QBIb", "C,SS,PI"),
        "XKF1": ("QBffffff", "C,PN,PE,PD,VN,VE,VD"),
        "RCOU": ("QHHHHHH", "C1,C2,C3,C4,C5,C6"),
        "EV": ("QB", "Id"),
        **{f"PSC{axis}": ("Qf", f"TP{axis}") for axis in "NED"},
    }
    layouts = {name: "<" + kinds.replace("N", "16s") for name, (kinds, _) in formats.items()}
    records = []
    for number, (name, (kinds, fields)) in enumerate(formats.items()):
        texts = (text.encode() for text in (name, kinds, f"TimeUS,{fields}"))
        size = 3 + struct.calcsize(layouts[name])
        records.append(b"\xa3\x95\x80" + struct.pack("<BB4s16s64s", number, size, *texts))

    def log(time, name, *fields):
        body = struct.pack(layouts[name], round((50 + time) * 1e6), *fields)
        records.append(b"\xa3\x95" + bytes([list(formats).index(name)]) + body)

    log(0, "PARM", b"FRAME_CONFIG", 1)
    for time in TIMES:
        log(time, "ATT", 0, 0, 0, 0)
        log(time, "RATE", 0, 0, math.degrees(0.1))
        for core in (0, 1):
            log(time, "XKF4", core, 831, 1)
            log(time, "XKF1", core, time * core, 0, 3, core, 0, 0)
        for axis, target in zip("NED", (5, 6, 7), strict=True):
            log(time, f"PSC{axis}", target)
        log(time, "RCOU", *AHEAD)
        if time in (2, 6):
            log(time, "EV", 10 if time == 2 else 11)
    return b"".join(records)


def ulog(old=False):
    """Armed until 6 s, and in the air from 2 s. The quaternion's sign flips with each sample."""
    thrust = ("float thrust", [0.4]) if old else ("float[3] thrust_body", [0, 0, -0.4])
    rates = "float rollspeed;float pitchspeed;float yawspeed"

    def topics(time):
        q, position = [(-1) ** round(time * 10), 0, 0, 0], "float x;float y;float z"
        return {
            "vehicle_local_position": (
                f"{position};float vx;float vy;float vz",
                [time, 0, -3, 1, 0, 0],
            ),
            "vehicle_attitude": (f"float[4] q;{rates}", [*q, 0, 0, 0.1])
            if old
            else ("float[4] q", q),
            **({} if old else {"vehicle_angular_velocity": ("float[3] xyz", [0, 0, 0.1])}),
            "trajectory_setpoint": (
                f"{position if old else 'float[3] position'};float yaw",
                [5, 6, 7, 0],
            ),
            "vehicle_attitude_setpoint": (
                f"float[4] q_d;float yaw_sp_move_rate;{thrust[0]}",
                [math.cos(0.1), 0, -math.sin(0.1), 0, 0.3, *thrust[1]],  # nose down
            ),
            "actuator_armed": ("float armed", [time < 6]),
            "vehicle_land_detected": ("float landed", [time < 2]),
        }

    def record(kind, body):
        return struct.pack("<Hc", len(body), kind) + body

    parts = [b"ULog\x01\x12\x35\x01" + bytes(8)]
    for name, (fields, _) in topics(0).items():
        parts.append(record(b"F", f"{name}:uint64_t timestamp;{fields};".encode()))
    for number, name in enumerate(topics(0)):
        parts.append(record(b"A", struct.pack("<BH", 0, number) + name.encode()))
    for time in TIMES:
        parts.append(record(b"S", bytes.fromhex("2f731320250cbb12")))  # where reading can resume
        for number, (name, (_, values)) in enumerate(topics(time).items()):
            stamp = round((50 + time + 0.05 * (name == "vehicle_attitude")) * 1e6)
            parts.append(record(b"D", struct.pack(f"<HQ{len(values)}f", number, stamp, *values)))
    return b"".join(parts)


def read(folder, content, options=ROV):
    (folder / "log").write_bytes(content)
    return read_log(folder / "log", options)


def assert_pushed_ahead(log):
    """A T200 gives about 1.8 kgf ahead and 1.5 astern at 200 µs; four push at 45°."""
    wrench = log.applied.values[0, :6]
    assert wrench[0] == pytest.approx(2 * (1.8 + 1.5) * 9.81 * HALF, rel=0.15)
    assert np.abs(wrench[1:3]).max() < 3


@pytest.mark.parametrize("boot", [100.0, 2**32 / 1e6 - 4])
def test_a_ground_stations_log_of_ardusub(tmp_path, boot):
    log = read(tmp_path, tlog(boot))
    assert_heading_north(log, -3)
    assert log.reference.values[0] == pytest.approx([6, 5, -7, math.pi / 2])
    assert acting_span(log) == pytest.approx([2, 6], abs=1e-3) and not log.warnings
    assert_pushed_ahead(log)
    by_channels = read(
        tmp_path, tlog(boot), LogOptions("bluerov2", commands="RC_CHANNELS_OVERRIDE")
    )
    for row in by_channels.applied.values[[1, -2]]:  # an unchanged channel keeps its value
        assert row == pytest.approx(log.applied.values[0])


def test_without_a_position_sensor_depth_and_heading_remain(tmp_path):
    states = read(tmp_path, tlog(flags=167)).odometry.values
    assert np.isnan(states).all(axis=0).nonzero()[0].tolist() == [0, 1, 7, 8]
    assert np.isnan(states).any(axis=0).sum() == 4 and set(states[:, 2]) == {-3}


def test_a_restart_begins_a_pass_and_two_vehicles_need_a_choice(tmp_path):
    restarted = tlog(flags=167) + tlog(boot=5.0, wall=1.8e9 + 30)
    log = read(tmp_path, restarted, LogOptions("bluerov2", pass_number=2))
    assert_heading_north(log, -3)
    assert acting_span(log) == pytest.approx([2, 6], abs=1e-3)
    with pytest.raises(InputError, match=r"--namespace one of .* 1, 2"):
        read(tmp_path, tlog() + tlog(system=2))
    assert_heading_north(
        read(tmp_path, tlog(flags=0) + tlog(system=2), LogOptions(namespace="2")), -3
    )


def test_a_ground_stations_log_of_px4(tmp_path):
    log = read(tmp_path, tlog(px4=True), LogOptions("x500"))
    assert acting_span(log) == pytest.approx([2.5, 6], abs=1e-3)
    assert log.applied.values[0, 2] == pytest.approx(9.81 * log.vehicle.mass)


def test_a_dataflash_log(tmp_path):
    log = read(tmp_path, dataflash())
    assert_heading_north(log, -3)
    assert log.reference.values[0] == pytest.approx([6, 5, -7, math.pi / 2])
    assert acting_span(log) == pytest.approx([2, 6]) and "MOT_n_DIRECTION" in log.warnings[0]
    assert_pushed_ahead(log)


@pytest.mark.parametrize("old", [False, True])
def test_a_ulog_with_old_or_new_names(tmp_path, old):
    log = read(tmp_path, ulog(old), LogOptions("x500"))
    assert_heading_north(log, 3)
    assert log.reference.values[0] == pytest.approx([6, 5, -7, math.pi / 2])
    assert acting_span(log) == pytest.approx([2, 6])
    command, weight = log.applied.values[:1], 9.81 * load_vehicle("x500").mass
    assert command[0, [2, 10]] == pytest.approx([weight, -0.3])
    assert angles_of(command[:, 6:10])[0] == pytest.approx([0, 0.2, math.pi / 2], abs=1e-6)
    assert log.sources["thrust scale"].endswith(f"curve {Px4Settings().thrust_curve}")
    linear = LogOptions("x500", hover_thrust=0.8, thrust_curve=0)
    assert read(tmp_path, ulog(old), linear).applied.values[0, 2] == pytest.approx(weight / 2)


def test_a_vehicle_of_another_kind_is_refused_and_none_gives_no_commands(tmp_path):
    for content, vehicle in ((ulog(), "bluerov2"), (tlog(), "x500"), (tlog(), "bluerov2_heavy")):
        with pytest.raises(InputError, match=vehicle):
            read(tmp_path, content, LogOptions(vehicle))
        log = read(tmp_path, content, LogOptions())
        assert not log.commands and log.extras and "--vehicle" in log.sources["commands"]


@pytest.mark.parametrize(
    ("make", "vehicle"), [(tlog, "bluerov2"), (dataflash, "bluerov2"), (ulog, "x500")]
)
def test_a_cut_or_damaged_log_gives_what_is_intact_and_says_so(tmp_path, make, vehicle, capfd):
    whole = make()
    cut = len(whole) * 3 // 4 + 1
    for content, samples in (
        (whole[:cut], range(66, 80)),
        (whole[:cut] + bytes(600) + whole[cut + 600 :], range(90, 100)),
    ):
        log = read(tmp_path, content, LogOptions(vehicle))
        assert len(log.odometry) in samples and re.search("cut short|cut frames", log.warnings[0])
    assert capfd.readouterr().out == ""


def test_a_dataflash_format_without_a_length_costs_only_its_own_records(tmp_path):
    log = read(tmp_path, dataflash().replace(b"\x17RATE", b"\0RATE"))
    assert len(log.odometry) > 90 and log.sources["rates"] == "differences of the attitude"


def test_a_ulog_whose_header_would_never_end_is_refused(tmp_path):
    nested = (b"a:float[999] x;", b"b:a[999] x;", b"c:uint64_t timestamp;b[999] x;")
    formats = b"".join(struct.pack("<Hc", len(text), b"F") + text for text in nested)
    for rest in (formats + ulog()[16:], b"\1\0Zx" * 60 + b"\xc8\0\0"):
        with pytest.raises(InputError, match="too damaged"):
            read(tmp_path, ulog()[:16] + rest)


def test_an_autopilots_log_is_known_by_its_content(tmp_path):
    """Its commands have passed the link, which identification allows for."""
    for content in (tlog(), dataflash(), ulog()):
        assert is_from_autopilot(read(tmp_path, content, LogOptions()))


@pytest.mark.slow
def test_a_reader_loads_no_other_formats_library():
    needs = {"csv_reader": set(), "autopilots.ulog": {"pyulog"}, "autopilots.tlog": {"pymavlink"}}
    for module, own in {**needs, "bag_reader": {"rosbags", "mcap"}}.items():
        code = f"import sys, neural_ctrl_ros.logs.reading, neural_ctrl_ros.logs.{module}"
        loaded = subprocess.check_output([sys.executable, "-c", f"{code}; print(*sys.modules)"])
        assert {"pyulog", "pymavlink", "rosbags", "mcap", "rclpy"} & set(
            loaded.decode().split()
        ) == own
