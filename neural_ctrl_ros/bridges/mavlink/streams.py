"""The rates at which an autopilot sends its messages: measured, and asked for again if low."""

from collections import Counter
from collections.abc import Callable, Container, Mapping

from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.bridges.port import Clock

_WINDOW = 1.0  # s
_ENOUGH = 0.7  # of the wanted rate


class Streams:
    """`wanted` is in Hz by message name; 0 stops a message that would only fill the link."""

    def __init__(self, wanted: Mapping[str, float], clock: Clock) -> None:
        self.rates = dict.fromkeys(wanted, 0.0)
        self.counts: Counter[str] = Counter()
        self._wanted, self._clock = wanted, clock
        self._began, self._first = clock() - _WINDOW, True

    def poll(self, request: Callable[[str, float], None]) -> None:
        """Any ground station on the link can turn a rate down again."""
        if (span := self._clock() - self._began) >= _WINDOW:
            for name, wanted in self._wanted.items():
                self.rates[name] = rate = self.counts[name] / span
                if self._first or rate < _ENOUGH * wanted or (rate and not wanted):
                    request(name, wanted)
            self.counts.clear()
            self._began, self._first = self._clock(), False

    def forget(self) -> None:
        self._first = True

    def check(self, optional: Container[str] = ()) -> Check:
        slow = [
            f"{name} comes at {self.rates[name]:.0f} Hz of {wanted:g}"
            for name, wanted in self._wanted.items()
            if self.rates[name] < wanted / 2 and name not in optional
        ]
        fix = ": use a faster link, or one that no ground station sets rates on"
        return Check("stream rates", not slow, ", ".join(slow) + fix if slow else "as asked")
