"""Times a long log's way to a report, beside the bare library that reads its format.

    python test/logs/reading_speed.py HOURS FOLDER [MEGABYTES_OF_IMAGES]

The bag is as our recorder writes it on a vehicle: odometry, command, applied wrench and reference
at 50 Hz. The CSV file is what `report --csv` makes of it. Each measurement is a process of its own,
and includes its start.
"""

import json
import os
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
from rosbags.typesys import Stores, get_typestore

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.bag_writer import BagWriter
from neural_ctrl_ros.signals.log import Event
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

STORE = get_typestore(Stores.ROS2_JAZZY)
STEP_NS, LAP, START_NS = 20_000_000, 3000, 1_800_000_000 * 10**9
BARE = """
import pathlib, sys
from rosbags.highlevel import AnyReader
with AnyReader([pathlib.Path(sys.argv[1])]) as bag:
    wanted = [each for each in bag.connections if "Image" not in each.msgtype]
    for connection, _, data in bag.messages(wanted):
        bag.deserialize(data, connection.msgtype)
"""
BARE_CSV = """
import csv, sys, numpy
rows = csv.reader(open(sys.argv[1]))
next(rows)
numpy.fromiter((float(cell or "nan") for row in rows for cell in row), float)
"""
OURS = "import sys; from neural_ctrl_ros.logs.reading import read_log; read_log(sys.argv[1])"


def make(name, *fields):
    return STORE.types[name.replace("/", "/msg/")](*fields)


def serialised(message):
    return bytes(STORE.serialize_cdr(message, message.__msgtype__))


def one_step(angle, noise):
    header = make("std_msgs/Header", make("builtin_interfaces/Time", 0, 0), "odom")
    turn = make("geometry_msgs/Quaternion", 0, 0, np.sin(angle / 2), np.cos(angle / 2))
    place = np.array([2 * np.sin(angle), -2 * np.cos(angle), -3])
    asked, pose = (
        make("geometry_msgs/Pose", make("geometry_msgs/Point", *point), turn)
        for point in (place, place + 0.01 * noise[0])
    )
    speed, rates, force, torque = (make("geometry_msgs/Vector3", *row) for row in noise[1:])
    twist = make("geometry_msgs/Twist", speed, rates)
    pose = make("geometry_msgs/PoseWithCovariance", pose, np.zeros(36))
    twist = make("geometry_msgs/TwistWithCovariance", twist, np.zeros(36))
    wrench = make("geometry_msgs/Wrench", force, torque)
    return {
        topics.ODOM: make("nav_msgs/Odometry", header, "base_link", pose, twist),
        topics.CMD_WRENCH: make("geometry_msgs/WrenchStamped", header, wrench),
        topics.APPLIED_WRENCH: make("geometry_msgs/WrenchStamped", header, wrench),
        topics.REFERENCE: make("geometry_msgs/PoseStamped", header, asked),
    }


def write(folder, hours, megabytes):
    random, bag = np.random.default_rng(0), BagWriter(folder)
    steps = [one_step(2 * np.pi * i / LAP, random.normal(size=(5, 3))) for i in range(LAP)]
    lap = [[(f"/{t.name}", serialised(message)) for t, message in step.items()] for step in steps]
    for topic in (*steps[0], topics.CONTROLLER_EVENTS, topics.LAW_STATE):
        bag.add_topic(f"/{topic.name}", topic.type)
    bag.add_topic("/camera", "sensor_msgs/msg/CompressedImage")
    data = {"controller": "dncs", "vehicle": load_vehicle("bluerov2").model_dump(mode="json")}
    event = Event(START_NS / 1e9, 0, "configured", "", data).to_json()
    bag.write("/controller_events", START_NS, serialised(make("std_msgs/String", event)))
    for index in range(round(hours * 3600e9 / STEP_NS)):
        time = START_NS + index * STEP_NS
        stamp = struct.pack("<iI", *divmod(time, 10**9))
        for name, message in lap[index % LAP]:
            bag.write(name, time, message[:4] + stamp + message[12:])
        if index % 50 == 0:
            state = {"time": time / 1e9, "values": {f"bias/{axis}": 0.1 for axis in "xyz"}}
            bag.write("/law_state", time, serialised(make("std_msgs/String", json.dumps(state))))
            if megabytes:
                bag.write("/camera", time, random.bytes(int(megabytes * 1e6 / (3600 * hours))))
        if index % 10 == 0:
            bag.flush()
    bag.close()


def measure(name, *arguments):
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, name
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(f"{name}: {seconds:.2f} s of CPU, {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    hours, folder = float(sys.argv[1]), Path(sys.argv[2])
    if not (bag := folder / "bag").exists():
        write(bag, hours, float(sys.argv[3]) if sys.argv[3:] else 0)
    print(f"bag: {sum(file.stat().st_size for file in bag.iterdir()) / 1e6:.0f} MB")
    measure("rosbags alone", "-c", BARE, bag)
    measure("read_log", "-c", OURS, bag)
    report = ("-m", "neural_ctrl_ros", "report", bag, "--out")
    measure("report", *report, folder / "report")
    print(f"report.html: {(folder / 'report' / 'report.html').stat().st_size / 1e6:.1f} MB")
    measure("report --csv", *report, folder / "export", "--csv")
    table = folder / "export" / "signals.csv"
    print(f"CSV: {table.stat().st_size / 1e6:.0f} MB")
    measure("csv alone", "-c", BARE_CSV, table)
    measure("read_log", "-c", OURS, table)
