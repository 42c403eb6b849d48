"""Kills the children of a process that died, if they are stuck and do not end by themselves.

It reads their ids from standard input, whose end is that death.
"""

import os
import select
import signal
import sys
import time
from contextlib import suppress

_GRACE = 5.0  # s


def _alive(handles: list[int]) -> list[int]:
    ended = select.select(handles, [], [], 0)[0]
    for handle in ended:
        os.close(handle)
    return [handle for handle in handles if handle not in ended]


def main() -> None:
    handles: list[int] = []  # unlike an id, a handle can never come to mean another process
    for line in sys.stdin:
        try:
            handles = _alive([*handles, os.pidfd_open(int(line))])
        except ProcessLookupError:
            continue
    deadline = time.monotonic() + _GRACE
    while (handles := _alive(handles)) and time.monotonic() < deadline:
        select.select(handles, [], [], 0.1)
    for handle in handles:
        with suppress(ProcessLookupError):  # it ended just now
            signal.pidfd_send_signal(handle, signal.SIGKILL)


if __name__ == "__main__":
    main()
