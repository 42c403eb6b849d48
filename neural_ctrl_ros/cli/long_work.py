"""What the commands that take minutes have in common."""

import math
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from neural_ctrl_ros.cli.output import chatter, progress_bar
from neural_ctrl_ros.logs.run_folder import create_run_folder

_LINE_INTERVAL = 10.0  # s between lines of progress, where there is no terminal for a bar


def listed(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def refuse_used(out: Path | None) -> None:
    """Before the work, and without making a folder that a refusal of the input would leave."""
    if out and out.expanduser().exists():
        create_run_folder(out)


@contextmanager
def long_work() -> Iterator[Callable[[str, int, int], None]]:
    """Yields `show(doing, done, total)`. Keeps standard output clean; SIGTERM acts as Ctrl-C."""
    last_line = -math.inf

    def show(doing: str, done: int, total: int) -> None:
        nonlocal last_line
        bar.update(task, description=doing, completed=done, total=total)
        if not chatter.is_terminal and time.monotonic() > last_line + _LINE_INTERVAL:
            last_line = time.monotonic()
            chatter.print(f"{doing}: {done} of {total}", soft_wrap=True)

    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with redirect_stdout(sys.stderr), progress_bar() as bar:
            task = bar.add_task("compiling, the first time", total=None)
            yield show
    finally:
        signal.signal(signal.SIGTERM, before)
