"""PX4's attitude setpoints as our attitude and thrust, by the bridge's own scaling."""

import numpy as np

from neural_ctrl_ros.bridges.px4.thrust import ThrustScale
from neural_ctrl_ros.logs.assembly import attitude_commands, attitudes_from_ned, is_on, while_acting
from neural_ctrl_ros.logs.autopilots.flight import NO_COMMANDS, Commands, Flight
from neural_ctrl_ros.signals.alignment import Mask, columns_of
from neural_ctrl_ros.signals.attitudes import angles_of
from neural_ctrl_ros.signals.log import Series
from neural_ctrl_ros.support.errors import InputError

THRUST_CURVE = 0.7  # as px4_bridge assumes while THR_MDL_FAC is 0
_HOVER_RANGE = (0.05, 0.95)
_LEAST_FLIGHT = 3.0  # s from which the thrust in hover is taken


def px4_commands(flight: Flight, names: list[str], conditions: list[Series]) -> Commands:
    """`names` are streams of a quaternion, a thrust from 0 to 1, and a yaw rate."""
    name = flight.choose("commands", *([name] for name in flight.present(*names)))
    if len(setpoints := flight.series(name)) < 2:
        return NO_COMMANDS
    times, thrusts, vehicle = setpoints.times, setpoints.values[:, 4], flight.vehicle
    attitudes = attitudes_from_ned(setpoints.values[:, :4])
    flight.show("thrust asked for", "of full", ["thrust"], columns_of(setpoints, 4, 5))
    if not vehicle:
        tilts = Series(times, np.degrees(angles_of(attitudes)[:, :2]))
        flight.show("tilt asked for", "°", ["roll", "pitch"], tilts)
        flight.sources["commands"] += "; give --vehicle to have them in newtons"
        return NO_COMMANDS
    if not vehicle.takes_attitude:
        raise flight.refusal(
            f"is PX4's, and {vehicle.name} is not commanded by attitude: give a multirotor that is"
        )
    scale = _thrust_scale(flight, setpoints, is_on(conditions, times))
    newtons = vehicle.mass * np.array([scale.acceleration(share) for share in thrusts.tolist()])
    commands = attitude_commands(times, newtons, attitudes, -setpoints.values[:, 5])
    return commands, while_acting(commands, conditions)


def _thrust_scale(flight: Flight, setpoints: Series, flying: Mask) -> ThrustScale:
    """In hover the thrust is the weight, whatever MPC_THR_HOVER says."""
    options, times = flight.options, setpoints.times[flying]
    modelled = float(np.clip(flight.parameters.get("THR_MDL_FAC", 0.0), 0, 1))
    curvature = (modelled or THRUST_CURVE) if options.thrust_curve is None else options.thrust_curve
    if not 0 <= curvature <= 1:
        raise InputError(f"--thrust-curve is {curvature:g}: give a number from 0 to 1")
    if options.hover_thrust is not None:
        hover, source = options.hover_thrust, "--hover-thrust"
    elif len(times) and np.ptp(times) >= _LEAST_FLIGHT:
        hover, source = float(np.median(setpoints.values[flying, 4])), "the median in flight"
    else:
        hover, source = flight.parameters.get("MPC_THR_HOVER", 0.5), "MPC_THR_HOVER, or its default"
    if not _HOVER_RANGE[0] <= hover <= _HOVER_RANGE[1]:
        raise flight.refusal(
            f"the thrust in hover is {hover:g} by {source}: "
            f"give --hover-thrust from {_HOVER_RANGE[0]} to {_HOVER_RANGE[1]}"
        )
    flight.sources["thrust scale"] = (
        f"{hover:.3f} lifts the vehicle file's weight ({source}); thrust curve {curvature:g}"
    )
    return ThrustScale(hover, modelled, curvature, memory=1.0)
