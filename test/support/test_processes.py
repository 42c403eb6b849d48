import subprocess
import sys

import pytest

PARENT = """
import sys, time
from neural_ctrl_ros.support import processes
processes.STOP_PATIENCE = {patience}
processes.start_program([sys.executable, "-c", {child!r}])
print(1, flush=True)
time.sleep(900)
"""
CHILD = """
import os, signal, time
signal.signal(signal.SIGTERM, {on_request})
print(1, flush=True)
time.sleep(900)
"""


def last_words(on_request, patience="processes.STOP_PATIENCE"):
    """Of a child whose parent is killed."""
    script = PARENT.format(patience=patience, child=CHILD.format(on_request=on_request))
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.read(4).count(b"1") == 2
        parent.kill()
        return parent.stdout.read()  # it ends once nobody holds the pipe


def test_a_stuck_child_does_not_outlive_its_killed_parent():
    assert last_words("signal.SIG_IGN", patience=1) == b""


@pytest.mark.slow
def test_an_orphan_has_time_for_a_landing():
    landing = "lambda *_: (time.sleep(12), os.write(1, b'landed'), os._exit(0))"
    assert last_words(landing) == b"landed"
