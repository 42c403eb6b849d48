"""The stream of attitude setpoints, and handing the vehicle back when it ends.

PX4 returns to offboard by itself when a lost stream resumes. So once the link or this process has
paused for nearly PX4's own time-out, the stream stays off until it is opened again.
"""

import math
from collections.abc import Sequence

from neural_ctrl_ros.bridges.frames import swap_attitude
from neural_ctrl_ros.bridges.jobs import Refusal, Steps, wait
from neural_ctrl_ros.bridges.mavlink.autopilot import Autopilot
from neural_ctrl_ros.bridges.port import Clock
from neural_ctrl_ros.bridges.px4.commander import ASKING_PERIOD, Commander
from neural_ctrl_ros.bridges.px4.modes import FlightMode

_ATTITUDE_AND_YAW_RATE = 3  # the type mask that leaves out roll and pitch rates
_FAILSAFE_TIME = 2.0  # s past COM_OF_LOSS_T


class Offboard:
    def __init__(self, autopilot: Autopilot, commander: Commander, clock: Clock) -> None:
        self.is_open = False
        self.sent_at = -math.inf
        self._autopilot, self._commander, self._clock = autopilot, commander, clock

    @property
    def loss_time(self) -> float:
        return self._autopilot.parameters.values.get("COM_OF_LOSS_T", 1.0)

    @property
    def link_works(self) -> bool:
        heard_at = self._clock() - self._autopilot.age("HEARTBEAT")
        return self._is_recent(min(self._commander.answered_at, heard_at))

    @property
    def is_followed(self) -> bool:
        return self.is_open and self._commander.in_offboard

    def interruption(self) -> str:
        if not self._is_recent(self.sent_at):
            return "the bridge was held up" if self.link_works else "the link is lost"
        return "" if self.link_works else "the link is lost"

    def open(self) -> None:
        self.is_open, self.sent_at = True, self._clock()

    def send(self, attitude: Sequence[float], yaw_rate: float, thrust: float) -> None:
        """In our frames, with PX4's thrust."""
        self.is_open = self.is_open and not self.interruption()
        if self.is_open:
            self.sent_at, autopilot = self._clock(), self._autopilot
            autopilot.sender.set_attitude_target_send(
                0,
                autopilot.system,
                autopilot.component,
                _ATTITUDE_AND_YAW_RATE,
                swap_attitude(attitude),
                0.0,
                0.0,
                -yaw_rate,
                thrust,
            )

    def hand_back(self, modes: Sequence[FlightMode]) -> Steps[str]:
        """Ask for the first of `modes` that PX4 accepts. A pilot's or a failsafe's mode stays."""
        commander = self._commander
        try:
            if not self.link_works:
                self.is_open = False
                yield from wait(self._clock, math.inf, lambda: self.link_works)
            for mode in modes:
                if self._is_ours():
                    yield from commander.try_mode(mode)
        finally:
            self.is_open = False
        # Without a position PX4 refuses both, and descends once its stream has ended.
        limit = self.loss_time + _FAILSAFE_TIME
        if not (yield from wait(self._clock, limit, lambda: not self._is_ours())):
            raise Refusal("PX4 has not left offboard: take over")
        return commander.status

    def _is_ours(self) -> bool:
        return self._commander.in_offboard and self._autopilot.armed

    def _is_recent(self, time: float) -> bool:
        return self._clock() - time < max(self.loss_time - ASKING_PERIOD / 2, 3 * ASKING_PERIOD)
