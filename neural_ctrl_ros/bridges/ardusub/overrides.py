"""The stream of RC overrides, and whether the motors really follow it."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from neural_ctrl_ros.bridges.ardusub.mixer import NEUTRAL, UP
from neural_ctrl_ros.bridges.ardusub.parameter_checks import STATION_IDS
from neural_ctrl_ros.bridges.mavlink.autopilot import COMPONENT, Autopilot
from neural_ctrl_ros.bridges.port import Clock

CENTRED = (NEUTRAL,) * 6
_UNTOUCHED = (65535,) * 12  # camera, lights and the rest stay the pilot's
_REPEAT = 0.03  # s
_FAREWELL = 0.1  # s of neutral before falling silent
_TOLERANCE = 3  # µs
_FOREIGN_MEMORY = 50  # samples


class Overrides:
    """Sent under the ground station's id, which ArduSub also counts as that station's heartbeat.

    So nothing goes out under that id unless we drive.
    """

    def __init__(self, autopilot: Autopilot, clock: Clock, transit: float) -> None:
        """An override must show on the motors within `transit` seconds."""
        self._autopilot, self._clock, self._transit = autopilot, clock, transit
        self._sender = autopilot.link.sender(255, COMPONENT)
        self._channels: Sequence[int] = CENTRED
        self._until = self._sent_at = self._centred_at = -math.inf
        self._recent: deque[tuple[float, Sequence[int]]] = deque()
        self.began = math.inf
        self.foreign = 0.0  # the recent share of motor outputs that were not ours

    @property
    def station(self) -> int:
        values = self._autopilot.parameters.values
        return next((int(values[name]) for name in STATION_IDS if name in values), 255) % 256

    @property
    def driving(self) -> bool:
        return self._until == math.inf

    @property
    def silent(self) -> bool:
        return self._clock() > self._until

    def hold(self, channels: Sequence[int]) -> None:
        if not self.driving:
            self._until, self.began, self.foreign = math.inf, self._clock(), 0.0
            self._recent.clear()
        elif channels == self._channels:
            return
        self._channels = channels
        self.repeat()
        self._recent.append((self._clock(), channels))

    def let_go(self) -> None:
        """Without a receiver, ArduSub keeps the last value even after a release: send neutral."""
        self._channels, self._until = CENTRED, self._clock() + _FAREWELL
        self.repeat()

    def poll(self) -> None:
        if not self.silent and self._clock() - self._sent_at >= _REPEAT:
            self.repeat()

    def repeat(self) -> None:
        self._sent_at, self._sender.srcSystem = self._clock(), self.station
        target = (self._autopilot.system, self._autopilot.component)
        self._sender.rc_channels_override_send(*target, *self._channels, *_UNTOUCHED)

    def overrule(self) -> None:
        """A centred joystick has spoken. The last message wins, but it may have been sampled."""
        self._centred_at = self._clock()
        self.repeat()

    def compare(self, channels: Sequence[int]) -> None:
        """With the channels that the motors' outputs amount to."""
        oldest, recent = self._clock() - self._transit, self._recent
        while len(recent) > 1 and recent[1][0] < oldest:
            recent.popleft()
        if self.driving and self.began < oldest:
            known = np.array([sent for _, sent in recent] + [CENTRED] * (self._centred_at > oldest))
            errors = np.abs(known - channels)
            # After a depth-holding mode, ArduSub goes on filtering heave until it is disarmed.
            errors[:, UP] = max(
                known[:, UP].min() - channels[UP], channels[UP] - known[:, UP].max()
            )
            foreign = errors.max(axis=1).min() > _TOLERANCE
            self.foreign += (float(foreign) - self.foreign) / _FOREIGN_MEMORY
