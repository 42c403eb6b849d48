"""Child processes that never outlive the one that started them."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

_libc = ctypes.CDLL(None)
_PR_SET_PDEATHSIG, _prctl = 1, _libc.prctl
STOP_PATIENCE = 15  # s for a child to end when asked
NODE_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1"}  # or idle threads spin beside the loop
IN_STACK = "NEURAL_CTRL_IN_STACK"  # set for a node that should end with whatever started it


def end_with_parent() -> None:
    _prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM))


def start_program(
    command: Sequence[str], output: Any = None, **options: Any
) -> "subprocess.Popen[str]":
    """In its own session, so that we choose the order of stopping. Call it on the main thread."""
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.STDOUT if output else None,
        text=True,
        errors="replace",
        start_new_session=True,
        preexec_fn=end_with_parent,
        **{"env": NODE_ENVIRONMENT | dict(os.environ), **options},
    )
    with suppress(OSError):
        print(process.pid, file=_reaper().stdin, flush=True)
    return process


def start_child(
    module: str, arguments: Sequence[str], output: int | None = None
) -> "subprocess.Popen[str]":
    return start_program([sys.executable, "-m", module, *arguments], output)


def stop_children(processes: Sequence["subprocess.Popen[str]"]) -> None:
    for process in processes:
        process.send_signal(signal.SIGTERM)
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(STOP_PATIENCE)
        process.kill()
        process.wait()


def release_memory() -> None:
    """glibc keeps what was freed, unless it is asked."""
    _libc.malloc_trim(0)


@cache
def _reaper() -> "subprocess.Popen[str]":
    script = Path(__file__).with_name("reaper.py")
    return subprocess.Popen(
        [sys.executable, "-I", "-S", str(script), str(STOP_PATIENCE)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
    )
