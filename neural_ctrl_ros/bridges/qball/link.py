"""Frames over a port: the newest state of one vehicle, and numbered commands to it."""

import math
from collections import deque
from statistics import median

from neural_ctrl_ros.bridges.port import Clock, Port
from neural_ctrl_ros.bridges.qball.gyro import Gyro
from neural_ctrl_ros.bridges.qball.protocol import (
    ByteOrder,
    CommandFrame,
    Mode,
    Parser,
    StateFrame,
    encode,
)

_RESTART = 1.0  # s of silence, after which a frame need not follow from the last
_SAME_TIME = 1e-6  # s
_ROUND_TRIPS = 100


class Link:
    def __init__(self, port: Port, order: ByteOrder, timeout: float, clock: Clock) -> None:
        self._port, self._order, self._timeout, self._clock = port, order, timeout, clock
        self._parser = Parser(StateFrame, order)
        self._began, self._sequence = clock(), 0
        self._round_trips: deque[float] = deque(maxlen=_ROUND_TRIPS)
        self.state: StateFrame | None = None
        self.heard_at = self.sent_at = self._echoed_at = -math.inf
        self.gyro = Gyro()
        self.restarts = 0  # of the vehicle's model

    @property
    def live(self) -> StateFrame | None:
        return self.state if self._clock() - self.heard_at <= self._timeout else None

    @property
    def round_trip(self) -> float:
        """The median, with the wait for the vehicle's next frame. NaN if nothing is echoed."""
        echoed = self._clock() - self._echoed_at <= self._timeout
        return median(self._round_trips) if echoed else math.nan

    @property
    def skipped(self) -> int:
        return self._parser.skipped

    @property
    def problem(self) -> str:
        if self.live:
            return ""
        if self._parser.swapped:
            other = "big" if self._order == "little" else "little"
            return f"the frames are {other} endian: set byte_order:={other}"
        if self.state is None and self.skipped:
            return "bytes arrive, but no state frames: wire the MATLAB function's snd to the stream"
        return f"no frames on {self._port.text}: {self._port.problem or 'is the model running?'}"

    def receive(self) -> bool:
        """Whether there is a newer state. Repeated, overtaken and foreign frames are not."""
        before = self.state
        for data in self._port.receive():
            for frame in self._parser.feed(data, whole=self._port.datagrams):
                self._take(frame)
        return self.state is not before

    def send(self, mode: Mode, *values: float) -> None:
        self._sequence, self.sent_at = self._sequence + 1, self._clock()
        model_time = self.state.model_time if self.state else -1.0
        frame = CommandFrame(self._sequence, self.sent_at - self._began, model_time, mode, *values)
        self._port.send(encode(frame, self._order))

    def _take(self, frame: StateFrame) -> None:
        last, now = self.state, self._clock()
        silence = now - self.heard_at
        step = frame.model_time - last.model_time if last else _RESTART
        follows = _SAME_TIME < step < silence + _RESTART
        if not follows and (silence < _RESTART or abs(step) <= _SAME_TIME):
            return
        if not self._port.trust_sender():
            return
        self.restarts += not follows
        age = now - self._began - frame.echoed_time
        if last and frame.echoed_sequence != last.echoed_sequence and 0 <= age < _RESTART:
            self._round_trips.append(age)
            self._echoed_at = now
        self.state, self.heard_at = frame, now
        self.gyro.add(now, frame)
