"""Take-off and landing by PX4's own controllers, on request."""

import math
from collections.abc import Callable

from neural_ctrl_ros.bridges.jobs import Refusal, Steps, wait
from neural_ctrl_ros.bridges.mavlink.autopilot import Autopilot
from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.bridges.port import Clock
from neural_ctrl_ros.bridges.px4.commander import Commander
from neural_ctrl_ros.bridges.px4.estimate import Estimate
from neural_ctrl_ros.bridges.px4.modes import FlightMode, request_for
from neural_ctrl_ros.maths.vectors import norm

_CLIMB_TIME, _LANDING_TIME = 60.0, 300.0  # s
_HAND_BACK_TIME = 3.0  # s
_HOVERING = 0.15  # m/s
_NEAR_ORIGIN = 0.2  # m
_ANSWER_TIME = 0.3  # s
_RISEN = 0.5  # of the take-off height


class Manoeuvres:
    def __init__(
        self, autopilot: Autopilot, commander: Commander, estimate: Estimate, clock: Clock
    ) -> None:
        self._autopilot, self._commander = autopilot, commander
        self._estimate, self._clock = estimate, clock

    def take_off(self, highest: float) -> Steps[str]:
        """Arm, climb to MIS_TAKEOFF_ALT, and end at rest there."""
        autopilot, commander, estimate = self._autopilot, self._commander, self._estimate
        if not commander.landed:
            raise Refusal(f"it is flying already; {commander.status}")
        allowed = autopilot.parameters.check(
            "MIS_TAKEOFF_ALT",
            lambda height: height <= highest,
            f"{highest:g} or less, or raise bridge.max_takeoff",
        )
        if not allowed.ok:
            raise Refusal(f"{allowed.check}: {allowed.detail}")
        yield from self._require_straight_climb()
        height = autopilot.parameters.values["MIS_TAKEOFF_ALT"]
        before = autopilot.mode or 0
        try:
            if before != FlightMode.TAKEOFF:
                yield from commander.set_mode(FlightMode.TAKEOFF)
            yield from commander.arm()
        finally:
            if not autopilot.armed:  # or it would take off when somebody arms it later
                autopilot.send_command(mavlink.MAV_CMD_DO_SET_MODE, *request_for(before))

        def hovers() -> bool:
            risen = estimate.motion.position.z - estimate.rest
            return risen > _RISEN * height and norm(estimate.motion.velocity) < _HOVERING

        yield from self._while_in((FlightMode.TAKEOFF, FlightMode.HOLD), _CLIMB_TIME, hovers)
        if not hovers():
            raise Refusal(f"it has not come to a hover; {commander.status}")
        return "hovering"

    def land(self, handed_back: Callable[[], bool]) -> Steps[str]:
        """It ends when PX4 has disarmed, which it does by itself."""
        autopilot, commander = self._autopilot, self._commander
        yield from wait(self._clock, _HAND_BACK_TIME, handed_back)
        if autopilot.age("HEARTBEAT") > _HAND_BACK_TIME / 2:
            raise Refusal("the link is lost")
        if autopilot.armed and autopilot.mode != FlightMode.LAND:
            yield from commander.set_mode(FlightMode.LAND)
        yield from self._while_in((FlightMode.LAND,), _LANDING_TIME, bool)
        if autopilot.armed:
            raise Refusal(f"it has not landed and disarmed; {commander.status}")
        return "landed and disarmed"

    def _require_straight_climb(self) -> Steps[None]:
        """Without a global position, PX4's take-off heads for the point above its origin."""
        autopilot, (x, y, z) = self._autopilot, self._estimate.motion.position
        if math.hypot(x, y) < _NEAR_ORIGIN and abs(z) < 2 * _NEAR_ORIGIN:
            return
        number = mavlink.MAVLINK_MSG_ID_GLOBAL_POSITION_INT
        for _ in range(2):  # the first request may only set the message up
            autopilot.send_command(mavlink.MAV_CMD_REQUEST_MESSAGE, number)
            yield from wait(self._clock, _ANSWER_TIME)
        if autopilot.age("GLOBAL_POSITION_INT") > 3 * _ANSWER_TIME:
            raise Refusal(
                f"it stands at ({x:.1f}, {y:.1f}, {z:.1f}) m, and without GPS PX4 takes off "
                "towards its origin: stand it there, or take off by hand, or engage and arm"
            )

    def _while_in(
        self, modes: tuple[FlightMode, ...], seconds: float, until: Callable[[], bool]
    ) -> Steps[bool]:
        autopilot = self._autopilot
        return wait(
            self._clock,
            seconds,
            lambda: until() or not autopilot.armed or autopilot.mode not in modes,
        )
