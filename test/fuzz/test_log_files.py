"""A damaged log gives a report of what is intact, or one message."""

import json
import struct
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from fuzzing import NUMBERS, absurd, damaged, fuzz, unless_refused
from logs import test_any_bag as bags
from logs import test_autopilot_logs as autopilots
from mcap.writer import CompressionType, Writer
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from neural_ctrl_ros.logs import csv_reader
from neural_ctrl_ros.logs.bags.storage import bag_messages
from neural_ctrl_ros.logs.reading import LogOptions, read_log
from neural_ctrl_ros.models.forward import nominal_model
from neural_ctrl_ros.reports.page import Plots
from neural_ctrl_ros.reports.results import figures_of
from neural_ctrl_ros.reports.run_report import run_report
from neural_ctrl_ros.reports.svg import is_flat, svg_of
from neural_ctrl_ros.studies.identification.excerpts import excerpts_of
from neural_ctrl_ros.studies.replay.results import summary_of
from neural_ctrl_ros.studies.replay.run import replay
from neural_ctrl_ros.support import tables
from neural_ctrl_ros.support.errors import InputError

STORED = Path(__file__).parents[1] / "stored" / "0.1.0"
TABLE = b"".join((STORED / "signals.csv").read_bytes().splitlines(keepends=True)[:12])
CELLS = (*(bytes([mark]) for mark in b',;"\n\r#:'), b"inf", b"nan", b"e300", b"e-300")
MARKS = (b",", b";", b"\t", b" ")


def read(path, vehicle=""):
    """The log, once all that takes one has taken it."""
    if log := unless_refused(read_log, path, LogOptions(vehicle), naming=path):
        for series in filter(None, (log.odometry, log.commands, log.reference, log.applied)):
            assert (np.diff(series.times) > 0).all() and not np.isinf(series.values).any()
        assert np.isfinite(log.commands.values).all()
        for section in run_report(log, figures_of(log)).sections:
            for plots in (block for block in section.blocks if isinstance(block, Plots)):
                json.dumps(plots.figures, allow_nan=False)
                assert all(map(svg_of, filter(is_flat, plots.figures)))
        if log.vehicle:
            unless_refused(excerpts_of, log, nominal_model(log.vehicle))
    return log


@pytest.mark.parametrize(
    ("make", "vehicle"),
    [
        (cache(autopilots.tlog), "bluerov2"),
        (cache(autopilots.dataflash), "bluerov2"),
        (cache(autopilots.ulog), "x500"),
    ],
    ids=["tlog", "dataflash", "ulog"],
)
@fuzz(4)
def test_an_autopilots_log(tmp_path, make, vehicle, random):
    (tmp_path / "log").write_bytes(damaged(make(), random))
    read(tmp_path / "log", vehicle)


@pytest.mark.parametrize(("px4", "vehicle"), [(False, "bluerov2"), (True, "x500")])
@fuzz(2)
def test_a_tlog_with_wild_values_under_good_checksums(tmp_path, px4, vehicle, random):
    data, place = bytearray(autopilots.tlog(px4=px4)), 8
    share = random.choice((0.002, 0.02, 0.3))
    while place < len(data):
        end = place + mavlink.HEADER_LEN_V2 + data[place + 1]
        if random.random() < share * (50 if place < 400 else 1) and data[place + 1] >= 4:
            value = struct.pack("<f", random.choice([n for n in NUMBERS if n != 1.7e308]))
            at = random.randrange(place + mavlink.HEADER_LEN_V2, end - 3, 4)
            data[at : at + 4] = value
            kind = mavlink.mavlink_map[int.from_bytes(data[place + 7 : place + 10], "little")]
            crc = mavlink.x25crc(data[place + 1 : end] + bytes([kind.crc_extra])).crc
            data[end : end + 2] = struct.pack("<H", crc)
        place = end + 2 + 8
    (tmp_path / "log").write_bytes(data)
    read(tmp_path / "log", vehicle)


@pytest.fixture(scope="module")
def every_kind_of_bag(tmp_path_factory):
    written = (
        bags.write(tmp_path_factory.mktemp("bag") / name, bags.DIVE[:30] + bags.DIVE[100:130], *how)
        for name, *how in bags.KINDS
    )
    return [(file.name, file.read_bytes()) for file in map(bags.storage_file, written)]


@fuzz(15)
def test_a_bag_of_any_kind(tmp_path, every_kind_of_bag, random):
    name, whole = random.choice(every_kind_of_bag)
    (tmp_path / name).write_bytes(damaged(whole, random))
    read(tmp_path / name, "bluerov2")


@fuzz(20)
def test_a_csv_log(tmp_path, random):
    (tmp_path / "log.csv").write_bytes(damaged(TABLE, random, CELLS))
    read(tmp_path / "log.csv", "bluerov2")


@fuzz(40)
def test_a_csv_log_is_the_same_when_numpy_reads_its_plain_blocks(tmp_path, monkeypatch, random):
    def outcome():
        try:
            log = read_log(tmp_path / "log.csv")
        except InputError as error:
            return str(error)
        return log.warnings, str([part.values.tolist() for part in (log.odometry, log.commands)])

    text = damaged(TABLE[1000:], random, (*CELLS, b",,,", b" "))
    (tmp_path / "log.csv").write_bytes((TABLE[:1000] + text).replace(b",", random.choice(MARKS)))
    with monkeypatch.context() as patch:
        patch.setattr(csv_reader, "_BLOCK", 2)
        fast = outcome()
        patch.setattr(tables, "_plain", lambda *_: None)
        assert fast == outcome()


@cache
def our_messages():
    """Up to just after the first model."""
    messages = list(bag_messages(STORED / "dive" / "bag", print))
    return messages[: len(messages) * 11 // 20]


def spoilt(topic, data, random):
    if topic.endswith(("controller_events", "law_state")):
        content = json.loads(data[8:].rstrip(b"\0"))
        if random.random() < 0.5:  # the parameters and the vehicle would take nearly every turn
            inner = content.get("data", {})
            large = {key: inner.pop(key) for key in ("parameters", "vehicle") if key in inner}
            content = absurd(content, random)
            if isinstance(content.get("data"), dict):
                content["data"] |= {key: random.choice([v] * 9 + [1]) for key, v in large.items()}
        else:
            content = absurd(content, random)
        text = json.dumps(content).encode() + b"\0"
        return data[:4] + struct.pack("<I", len(text)) + text
    if random.random() < 0.3:
        return damaged(data, random)
    at = 4 + 8 * random.randrange(min(len(data) - 4, 160) // 8)
    return data[:at] + struct.pack("<d", random.choice(NUMBERS)) + data[at + 8 :]


@pytest.mark.slow
@fuzz(15)
def test_our_own_bag_with_wrong_messages(tmp_path, random):
    messages, path = our_messages(), tmp_path / "dive.mcap"
    topics = sorted({channel.topic for channel, _, _ in messages})
    topic = random.choice([*topics, *["/sim/controller_events"] * len(topics)])
    rows = [row for row, (channel, _, _) in enumerate(messages) if channel.topic == topic]
    rows = set(random.choices(rows, k=random.choice((1, 1, len(rows)))))
    with path.open("wb") as file:
        writer, numbers = Writer(file, compression=CompressionType.NONE), {}
        writer.start()
        for row, (channel, time, data) in enumerate(messages):
            if channel not in numbers:
                schema = writer.register_schema(channel.type, "ros2msg", b"")
                numbers[channel] = writer.register_channel(channel.topic, "cdr", schema)
            data = spoilt(topic, data, random) if row in rows else data
            writer.add_message(numbers[channel], time, data, time)
        writer.finish()
    if read(path) and (result := unless_refused(replay, path)):
        json.dumps(summary_of(result), allow_nan=False)
