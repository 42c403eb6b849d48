"""The parameters of PX4 that make offboard flight unsafe, each with the value to set."""

from neural_ctrl_ros.bridges.check import Check
from neural_ctrl_ros.bridges.mavlink.parameters import Parameters
from neural_ctrl_ros.bridges.px4.thrust import HOVER_RANGE, LEARNING_TIME, ThrustScale

NAMES = (
    "COM_OF_LOSS_T",
    "COM_OBL_RC_ACT",
    "COM_RC_OVERRIDE",
    "COM_RC_IN_MODE",
    "MAV_FWDEXTSP",
    "MPC_THR_HOVER",
    "MPC_THR_MAX",
    "THR_MDL_FAC",
    "MC_ROLL_P",
    "MC_PITCH_P",
    "MC_AIRMODE",
    "EKF2_EV_CTRL",
    "EKF2_HGT_REF",
    "MIS_TAKEOFF_ALT",
    "NAV_DLL_ACT",
)
_MULTIROTORS = (2, 13, 14, 29, 35)  # MAV_TYPE: 4, 6, 8, 12 and 10 rotors
_LAND, _HOLD = 4, 5  # COM_OBL_RC_ACT
_NO_STICKS = 4  # COM_RC_IN_MODE
_VISION = 3  # EKF2_HGT_REF
_LAG_TOLERANCE = 1.4  # ratio, either way
_HOVER_TOLERANCE = 0.05


def airframe_check(kind: int) -> Check:
    ok = kind in _MULTIROTORS
    return Check("airframe", ok, f"MAV_TYPE is {kind}" + ("" if ok else ": not a multirotor"))


def ground_check(landed: bool, idle_thrust: float, height: float) -> Check:
    """The controller's command while it is not engaged shows where it takes the vehicle to be."""
    if landed and idle_thrust > 0:
        fix = f"set its flight.ground to {height:.2f}"
        return Check("ground", False, f"PX4 has landed, but the controller would fly: {fix}")
    if not landed and idle_thrust == 0:
        fix = "climb, or lower its flight.ground"
        return Check(
            "ground", False, f"PX4 is flying, but the controller would give no thrust: {fix}"
        )
    return Check("ground", True, "on the ground" if landed else "in the air")


def airmode_check(parameters: Parameters, landed: bool) -> Check:
    fix = "0, or the rotors may spin up on the ground at zero thrust"
    return parameters.check("MC_AIRMODE", lambda value: value == 0, fix, critical=landed)


def failsafe_checks(parameters: Parameters, timeout: float) -> list[Check]:
    """`timeout` is the bridge's `fault_timeout`."""
    check = parameters.check
    return [
        check(
            "COM_OF_LOSS_T",
            lambda value: 0.199 < value < max(timeout, 0.3) + 1e-3,
            "0.3: PX4 flies the last attitude for that long if the bridge dies",
        ),
        check(
            "COM_OBL_RC_ACT",
            lambda value: value in (_LAND, _HOLD),
            "5 (Hold) or 4 (Land), which need no pilot when offboard is lost",
        ),
        check(
            "COM_RC_OVERRIDE",
            lambda value: value == 3,
            "3, so that moving a stick takes over from offboard, Hold and Land",
        ),
        check(
            "COM_RC_IN_MODE",
            lambda value: value != _NO_STICKS,
            "0 (transmitter) or 1 (joystick), or no pilot can take over with the sticks",
            critical=False,
        ),
        check("MAV_FWDEXTSP", lambda value: value == 1, "1, or PX4 ignores our setpoints"),
    ]


def tuning_checks(parameters: Parameters, lag: float, scale: ThrustScale | None) -> list[Check]:
    """`lag` is the vehicle file's `attitude_lag`."""
    low, high = HOVER_RANGE
    rows = [
        parameters.check(
            "MPC_THR_HOVER", lambda value: low <= value <= high + 1e-6, "the throttle that hovers"
        )
    ]
    if scale and rows[0].ok and scale.flown > LEARNING_TIME:
        rows[0] = parameters.check(
            "MPC_THR_HOVER",
            lambda value: abs(value - scale.hover) < _HOVER_TOLERANCE,
            f"{scale.hover:.2f}, at which it hovers; PX4's own modes start from it",
            critical=False,
        )
    return rows + [
        parameters.check(
            name,
            lambda value: 1 / _LAG_TOLERANCE < value * lag < _LAG_TOLERANCE,
            f"{1 / lag:.1f}, or the vehicle file's attitude_lag to 1 / {name}",
            critical=False,
        )
        for name in ("MC_ROLL_P", "MC_PITCH_P")
    ]


def external_checks(parameters: Parameters) -> list[Check]:
    return [
        parameters.check(
            "EKF2_EV_CTRL",
            lambda value: int(value) & 1 == 1,
            "11 (position, height and heading), or PX4 ignores motion capture",
        ),
        parameters.check(
            "EKF2_HGT_REF",
            lambda value: value == _VISION,
            "3, so that height follows motion capture and not the barometer",
            critical=False,
        ),
    ]
