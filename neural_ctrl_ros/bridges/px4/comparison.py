"""`learned_predictive` through the bridge against PX4's own position controller.

Each flies the same plant along the same path in the same gusts, on motion capture and with the
same attitude gains. PX4 is given position, velocity and acceleration at 125 Hz, without the
link's delay.
"""

import json
import math
from collections.abc import Callable, Iterator

import numpy as np

from neural_ctrl_ros.bridges.frames import swap_world
from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.bridges.px4.flight import Flight, open_flight
from neural_ctrl_ros.bridges.px4.modes import FlightMode
from neural_ctrl_ros.bridges.px4.parameters import Parameters
from neural_ctrl_ros.bridges.px4.plant import STEP
from neural_ctrl_ros.bridges.rehearsal import STAND_IN, RehearsalSettings
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.safety.faults import Mode
from neural_ctrl_ros.signals.metrics import SETTLING_TIME
from neural_ctrl_ros.support.errors import InputError, RunError
from neural_ctrl_ros.trajectories.trajectory import Trajectory
from neural_ctrl_ros.vehicles.motion import ACCELERATION, POSE, VELOCITY, YAW

VEHICLE, SCENARIO = "x500", "quad_wind"
# The best found within PX4's documented ranges, on seed 1 of that scenario.
BETTER_GAINS: Parameters = {
    "MPC_XY_P": 2.0,
    "MPC_XY_VEL_P_ACC": 5.0,
    "MPC_XY_VEL_I_ACC": 10.0,
    "MPC_XY_VEL_D_ACC": 0.1,
    "MPC_Z_P": 1.5,
    "MPC_Z_VEL_P_ACC": 8.0,
    "MPC_Z_VEL_I_ACC": 3.0,
}
_DURATION = 2 * SETTLING_TIME
_PERIOD = 2 * STEP
_PREVIEW = 0.1  # s
_ALL_BUT_YAW_RATE = 2048  # SET_POSITION_TARGET_LOCAL_NED's type mask


def compare(sitl: str, vehicle: str, scenario: str, seed: int) -> Iterator[tuple[str, float]]:
    """Each contender's RMS error against the true position, in metres."""
    if sitl == STAND_IN:
        raise InputError("the stand-in does not have PX4's controller: give the SITL program")
    settings = RehearsalSettings(
        autopilot="px4", vehicle=vehicle, sitl=sitl, scenario=scenario, seed=seed
    )
    for label, gains, preview in (
        ("PX4, default gains", {}, 0.0),
        ("PX4, better gains", BETTER_GAINS, 0.0),
        ("PX4, better gains, acceleration sent early", BETTER_GAINS, _PREVIEW),
    ):
        with open_flight(
            settings.model_copy(update={"changes": json.dumps({"px4": gains})})
        ) as flight:
            yield label, fly_px4(flight, preview)
    with open_flight(settings, learn=True) as flight:
        yield "learned_predictive", fly_ours(flight)


def fly_px4(flight: Flight, preview: float) -> float:
    flight.hover()
    path, station = flight.path(), flight.rehearsal.ground_station
    flight.controller_lives = False
    times = np.arange(0.0, _DURATION, _PERIOD) + _PERIOD / 2
    setpoints = path.at(times)
    setpoints[:, ACCELERATION] = path.at(times + preview)[:, ACCELERATION]

    def lead(step: int) -> None:
        setpoint = setpoints[step].tolist()
        values = [
            x for row in (POSE, VELOCITY, ACCELERATION) for x in swap_world(setpoint[row][:3])
        ]
        heading = math.pi / 2 - setpoint[POSE][YAW]
        station.sender.set_position_target_local_ned_send(
            0, 1, 1, mavlink.MAV_FRAME_LOCAL_NED, _ALL_BUT_YAW_RATE, *values, heading, 0.0
        )
        if step == round(0.1 / _PERIOD):
            station.set_mode(FlightMode.OFFBOARD)

    error = _score(flight, path, lead)
    if not flight.bridge.commander.in_offboard:
        raise RunError(
            f"PX4's controller did not finish the path: {flight.bridge.commander.status}"
        )
    return error


def fly_ours(flight: Flight) -> float:
    flight.hover()
    path = flight.path()
    flight.insist("engage")
    flight.loop.follow(path, flight.rehearsal.time)
    error = _score(flight, path, lambda step: None)
    if not flight.bridge.engaged or flight.loop.mode != Mode.NORMAL:
        raise RunError(
            f"the law did not finish the path: {flight.bridge.fault or flight.loop.cause}"
        )
    return error


def _score(flight: Flight, path: Trajectory, lead: Callable[[int], None]) -> float:
    began, steps = flight.rehearsal.time, round(_DURATION / _PERIOD)
    flight.rehearsal.plant.repeat_gusts()
    flown: Array = np.zeros((steps, 4))
    for step in range(steps):
        lead(step)
        flight.run(_PERIOD - STEP / 2)
        flown[step] = (flight.rehearsal.time - began, *flight.rehearsal.truth[:3])
    scored = flown[flown[:, 0] >= SETTLING_TIME]
    error = path.at(scored[:, 0].copy())[:, POSE, :3] - scored[:, 1:]
    return float(np.sqrt(np.mean(np.sum(error**2, axis=1))))
