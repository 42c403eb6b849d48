"""Our default law through the bridge against ArduSub's GUIDED: one plant, path and estimator."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager

import numpy as np

from neural_ctrl_ros.bridges.ardusub.bridge import ArduSubBridge
from neural_ctrl_ros.bridges.ardusub.rehearsal import SubRehearsal
from neural_ctrl_ros.bridges.ardusub.settings import ArduSubSettings
from neural_ctrl_ros.bridges.closed_loop import ClosedLoop
from neural_ctrl_ros.bridges.frames import swap_world
from neural_ctrl_ros.bridges.mavlink.link import mavlink
from neural_ctrl_ros.bridges.port import free_port
from neural_ctrl_ros.bridges.rehearsal import RehearsalSettings
from neural_ctrl_ros.controllers.registry import DEFAULT_CONTROLLER
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.rotations import wrap
from neural_ctrl_ros.signals.metrics import SETTLING_TIME
from neural_ctrl_ros.support.errors import RunError
from neural_ctrl_ros.trajectories.paths import plan
from neural_ctrl_ros.trajectories.trajectory import Trajectory
from neural_ctrl_ros.vehicles.motion import POSE, VELOCITY, YAW

VEHICLE, SCENARIO = "bluerov2", "rov_helix"
GUIDED = 4
_POSITION_VELOCITY_YAW = 2496  # with an acceleration, 4.5 drops the whole target
_PERIOD = 0.05  # s between targets, and between samples of the error
GUIDED_GAINS = {
    "default gains": {},
    "gains of ArduPilot's sub.parm": {
        "PSC_POSXY_P": 2.5,
        "PSC_VELXY_P": 5,
        "PSC_VELXY_I": 0.5,
        "PSC_VELXY_D": 0.8,
        "PSC_POSZ_P": 3,
        "PSC_VELZ_P": 8,
        "PSC_JERK_Z": 8,
        "PSC_ACCZ_P": 2,
        "PSC_ACCZ_I": 4,
        "PSC_ACCZ_FF": 0.75,
    },
}


def compare(sitl: str, vehicle: str, scenario: str, seed: int) -> Iterator[tuple[str, float]]:
    """Each contender, with its RMS position error."""
    settings = RehearsalSettings(sitl=sitl, vehicle=vehicle, scenario=scenario, seed=seed)
    for label, gains in GUIDED_GAINS.items():
        yield f"GUIDED, {label}", guided_error(settings, gains)
    with _dived(settings, {}, learn=True) as (rehearsal, closed):
        if not (job := closed.finish(closed.bridge.engage(True))).ok:
            raise RunError(f"the bridge does not engage: {job.message}")
        closed.run(3.0)
        path = _path(rehearsal, closed)
        closed.loop.follow(path)
        error = _error(rehearsal, closed, path, lambda _: None)
        if not closed.bridge.engaged:
            raise RunError(f"the bridge disengaged: {closed.bridge.fault}")
    yield DEFAULT_CONTROLLER, error


def guided_error(settings: RehearsalSettings, gains: Mapping[str, float]) -> float:
    with _dived(settings, gains, learn=False) as (rehearsal, closed):
        pilot, latest = rehearsal.pilot, rehearsal.pilot.latest
        pilot.command(mavlink.MAV_CMD_DO_SET_MODE, 1, GUIDED)
        closed.run(3.0)
        if latest["HEARTBEAT"].custom_mode != GUIDED:
            raise RunError("ArduSub refuses GUIDED")
        assert isinstance(closed.bridge, ArduSubBridge) and closed.bridge.state
        below = (
            closed.bridge.autopilot.latest["LOCAL_POSITION_NED"].z + closed.bridge.state.values[2]
        )

        def send(setpoint: Array) -> None:
            north, east, down = swap_world(setpoint[POSE, :3])
            pilot.sender.set_position_target_local_ned_send(
                *(0, 1, 1, mavlink.MAV_FRAME_LOCAL_NED, _POSITION_VELOCITY_YAW),
                *(north, east, down + below, *swap_world(setpoint[VELOCITY, :3]), 0, 0, 0),
                *(wrap(math.pi / 2 - setpoint[POSE, YAW]), 0),
            )

        return _error(rehearsal, closed, _path(rehearsal, closed), send)


@contextmanager
def _dived(
    settings: RehearsalSettings, gains: Mapping[str, float], learn: bool
) -> Iterator[tuple[SubRehearsal, ClosedLoop]]:
    loop, port = ControlLoop(settings.vehicle), free_port()
    link = ArduSubSettings(connection=f"udpin:127.0.0.1:{port}", reach=1e3, reach_vertical=1e3)
    with closing(SubRehearsal(settings.model_copy(update={"port": port}), gains)) as rehearsal:
        bridge = ArduSubBridge(loop.vehicle, link, lambda: rehearsal.time)
        closed = ClosedLoop(rehearsal, bridge, loop, learn)
        try:
            closed.run(3.0)
            rehearsal.pilot.sender.set_gps_global_origin_send(1, 338100000, -1183900000, 0)
            if not closed.run(200.0, lambda: rehearsal.pilot.done):
                raise RunError(f"ArduSub does not dive: {closed.notices[-1:]}")
            closed.run(1.5)
            yield rehearsal, closed
        finally:
            bridge.close()
            loop.close()


def _path(rehearsal: SubRehearsal, closed: ClosedLoop) -> Trajectory:
    loop = closed.loop
    return plan(rehearsal.scenario.path, loop.pose.copy(), loop.vehicle.limits, loop.settings.fence)


def _error(
    rehearsal: SubRehearsal, closed: ClosedLoop, path: Trajectory, send: Callable[[Array], None]
) -> float:
    """Of the true position, less the mean offset of the estimator's frame."""
    start, errors, offsets = closed.loop.time, [], []
    while (elapsed := rehearsal.time - start) < rehearsal.scenario.duration:
        setpoint = path.at(np.array([elapsed]))[0]
        send(setpoint)
        if elapsed > SETTLING_TIME and (state := closed.bridge.state):
            errors.append(rehearsal.truth[:3] - setpoint[POSE, :3])
            offsets.append(rehearsal.truth[:3] - state.values[:3])
        closed.run(_PERIOD - 1e-6)
    distances = np.linalg.norm(np.array(errors) - np.mean(offsets, axis=0), axis=1)
    return float(np.sqrt(np.mean(distances**2)))
