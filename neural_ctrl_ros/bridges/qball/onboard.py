"""`templates/qball_link.m` in Python, for the stand-in. A test holds the two to the same output."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from neural_ctrl_ros.bridges.qball.protocol import (
    MAX_YAW_RATE,
    CommandFrame,
    Mode,
    StateFrame,
    Status,
    unsealed,
)
from neural_ctrl_ros.maths.rotations import wrap

TIMEOUT, MAX_TILT, MAX_COLLECTIVE = 0.15, 0.6, 0.8
_SEND_PERIOD = 0.004


class Signals(NamedTuple):
    """What the stock model gives the function."""

    allowed: bool
    takeoff: bool
    angles: Sequence[float]
    rates: Sequence[float]
    motors: Sequence[float]
    battery: float


class Setpoint(NamedTuple):
    roll: float
    pitch: float
    yaw: float
    collective: float
    yaw_rate: float


class Outputs(NamedTuple):
    setpoint: Setpoint | None  # None while the stock controller flies
    fly: bool
    state: StateFrame | None  # if one is due


class OnBoard:
    def __init__(self) -> None:
        self._command = CommandFrame(0, 0, 0)
        self._heard, self._heading, self._due = -math.inf, 0.0, 0.0
        self._ready = self._driving = self._landing = self._timed_out = False
        self._refused = self._sent = 0

    def step(self, received: Sequence[float] | None, t: float, signals: Signals) -> Outputs:
        silent, yaw = t - self._heard > TIMEOUT, signals.angles[2]
        if silent and self._driving:
            self._timed_out = self._landing = True
        if not signals.takeoff:
            self._timed_out = self._landing = False
        permitted = signals.allowed and signals.takeoff and not self._landing
        if silent or not permitted:
            self._ready = self._driving = False

        frame = unsealed(CommandFrame, received) if received else None
        if frame and (silent or frame.sequence > self._command.sequence) and _acceptable(frame, t):
            self._command, self._heard, self._heading = frame, t, yaw + frame.turn
            self._landing |= self._driving and frame.mode == Mode.LAND
            self._driving = self._ready and frame.mode == Mode.ATTITUDE
            self._ready = permitted and (frame.mode == Mode.IDLE or self._driving)
        elif received:
            self._refused += 1

        c = self._command
        setpoint = Setpoint(
            c.roll, c.pitch, yaw + wrap(self._heading - yaw), c.collective, c.yaw_rate
        )
        return Outputs(
            setpoint if self._driving else None,
            signals.takeoff and not self._landing,
            self._state(t, signals) if t >= self._due else None,
        )

    def _state(self, t: float, signals: Signals) -> StateFrame:
        self._sent, self._due = self._sent + 1, t + 0.99 * _SEND_PERIOD
        bits = (*signals[:2], self._ready, self._driving, self._landing, self._timed_out)
        status = sum(flag for flag, bit in zip(Status, bits, strict=True) if bit)
        measured = (*signals.angles, *signals.rates, *signals.motors, signals.battery)
        limits = (TIMEOUT, MAX_TILT, MAX_COLLECTIVE)
        return StateFrame(
            *(self._sent, t, *self._command[:2], *measured, status, self._refused, *limits)
        )


def _acceptable(frame: CommandFrame, t: float) -> bool:
    return (
        0 <= t - frame.model_time <= TIMEOUT
        and frame.mode in tuple(Mode)
        and math.hypot(frame.roll, frame.pitch) <= MAX_TILT
        and abs(frame.turn) <= math.pi
        and 0 <= frame.collective <= MAX_COLLECTIVE
        and abs(frame.yaw_rate) <= MAX_YAW_RATE
    )
