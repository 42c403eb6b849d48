"""Each limit of docs/limits.md refuses what is past it, under a cap on memory, disk and time."""

import resource
import struct
import subprocess
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest
import zstandard

from neural_ctrl_ros.logs.reading import LogOptions, read_log
from neural_ctrl_ros.loop.settings import LoopSettings
from neural_ctrl_ros.reports.results import figures_of
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import read_yaml
from neural_ctrl_ros.support.settings import changed
from neural_ctrl_ros.trajectories.paths import load_path

MCAP = b"\x89MCAP0\r\n"
CAPS = {resource.RLIMIT_FSIZE: 400e6, resource.RLIMIT_CPU: 120, resource.RLIMIT_CORE: 0}


def packed(start, block, count):
    packer = zstandard.ZstdCompressor(1).compressobj()
    return b"".join([*map(packer.compress, [start, *[block] * count]), packer.flush()])


def record(opcode, body):
    return struct.pack("<BQ", opcode, len(body)) + body


def chunks(block, count):
    """A hundred of them, after a channel for their messages."""
    data = packed(b"", block, count)
    head = struct.pack("<16xQII4sQ", count * len(block), 0, 4, b"zstd", len(data))
    return MCAP + record(4, bytes(16)) + record(6, head + data) * 100 + record(2, bytes(20)) + MCAP


def table(step, rows, heading="time (s),x,yaw,fx"):
    return "\n".join([heading, *(f"{step * row},{row},0,1" for row in range(rows))]).encode()


def report(path):
    return figures_of(read_log(path, LogOptions("bluerov2")))


def parameters(path):
    return changed(LoopSettings(), read_yaml(path), path.name)


CHAIN = b"".join(b"- &a%d [*a%d]\n" % (n + 1, n) for n in range(900))
CASES = {  # a file's name: what reads it, its content, and what is said
    "aliases.yaml": (read_yaml, lambda: b"a: [&a " + b"x" * 10**6 + b",*a" * 999 + b"]", "values"),
    "chain.yaml": (read_yaml, lambda: b"a:\n- &a0 [1]\n" + CHAIN, "16 levels"),
    "dots.yaml": (parameters, lambda: b"? " + b"a." * 3000 + b"a\n: 1", "16 dots"),
    "points.csv": (load_path, lambda: b"x,y,z\n" + b"1,2,3\n" * 49_001, "49,000 points"),
    "line.csv": (report, lambda: ("time,x" + "\ufdfa" * 20_000).encode(), "100,000 characters"),
    "wide.csv": (report, partial(table, 1, 9, "time,x" + ",a" * 1000), "1000 columns"),
    "fast.csv": (report, partial(table, 1e-6, 9), "20,000 Hz"),
    "faster.csv": (report, partial(table, 1e-320, 9), "time that rises"),
    "long.csv": (report, partial(table, 3590, 102), "100 hours"),
    "sparse.csv": (report, partial(table, 3590, 100), "'samples': 100"),
    "file.db3.zstd": (report, partial(packed, b"SQLite format 3\0", bytes(2**24), 100), "1,000"),
    "large.mcap": (report, partial(chunks, bytes(2**24), 17), "256 MiB"),
    "dense.mcap": (report, partial(chunks, record(5, bytes(22)) * 10**5, 1), "for each byte"),
}


@pytest.mark.slow
def test_what_is_past_a_limit_is_refused(tmp_path):
    said = subprocess.check_output([sys.executable, __file__, tmp_path], text=True).splitlines()
    for line, (name, (_, _, expected)) in zip(said, CASES.items(), strict=True):
        assert expected in line, name


if __name__ == "__main__":
    CAPS[resource.RLIMIT_AS] = psutil.Process().memory_info().vms + 500e6
    for kind, cap in CAPS.items():
        resource.setrlimit(kind, (int(cap), int(cap)))
    for name, (read, make, _) in CASES.items():
        Path(sys.argv[1], name).write_bytes(make())
        try:
            print(read(Path(sys.argv[1], name)))
        except InputError as error:
            print(error)
