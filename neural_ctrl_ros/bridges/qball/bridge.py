"""The bridge to a QBall 2. The attitude loop stays on board.

The stock controller takes off, hovers until the bridge is engaged, and gets the vehicle back.
The state is motion capture's, but with the gyro's rates: those from poses are too noisy and late
for a law that predicts the tilt, and only bridge a gap in the frames.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from neural_ctrl_ros.bridges.attitude_commands import (
    attitude_of,
    least_thrust_aloft,
    quaternion,
    why_impossible,
)
from neural_ctrl_ros.bridges.bridge import Applied, Battery, Bridge
from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.bridges.jobs import Refusal, Steps, wait
from neural_ctrl_ros.bridges.motion_capture import PoseFilter
from neural_ctrl_ros.bridges.port import Clock
from neural_ctrl_ros.bridges.qball.agreement import Agreement
from neural_ctrl_ros.bridges.qball.hover import Hover
from neural_ctrl_ros.bridges.qball.link import Link
from neural_ctrl_ros.bridges.qball.preflight import check_link, check_vehicle, why_not_ours
from neural_ctrl_ros.bridges.qball.protocol import MAX_YAW_RATE, Mode, StateFrame, Status
from neural_ctrl_ros.bridges.qball.settings import QballSettings, quadrotor
from neural_ctrl_ros.maths.rotations import from_yaw, rotate, unrotate, wrap, yaw_of
from neural_ctrl_ros.maths.vectors import UP, Vec3, clip, dot, shortened
from neural_ctrl_ros.vehicles.attitude import attitude_for
from neural_ctrl_ros.vehicles.motion import GRAVITY
from neural_ctrl_ros.vehicles.multirotor import MultirotorVehicle
from neural_ctrl_ros.vehicles.multirotor_drive import THRUST, YAW_RATE
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_RESEND = 0.025  # s; several frames in a row may be lost within the on-board time-out
_OLD_HEADING = 0.1  # s
_STEEPEST, _FASTEST_TURN = 1.1, 20.0  # rad and rad/s that no controller of ours asks for
_LEAST_POSE_RATE = 30.0  # Hz
_CONFIRMATION = 1.0  # s
_MARGIN = 0.98  # of the on-board limits; roll and pitch add up to a little more than the tilt


class _Setpoint(NamedTuple):
    up: Vec3  # the body's, in the world
    yaw: float
    thrust: float  # N
    yaw_rate: float


class QballBridge(Bridge):
    settings: QballSettings
    vehicle: MultirotorVehicle

    def __init__(self, vehicle: Vehicle, settings: QballSettings, clock: Clock) -> None:
        super().__init__(quadrotor(vehicle), settings, clock)
        self.link = Link(self.port, settings.byte_order, settings.fault_timeout, clock)
        self.motion_capture = self.outside.motion_capture
        self._filter = PoseFilter(settings.mocap.bandwidth)
        self._hover, self._agreement = Hover(self.vehicle), Agreement()
        self._resets = self._restarts = self._limited = 0
        self._pose_period, self._pose_stamp = math.inf, -math.inf
        self._battery_at = -math.inf
        self._asked: _Setpoint | None = None
        self._hand_back = Mode.IDLE

    def exchange(self) -> None:
        if self.link.receive() and self.link.state:
            self._note(self.link.state)
        if self.clock() - self.link.sent_at >= _RESEND:
            self._send()

    def forward(self, stamp: float, state: Sequence[float]) -> None:
        if self._resets != self.motion_capture.resets:
            self._resets = self.motion_capture.resets
            self._filter.restart()
        values = self._filter.update(stamp, np.asarray(state[:7]))
        if 0 < (step := stamp - self._pose_stamp) < 1:
            usual = self._pose_period
            self._pose_period = step if usual == math.inf else usual + 0.05 * (step - usual)
        self._pose_stamp = stamp
        if self.state and 0 < stamp - self.state.stamp < 0.75 / self.settings.rate:
            return
        if (frame := self.link.live) and (rates := self.link.gyro.at(stamp)) is not None:
            self._agreement.compare(stamp, values, frame)
            values[10:] = rates - self._agreement.gyro_bias
        self.report_state(stamp, values.tolist())
        if frame and not self.engaged:
            self._hover.observe(stamp, values, frame)

    def vet(self, command: Sequence[float]) -> str:
        if problem := why_impossible(command, self.vehicle, _STEEPEST):
            return problem
        if self._is_aloft() and command[THRUST] < least_thrust_aloft(self.vehicle):
            return "a command cuts the thrust in the air: is the floor at z = 0?"
        if abs(command[YAW_RATE]) > _FASTEST_TURN:
            return f"a command turns at {command[YAW_RATE]:.3g} rad/s"
        return ""

    def drive(self, command: Sequence[float]) -> None:
        target = attitude_of(command)
        self._ask(
            self._command_stamp,
            _Setpoint(rotate(target, UP), yaw_of(target), command[THRUST], command[YAW_RATE]),
        )

    def coast(self) -> None:
        """Level, sinking gently. On the floor the thrust never rises."""
        if asked := self._asked:
            sinking = self.vehicle.mass * (GRAVITY - self.vehicle.envelope.blind_descent)
            thrust = sinking if self._is_aloft() else min(asked.thrust, sinking)
            if asked != (level := _Setpoint(UP, asked.yaw, thrust, 0.0)):
                self._ask(self.clock(), level)

    def release(self) -> None:
        lands = (self.fault and self.settings.on_fault == "land") or not self._is_aloft()
        self._asked, self._hand_back = None, Mode.LAND if lands else self._hand_back
        self._send()

    def hazard(self) -> str:
        if not (frame := self.link.live):
            return self.link.problem
        if reason := why_not_ours(frame):
            return reason
        if self.clock() - self.state_at > self.settings.fault_timeout:
            return self.motion_capture.problem or "no poses come from motion capture"
        return "its own tilt and motion capture's disagree" if self._agreement.apart else ""

    def own_checks(self) -> list[Check]:
        rows = [self._check_capture(), *check_link(self.link)]
        if frame := self.link.live:
            rows += check_vehicle(frame, self.settings)
            rows += [*self._agreement.checks(self.settings.axes_confirmed), self._hover.check()]
        return rows

    def requests(self) -> dict[str, Callable[[], Steps[str]]]:
        return {"land": self._land}

    def details(self) -> dict[str, Any]:
        frame = self.link.live
        return {
            "on_board": " ".join(str(bit.name) for bit in Status if frame and frame.has(bit)),
            "round_trip_ms": self.link.round_trip * 1e3,
            "frames_refused": int(frame.refused) if frame else 0,
            "bytes_skipped": self.link.skipped,
            "commands_limited": self._limited,
            "hover_command": self._hover.command,
            "motion_capture": self.motion_capture.problem or "tracking",
        }

    def is_settled(self) -> bool:
        return not ((frame := self.link.live) and frame.has(Status.EXTERNAL))

    def _land(self) -> Steps[str]:
        if not self.engaged:
            raise Refusal("not engaged: land it with the stock model's take-off switch")
        self._hand_back = Mode.LAND
        self.stop("landing on request")
        self.announce("disengaged, to land")
        link = self.link
        if not (yield from wait(self.clock, _CONFIRMATION, lambda: _is_landing(link.live))):
            raise Refusal("disengaged, but the vehicle did not confirm that it lands")
        return "the stock controller lands"

    def _is_aloft(self) -> bool:
        return bool(self.state and self._hover.is_aloft(self.state.values[2]))

    def _note(self, frame: StateFrame) -> None:
        now = self.clock()
        if self._restarts != self.link.restarts:  # the model may have been edited
            self._restarts, self._agreement = self.link.restarts, Agreement()
        if not frame.has(Status.EXTERNAL):
            self._hand_back = Mode.IDLE
        if now - self._battery_at >= 1.0:
            self._battery_at = now
            self.outputs.append(Battery(now, frame.battery, math.nan, math.nan))

    def _ask(self, stamp: float, wanted: _Setpoint) -> None:
        """Within the limits beyond which the vehicle would refuse the frame."""
        frame, vehicle = self.link.state, self.vehicle
        assert frame is not None
        lean = shortened(Vec3(wanted.up.x, wanted.up.y, 0.0), math.sin(_MARGIN * frame.max_tilt))
        most = _MARGIN * frame.max_collective / self._hover.command * vehicle.mass * GRAVITY
        self._asked = up, yaw, thrust, yaw_rate = _Setpoint(
            lean + UP * math.sqrt(1 - dot(lean, lean)),
            wanted.yaw,
            min(wanted.thrust, most),
            clip(wanted.yaw_rate, MAX_YAW_RATE),
        )
        self._limited += up[:2] != wanted.up[:2] or (thrust, yaw_rate) != wanted[2:]
        self._send()
        target = attitude_for(up, yaw)
        command = (0, 0, thrust, 0, 0, 0, target.w, *target.v, yaw_rate)
        thrusts = [motor * vehicle.rotor_thrust for motor in frame.motors]
        self.outputs.append(Applied(stamp, command, thrusts))

    def _send(self) -> None:
        if not (self._asked and self.state):
            self.link.send(self._hand_back)
            return
        up, yaw, thrust, yaw_rate = self._asked
        heading = yaw_of(quaternion(self.state.values[3:7]))
        forward, left, upward = unrotate(from_yaw(heading), up)
        roll, pitch = math.asin(-left), math.atan2(forward, upward)
        # Against a heading that no longer moves, a turn would never end.
        turn = wrap(yaw - heading) if self.clock() - self.state_at < _OLD_HEADING else 0.0
        collective = self._hover.command * thrust / (self.vehicle.mass * GRAVITY)
        self.link.send(Mode.ATTITUDE, roll, pitch, turn, collective, yaw_rate)

    def _check_capture(self) -> Check:
        if self.clock() - self.state_at > self.settings.fault_timeout:
            problem = self.motion_capture.problem or "the poses have stopped"
            return Check("motion capture", False, f"{problem} (mocap_pose)")
        rate = 1 / self._pose_period
        fix = "" if rate >= _LEAST_POSE_RATE else f": raise it to {_LEAST_POSE_RATE:g} or more"
        return Check("motion capture", not fix, f"{rate:.0f} Hz{fix}")


def _is_landing(frame: StateFrame | None) -> bool:
    return frame is not None and frame.has(Status.LANDING)
