"""Kills the children of a process that died, if they are stuck and do not end by themselves.

It reads their ids from standard input, whose end is that death. Its argument is the seconds that
they then have to end by themselves.
"""

import ctypes
import os
import select
import signal
import sys
import time

# By number, since some builds of Python, such as conda's, lack os.pidfd_open. -1 is a failure.
_PIDFD_SEND_SIGNAL, _PIDFD_OPEN, _syscall = 424, 434, ctypes.CDLL(None).syscall


def _alive(handles: list[int]) -> list[int]:
    ended = select.select(handles, [], [], 0)[0]
    for handle in ended:
        os.close(handle)
    return [handle for handle in handles if handle not in ended]


def main() -> None:
    handles: list[int] = []  # unlike an id, a handle can never come to mean another process
    for line in sys.stdin:
        if (handle := _syscall(_PIDFD_OPEN, int(line), 0)) >= 0:  # or it has ended already
            handles = _alive([*handles, handle])
    deadline = time.monotonic() + float(sys.argv[1])
    while (handles := _alive(handles)) and time.monotonic() < deadline:
        select.select(handles, [], [], 0.1)
    for handle in handles:
        _syscall(_PIDFD_SEND_SIGNAL, handle, int(signal.SIGKILL), None, 0)


if __name__ == "__main__":
    main()
