"""Work that takes a while, such as a command and its confirmation, written as a generator."""

from collections.abc import Callable, Generator
from typing import TypeVar

from neural_ctrl_ros.bridges.port import Clock

T = TypeVar("T")
Steps = Generator[None, None, T]  # each `yield` waits for the next poll


class Refusal(Exception):  # noqa: N818
    """A request that was not carried out, with the reason for the pilot."""


class Job:
    """Runs `steps` up to their first wait at once."""

    def __init__(self, steps: Steps[str]) -> None:
        self._steps = steps
        self.done = self.ok = False
        self.message = ""
        self.advance()

    def advance(self) -> None:
        if not self.done:
            try:
                next(self._steps)
            except StopIteration as end:
                self.done, self.ok, self.message = True, True, end.value
            except Refusal as refusal:
                self.done, self.message = True, str(refusal)

    def cancel(self, reason: str) -> None:
        if not self.done and not self._steps.gi_running:  # type: ignore[attr-defined]
            self._steps.close()
            self.done, self.message = True, reason


def at_once(action: Callable[[], str]) -> Steps[str]:
    yield from ()
    return action()


def wait(clock: Clock, seconds: float, until: Callable[[], object] = bool) -> Steps[bool]:
    """Returns whether `until` came true within that time."""
    deadline = clock() + seconds
    while not until():
        if clock() >= deadline:
            return False
        yield
    return True
