import subprocess
import sys

PARENT = """
import sys, time
from neural_ctrl_ros.support.processes import start_program
deaf = "import signal, time; signal.signal(15, signal.SIG_IGN); print(1, flush=True); time.sleep(900)"
start_program([sys.executable, "-c", deaf])
print(1, flush=True)
time.sleep(900)
"""  # noqa: E501


def test_a_stuck_child_does_not_outlive_its_killed_parent():
    with subprocess.Popen([sys.executable, "-c", PARENT], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.read(4).count(b"1") == 2
        parent.kill()
        assert parent.stdout.read() == b""  # it ends once nobody holds the pipe
