"""The frames between the bridge and `templates/qball_link.m`.

A QUARC stream is a signal's raw doubles and nothing else, so each frame brings its own magic
number first and its own checksum last. Angles are about forward, left and up.
"""

import math
import struct
from collections.abc import Sequence
from enum import IntEnum, IntFlag
from typing import Generic, Literal, NamedTuple, TypeVar

ByteOrder = Literal["little", "big"]
MAX_YAW_RATE = 2.0  # rad/s; the vehicle refuses a frame that asks for more
_LARGEST = 1e10  # keeps every step of the checksum exact in a double
_SCALE, _MODULUS = 65536, 2**31 - 1


class Mode(IntEnum):
    IDLE = 0  # the stock controller flies
    ATTITUDE = 1
    LAND = 2  # the stock controller takes over, and lands


class Status(IntFlag):
    ALLOWED = 1  # by the operator's switch
    FLYING = 2  # the stock controller has been told to
    READY = 4  # an idle frame has come since anything last ended external control
    EXTERNAL = 8
    LANDING = 16
    TIMED_OUT = 32  # that is why it lands


class CommandFrame(NamedTuple):
    sequence: float
    time: float  # s, the bridge's
    model_time: float  # of the newest state frame, by which the vehicle knows this frame's age
    mode: float = Mode.IDLE
    roll: float = 0.0  # rad; with pitch, at the vehicle's present heading
    pitch: float = 0.0
    turn: float = 0.0  # rad from the present heading, so that the two ends need share no north
    collective: float = 0.0  # the mean motor command, from 0 to 1
    yaw_rate: float = 0.0  # rad/s
    spare: float = 0.0


class StateFrame(NamedTuple):
    sequence: float
    model_time: float  # s
    echoed_sequence: float  # of the last command frame that was accepted
    echoed_time: float
    roll: float
    pitch: float
    yaw: float
    roll_rate: float
    pitch_rate: float
    yaw_rate: float
    motor_1: float
    motor_2: float
    motor_3: float
    motor_4: float
    battery: float  # V
    status: float
    refused: float  # command frames, since the model started
    timeout: float  # this and the next two are the MATLAB function's constants
    max_tilt: float
    max_collective: float
    spare_1: float = 0.0
    spare_2: float = 0.0

    @property
    def rates(self) -> tuple[float, ...]:
        return (self.roll_rate, self.pitch_rate, self.yaw_rate)

    @property
    def motors(self) -> tuple[float, ...]:
        return (self.motor_1, self.motor_2, self.motor_3, self.motor_4)

    def has(self, bits: Status) -> bool:
        return int(self.status) & bits == bits


Frame = TypeVar("Frame", CommandFrame, StateFrame)
# "QBC" and "QBS" in ASCII, then the version.
_MAGIC = {CommandFrame: float(0x51424301), StateFrame: float(0x51425301)}


def checksum(values: Sequence[float]) -> float:
    """A weighted sum of integers, which every machine rounds alike. NaN if there can be none."""
    if not all(abs(value) < _LARGEST for value in values):
        return math.nan
    return float(sum(i * math.floor(v * _SCALE) for i, v in enumerate(values, 1)) % _MODULUS)


def sealed(frame: CommandFrame | StateFrame) -> list[float]:
    values = [_MAGIC[type(frame)], *map(float, frame)]
    return [*values, checksum(values)]


def unsealed(kind: type[Frame], values: Sequence[float]) -> Frame | None:
    intact = values[0] == _MAGIC[kind] and values[-1] == checksum(values[:-1])
    return kind._make(values[1:-1]) if intact else None


def layout(kind: type[CommandFrame | StateFrame], order: ByteOrder) -> struct.Struct:
    return struct.Struct(f"{'<' if order == 'little' else '>'}{len(kind._fields) + 2}d")


def encode(frame: CommandFrame | StateFrame, order: ByteOrder) -> bytes:
    return layout(type(frame), order).pack(*sealed(frame))


class Parser(Generic[Frame]):
    """Finds intact frames in any bytes, however they are cut up. It keeps less than one frame."""

    def __init__(self, kind: type[Frame], order: ByteOrder) -> None:
        self._kind: type[Frame] = kind
        self._layout = layout(kind, order)
        self._magic = self._layout.pack(*sealed(kind._make([0.0] * len(kind._fields))))[:8]
        self._rest = b""
        self.skipped = 0  # bytes that belonged to no frame
        self.swapped = False  # since the last intact frame, one came in the other byte order

    def feed(self, data: bytes, whole: bool = False) -> list[Frame]:
        """Nothing is kept of a `whole` datagram."""
        data, size = self._rest + data, self._layout.size
        frames: list[Frame] = []
        done = 0
        while 0 <= (start := data.find(self._magic, done)) <= len(data) - size:
            frame = unsealed(self._kind, self._layout.unpack_from(data, start))
            frames += [frame] if frame else []
            done = start + (size if frame else 1)
        kept = start if start >= 0 else max(done, len(data) - len(self._magic) + 1)
        kept = len(data) if whole else kept
        self._rest = data[kept:]
        self.skipped += kept - size * len(frames)
        self.swapped = not frames and (self.swapped or self._magic[::-1] in data)
        return frames
