"""The bridge to a multirotor under PX4: attitude and thrust in offboard mode."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from neural_ctrl_ros.bridges.attitude_commands import (
    OVERSIZE,
    attitude_of,
    least_thrust_aloft,
    why_impossible,
)
from neural_ctrl_ros.bridges.bridge import Applied
from neural_ctrl_ros.bridges.check import Check, require
from neural_ctrl_ros.bridges.frames import swap_attitude
from neural_ctrl_ros.bridges.jobs import Job, Refusal, Steps, wait
from neural_ctrl_ros.bridges.mavlink.bridge import MavlinkBridge
from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.bridges.port import Clock
from neural_ctrl_ros.bridges.px4 import checks
from neural_ctrl_ros.bridges.px4.commander import Commander
from neural_ctrl_ros.bridges.px4.estimate import Estimate
from neural_ctrl_ros.bridges.px4.manoeuvres import Manoeuvres
from neural_ctrl_ros.bridges.px4.modes import FlightMode
from neural_ctrl_ros.bridges.px4.offboard import Offboard
from neural_ctrl_ros.bridges.px4.settings import Px4Settings
from neural_ctrl_ros.bridges.px4.thrust import ThrustScale
from neural_ctrl_ros.maths.rotations import Quat, from_yaw, yaw_of
from neural_ctrl_ros.maths.vectors import clip, norm
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.vehicles.motion import GRAVITY
from neural_ctrl_ros.vehicles.multirotor import MultirotorVehicle
from neural_ctrl_ros.vehicles.multirotor_drive import THRUST, YAW_RATE
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_STREAMS = {"ESTIMATOR_STATUS": 20, "EXTENDED_SYS_STATE": 10, "ATTITUDE_TARGET": 50, "TIMESYNC": 10}
_NEUTRAL_PERIOD = 0.02  # s
_LEAD_IN = 0.3  # s of setpoints before offboard is asked for
_TARGET_AGE = 0.1  # s
_STILL, _FALLING = 0.3, 0.5  # m/s


class Px4Bridge(MavlinkBridge):
    vehicle: MultirotorVehicle
    settings: Px4Settings

    def __init__(self, vehicle: Vehicle, settings: Px4Settings, clock: Clock) -> None:
        require_multirotor(vehicle)
        streams = {"ODOMETRY": settings.rate, **_STREAMS}
        super().__init__(vehicle, settings, clock, mavlink.MAV_AUTOPILOT_PX4, streams, checks.NAMES)
        self.commander = Commander(self.autopilot, clock)
        self.offboard = Offboard(self.autopilot, self.commander, clock)
        self.estimate = Estimate(self.autopilot, settings.fault_timeout)
        self.scale: ThrustScale | None = None
        self._manoeuvres = Manoeuvres(self.autopilot, self.commander, self.estimate, clock)
        self._scale_source: tuple[float, float] | None = None
        self._asked = self._given = 0.0  # thrust over mass: the controller's last, and PX4's
        self._was_armed = self._landing = self._ending = False
        self._handing_back: Job | None = None

    def hear(self, message: Any, from_autopilot: bool) -> None:
        if not from_autopilot:
            return
        self.commander.hear(message)
        kind = message.get_type()
        if kind == "ODOMETRY":
            self._hear_odometry(message)
        elif kind == "ATTITUDE_TARGET" and not self.offboard.is_followed:
            self._hear_target(message)
        elif kind == "PARAM_VALUE" and not self.offboard.is_open:
            self._guess_scale()

    def send_due(self) -> None:
        self.commander.poll()
        if job := self._handing_back:
            job.advance()
            if job.done:
                self._handing_back = None
                self.announce(job.message, alarming=not job.ok)
        if self.offboard.is_open and not self.engaged:
            self.coast()

    def vet(self, command: Sequence[float]) -> str:
        vehicle, asked = self.vehicle, command[THRUST] / self.vehicle.mass
        if problem := why_impossible(command, vehicle, OVERSIZE * vehicle.envelope.max_tilt):
            return problem
        # A take-off ramps. A step comes from a controller that has taken the ground for the air.
        grounded = self.engaged and self.commander.landed and self.estimate.climb > -_FALLING
        if grounded and asked > self._given + GRAVITY / 2:
            return "the controller would fly, but PX4 has landed: check flight.ground"
        self._asked = asked
        return ""

    def drive(self, command: Sequence[float]) -> None:
        yaw_rate = clip(command[YAW_RATE], self.vehicle.limits.yaw_rate)
        self._send(self._command_stamp, attitude_of(command), yaw_rate, self._asked)

    def coast(self) -> None:
        """Level, at the thrust that hovers. On the ground the thrust never rises."""
        if self.clock() - self.offboard.sent_at >= _NEUTRAL_PERIOD - 1e-3:
            level = from_yaw(yaw_of(self.estimate.motion.attitude))
            thrust = min(self._given, GRAVITY) if self._may_stand() else GRAVITY
            self._send(self.clock(), level, 0.0, 0.0 if self._stands() else thrust)

    def release(self) -> None:
        lands = self._landing or self._stands() or self._may_stand()
        modes = [FlightMode.LAND] if lands else [FlightMode.HOLD, FlightMode.LAND]
        self._handing_back = Job(self.offboard.hand_back(modes))

    def end(self) -> None:
        """A vehicle that navigates by our poses is about to lose them: land it while they flow."""
        self._ending = True
        if not self._is_fed_and_armed():
            super().end()
        elif self.engaged or self.autopilot.mode == FlightMode.TAKEOFF:
            self.start(self._land())
            self.announce("the bridge is ending: landing", alarming=True)
        else:
            self.announce("the poses will stop in seconds: land now", alarming=True)

    def hazard(self) -> str:
        autopilot, commander, armed = self.autopilot, self.commander, self.autopilot.armed
        disarmed, self._was_armed = self._was_armed and not armed, armed
        if cause := self.offboard.interruption() or autopilot.lateness(self.settings.fault_timeout):
            return cause
        if disarmed or commander.in_failsafe or not commander.in_offboard:
            return commander.status
        if self._given > 0 and not armed:
            return "thrust is asked for before arming"
        least = least_thrust_aloft(self.vehicle) / self.vehicle.mass
        if self._given < least and self.estimate.climb < -_FALLING:
            return "no thrust is asked for in the air"
        return self._estimator_problem()

    def own_checks(self) -> list[Check]:
        rows, parameters = self._autopilot_checks(), self.autopilot.parameters
        if parameters.complete:
            rows.append(checks.airmode_check(parameters, self.commander.landed))
        if self.state and self.commanded_at > -math.inf and not self.engaged:
            rows.append(
                checks.ground_check(self.commander.landed, self._asked, self.state.values[2])
            )
        return rows

    def take_control(self) -> Steps[None]:
        if self._handing_back:
            raise Refusal("the vehicle is still being handed back")
        self._given = 0.0 if self.commander.landed else GRAVITY
        self.offboard.open()
        try:
            yield from wait(self.clock, _LEAD_IN)
            if self.commander.in_failsafe:
                raise Refusal(self.commander.status)
            if not self.commander.in_offboard:
                yield from self.commander.set_mode(FlightMode.OFFBOARD)
        except (Refusal, GeneratorExit):
            self.release()
            raise
        self._was_armed = self.autopilot.armed

    def requests(self) -> dict[str, Callable[[], Steps[str]]]:
        return {"arm": self._arm, "takeoff": self._take_off, "land": self._land}

    def details(self) -> dict[str, Any]:
        return super().details() | {
            "autopilot_mode": self.commander.status,
            "landed": self.commander.landed,
            "hover_thrust": self.scale.hover if self.scale else math.nan,
            "estimator_resets": self.estimate.resets,
        }

    def is_settled(self) -> bool:
        flies = not self.commander.landed or self.autopilot.mode == FlightMode.TAKEOFF
        needed = self._handing_back or (self._ending and self._is_fed_and_armed() and flies)
        return not (needed and self.offboard.link_works)

    def _arm(self) -> Steps[str]:
        if not self.engaged:
            raise Refusal("engage first, so that it arms at zero thrust; or ask for takeoff")
        yield from self.commander.arm()
        return "armed"

    def _take_off(self) -> Steps[str]:
        if self.engaged:
            raise Refusal("it is engaged: arm, and send a goal above it")
        require(self._autopilot_checks())
        return (yield from self._manoeuvres.take_off(self.settings.max_takeoff))

    def _land(self) -> Steps[str]:
        """Not a generator: it has to end any other request before it is started as one."""
        self._landing = True
        self.stop("landing was asked for")
        self._landing = False
        return self._manoeuvres.land(lambda: self._handing_back is None)

    def _autopilot_checks(self) -> list[Check]:
        autopilot = self.autopilot
        rows = autopilot.checks(self.settings.fault_timeout)
        if not all(row.ok for row in rows):
            return rows
        problem = self._estimator_problem()
        rows += [
            checks.airframe_check(autopilot.latest["HEARTBEAT"].type),
            autopilot.streams.check(optional=("ATTITUDE_TARGET", "SYS_STATUS")),
            Check("estimator", not problem, problem or "has position, velocity and attitude"),
            *checks.failsafe_checks(autopilot.parameters, self.settings.fault_timeout),
            *checks.tuning_checks(autopilot.parameters, self.vehicle.attitude_lag, self.scale),
        ]
        if self.settings.external != "none":
            rows += checks.external_checks(autopilot.parameters)
        return rows

    def _estimator_problem(self) -> str:
        problem = self.estimate.problem
        why = self.why_no_navigation() if problem and self.settings.external != "none" else ""
        return f"{problem}: {why}" if why else problem

    def _is_fed_and_armed(self) -> bool:
        fed = self.settings.external != "none" and not self.why_no_navigation()
        return fed and self.autopilot.armed

    def _stands(self) -> bool:
        rests = self._may_stand() or (self._is_still() and not self.estimate.problem)
        return self.commander.landed or (rests and self._given < GRAVITY / 2)

    def _may_stand(self) -> bool:
        """PX4 reports flight from a little thrust on, and for seconds after a touch-down."""
        return self._is_still() and not self.estimate.is_clear_of_ground

    def _is_still(self) -> bool:
        return norm(self.estimate.motion.velocity) < _STILL

    def _send(self, stamp: float, attitude: Quat, yaw_rate: float, acceleration: float) -> None:
        if self.scale:
            most = min(self.autopilot.parameters.values.get("MPC_THR_MAX", 1.0), 1.0)
            thrust = min(self.scale.normalised(acceleration), most)
            self._given, quaternion = self.scale.acceleration(thrust), (attitude.w, *attitude.v)
            self.offboard.send(quaternion, yaw_rate, thrust)
            if self.offboard.is_followed:
                self._report_applied(stamp, self._given, quaternion, yaw_rate)

    def _report_applied(
        self, stamp: float, acceleration: float, attitude: Sequence[float], yaw_rate: float
    ) -> None:
        thrust = acceleration * self.vehicle.mass
        self.outputs.append(Applied(stamp, (0.0, 0.0, thrust, 0.0, 0.0, 0.0, *attitude, yaw_rate)))

    def _hear_odometry(self, message: Any) -> None:
        resets, stamp = self.estimate.resets, self.autopilot.stamp(message.time_usec / 1e6)
        state = self.estimate.hear(message, self.commander.landed)
        if state and math.isfinite(stamp):
            self.report_state(stamp, state)
        if self.scale is None:
            return
        if state and self.estimate.resets == resets and self._flies_to_target():
            thrust = self.autopilot.latest["ATTITUDE_TARGET"].thrust
            self.scale.learn(message.time_usec / 1e6, self.estimate.motion, thrust)
        else:
            self.scale.restart()

    def _hear_target(self, target: Any) -> None:
        """What PX4's own controllers ask for, dated as if it had come over the link from us."""
        sync = self.autopilot.time_sync  # not `stamp`, which would take an old target for a reboot
        stamp = target.time_boot_ms / 1e3 + sync.offset - sync.round_trip
        if self.scale and self._flies_to_target() and math.isfinite(stamp):
            acceleration = self.scale.acceleration(target.thrust)
            self._report_applied(stamp, acceleration, swap_attitude(target.q), 0.0)

    def _flies_to_target(self) -> bool:
        autopilot = self.autopilot
        free = self.estimate.is_clear_of_ground and not self.commander.landed
        has_target = autopilot.age("ATTITUDE_TARGET") < _TARGET_AGE
        return free and has_target and autopilot.mode != FlightMode.ACRO

    def _guess_scale(self) -> None:
        """Afresh whenever PX4's own idea of its thrust is changed."""
        values = self.autopilot.parameters.values
        source = hover, model = values.get("MPC_THR_HOVER", 0.0), values.get("THR_MDL_FAC", -1.0)
        if source != self._scale_source and 0 < hover < 1 and 0 <= model <= 1:
            self._scale_source, settings = source, self.settings
            curvature = model or settings.thrust_curve
            self.scale = ThrustScale(hover, model, curvature, settings.thrust_memory)


def require_multirotor(vehicle: Vehicle) -> MultirotorVehicle:
    if not isinstance(vehicle, MultirotorVehicle):
        raise InputError(f"vehicle is '{vehicle.name}': PX4's bridge flies multirotors, like x500")
    if not vehicle.takes_attitude:
        raise InputError(
            f"{vehicle.name}: command is 'wrench', and PX4 takes no torque over MAVLink: "
            "set it to 'attitude'"
        )
    return vehicle
