"""Compiling ahead of time, by briefly doing all that a dive or a flight will do."""

from collections.abc import Callable
from contextlib import closing, suppress

import numpy as np

from neural_ctrl_ros.bridges.ardusub.plant import SubPlant
from neural_ctrl_ros.bridges.gazebo.simulator import GazeboSimulator
from neural_ctrl_ros.bridges.px4.plant import Plant
from neural_ctrl_ros.learning.in_process import attach_learner
from neural_ctrl_ros.logs.inputs.inferred import inferred_script
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.models.forward import nominal_model
from neural_ctrl_ros.simulation.multirotor_scenario import MultirotorScenario
from neural_ctrl_ros.simulation.run import simulate
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.studies.replay.performance import Cast
from neural_ctrl_ros.studies.replay.run import replay_script
from neural_ctrl_ros.studies.speed.cases import calm_hold, stamps
from neural_ctrl_ros.support.errors import InputError, RunError
from neural_ctrl_ros.vehicles.multirotor import MultirotorVehicle
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_TRAINING_TIME = 16.0  # s: three rounds, since a trainer may compile only once it has data
_MOVE = (0.5, 0.5, 0.2, 0.5)


def compile_nodes(vehicle: Vehicle, controller: str) -> None:
    """What the nodes on a vehicle need."""
    _loop(vehicle, controller)
    _learner(vehicle, controller)


def _loop(vehicle: Vehicle, controller: str) -> None:
    ControlLoop(vehicle, controller).close()


def _learner(vehicle: Vehicle, controller: str) -> None:
    """Stepped from Python, so that a vehicle's computer need not compile the rollout."""
    scenario = calm_hold(vehicle, _TRAINING_TIME)
    with closing(ControlLoop(vehicle, controller)) as loop:
        learner = attach_learner(loop)
        world = Simulator(scenario, vehicle, seed=0)
        loop.go_to(np.add(scenario.start, _MOVE))
        for stamp in stamps(world, world.steps):
            loop.step(stamp, world.odometry)
            world.command[:] = loop.command
            learner.add_states(np.array([stamp]), world.odometry[None].copy())
            learner.add_commands(np.array([stamp]), loop.command[None].copy())
            while learner.ready():
                loop.offer(learner.train())


def _simulation(vehicle: Vehicle, controller: str) -> None:
    simulate(calm_hold(vehicle, 1.0), vehicle, controller, imagine=False)


def _rehearsal(vehicle: Vehicle, controller: str) -> None:
    scenario = calm_hold(vehicle, 1.0)
    if isinstance(scenario, MultirotorScenario) and isinstance(vehicle, MultirotorVehicle):
        Plant(scenario, vehicle, seed=0)
    else:
        with suppress(InputError):  # no frame of ArduSub fits it
            SubPlant(vehicle, scenario, seed=0)
    with suppress(InputError, RunError):  # Gazebo is not installed
        GazeboSimulator(scenario, vehicle, seed=0, lockstep=True)


def _replay(vehicle: Vehicle, controller: str) -> None:
    log = simulate(calm_hold(vehicle, 2.0), vehicle, "pid").log
    model = nominal_model(vehicle)
    for closed_loop in (False, True) if model else (False,):
        replay_script(inferred_script(log, vehicle), Cast(controller, model=model), closed_loop)


# Those that a real vehicle needs come first.
PARTS: dict[str, Callable[[Vehicle, str], None]] = {
    "loop": _loop,
    "learner": _learner,
    "simulation": _simulation,
    "rehearsal": _rehearsal,
    "replay": _replay,
}
