"""A pilot's dive with a simulated BlueROV2, for trying the tutorial without water.

python examples/joystick_dive.py dive.csv
"""

import sys
from pathlib import Path

import numpy as np

from neural_ctrl_ros.logs.csv_writer import write_csv
from neural_ctrl_ros.signals.log import Log, Series, no_samples
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

SCENARIO, SEED = "rov_figure_eight", 1000  # they draw the vehicle and the water
STICKS = np.array([18.0, 22.0, 22.0, 0.0, 0.0, 1.5])  # the wrench at full stick, N and N m


def joystick_dive(world, vehicle):
    """Each stick is pushed one way or the other, for about a second at a time."""
    rng, sticks = np.random.default_rng(0), np.zeros(6)
    times, states, commands = [], [], []
    while world.step <= world.steps:
        moved = rng.random(6) < 1 / 50
        sticks[moved] = rng.uniform(-1, 1, 6)[moved]
        world.command[:6] += 0.3 * (STICKS * sticks - world.command[:6])
        times.append(world.step * world.period_ns / 1e9)
        states.append(world.odometry.copy())
        commands.append(world.command.copy())
        world.advance()
    odometry, sent = (Series(np.array(times), np.array(rows)) for rows in (states, commands))
    return Log(vehicle, "", odometry, sent, no_samples(4))


if __name__ == "__main__":
    rov = load_vehicle("bluerov2")
    log = joystick_dive(Simulator(load_scenario(SCENARIO, rov), rov, SEED), rov)
    write_csv(log, Path(sys.argv[1]), log.odometry.times)
