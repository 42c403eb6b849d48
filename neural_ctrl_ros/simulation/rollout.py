"""The one rollout: the control step and the simulator, compiled together."""

from typing import NamedTuple

from neural_ctrl_ros.loop.parts import Loop
from neural_ctrl_ros.loop.step import COMMANDED, NOTED, tick
from neural_ctrl_ros.maths.kernels import component
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.maths.vectors import copy
from neural_ctrl_ros.simulation.simulator import World
from neural_ctrl_ros.vehicles.drive import COMMAND_SIZE
from neural_ctrl_ros.vehicles.motion import STATE_SIZE

# The first column of each signal in a row of the trace.
TIME, MEASURED, STEPPED, TRUTH = range(4)
ODOMETRY = TRUTH + STATE_SIZE
COMMAND = ODOMETRY + STATE_SIZE
SHADOW = COMMAND + COMMAND_SIZE
TARGET = SHADOW + COMMAND_SIZE
WIDTH = TARGET + 4


@component
class Rollout(NamedTuple):
    world: World
    loop: Loop
    trace: Array  # row k - 1 holds step k

    def run_to(self, last_step: int) -> int:
        """Run until that step is done, or the loop has something to tell. Returns the next step."""
        world, loop = self.world.memory, self.loop.memory
        while world.step <= last_step:
            time, row = self.world.stamp(), self.trace[world.step - 1]
            copy(loop.odometry, world.odometry)
            result = tick(self.loop, time, world.measured, 0.0)
            copy(world.command, loop.command.values)
            row[TIME], row[MEASURED], row[STEPPED] = time, world.measured, result & COMMANDED
            copy(row[TRUTH:ODOMETRY], world.truth)
            copy(row[ODOMETRY:COMMAND], world.odometry)
            copy(row[COMMAND:SHADOW], world.command)
            copy(row[SHADOW:TARGET], loop.shadow.values)
            copy(row[TARGET:WIDTH], loop.target)
            self.world.elapse()
            if result & NOTED:
                break
        return world.step
