import os
import signal
import subprocess
import sys

import pytest

from neural_ctrl_ros.maths import compile_cache
from neural_ctrl_ros.maths.compile_cache import guarded

PROGRAM = """
import errno, os, signal, sys
from neural_ctrl_ros.maths.kernels import compiled
def triple(x):
    return 3 * x
def fail(source, target, replace=os.replace):
    if target.endswith(".nbc") and sys.argv[1] == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    if target.endswith(".nbc") and sys.argv[1] == "full":
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    replace(source, target)
os.replace = fail
print("answer", compiled(triple, 1.0)(2.0))
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    own = {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_DEBUG_CACHE": "1", "NUMBA_DISABLE_JIT": "0"}
    return lambda fate="": subprocess.Popen(
        [sys.executable, tmp_path / "program.py", fate],
        env=os.environ | own,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def compilations(process):
    output = process.communicate()[0]
    assert "answer 6.0" in output, output
    return output.count("data saved")


@pytest.mark.slow
def test_after_a_kill_two_processes_compile_once_and_a_damaged_file_is_replaced(start, tmp_path):
    killed = start("killed")
    killed.communicate()
    assert killed.returncode == -signal.SIGKILL and list(tmp_path.rglob("*.tmp.*"))
    assert sum(map(compilations, [start(), start()])) == 1
    assert not list(tmp_path.rglob("*.tmp.*"))
    (file,) = tmp_path.rglob("*.nbc")
    file.write_bytes(file.read_bytes()[:4096].ljust(file.stat().st_size, b"\0"))  # a power cut
    assert compilations(start()) == 1


@pytest.mark.slow
def test_a_full_disk_costs_only_the_caching(start):
    output = start("full").communicate()[0]
    assert "answer 6.0" in output and "No space left" in output


def test_the_entries_used_longest_ago_go_when_the_cache_is_full(tmp_path, monkeypatch):
    def use(name, when):
        with guarded(tmp_path, name):
            if not (file := tmp_path / f"kernels.{name}-1.py3.1.nbc").exists():
                file.write_bytes(bytes(1000))
        for path in tmp_path.glob(f"kernels.{name}-*"):
            os.utime(path, (min(path.stat().st_mtime, when),) * 2)

    monkeypatch.setattr(compile_cache, "MAX_BYTES", 2500)
    others = {"kernels.cpython-311.pyc", "vectors.cpython-311.pyc"}
    for name in others:
        (tmp_path / name).write_bytes(bytes(5000))
        os.utime(tmp_path / name, (0, 0))
    for when, name in enumerate("abac"):
        use(name, when)
    left = {path.name.partition("-")[0] for path in tmp_path.iterdir() if path.name not in others}
    assert left == {"kernels.a", "kernels.c"}
    assert all((tmp_path / name).exists() for name in others)


TWO_LAYOUTS = """
import sys
from neural_ctrl_ros.maths.kernels import compiled, kernel
from neural_ctrl_ros.maths.records import Record

class Short(Record):
    gain: float
    other: float

class Long(Record):
    other: float
    gain: float

@kernel
def power(gains, n):  # too large to be inlined
    total = 0.0
    for _ in range(n):
        {body}
    return total

def first(gains, n):
    return power(gains, n) + power(gains, n - 1)

def second(gains, n):
    return power(gains, n - 1) + power(gains, n)

for name in sys.argv[1:]:
    function, cls = {{"first": (first, Short), "second": (second, Long)}}[name]
    gains = cls(gain=3.0, other=-5.0)
    assert compiled(function, gains, 2)(gains, 2) == function(gains, 2), name
"""


def test_code_compiled_by_two_processes_keeps_apart_in_a_third(tmp_path):
    body = "; ".join(f"total = total % {n} + gains.gain" for n in range(7, 67))
    (script := tmp_path / "layouts.py").write_text(TWO_LAYOUTS.format(body=body))
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_DISABLE_JIT": "0"}
    for names in (["first"], ["second"], ["first", "second"]):
        subprocess.run([sys.executable, script, *names], env=environment, check=True)
