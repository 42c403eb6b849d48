"""One stack on a simulated vehicle, and the rules that hold whatever is done to it."""

from typing import Any

import numpy as np

from neural_ctrl_ros.logs.messages import command_of
from neural_ctrl_ros.nodes.diagnostics import values_of
from neural_ctrl_ros.nodes.driver import PERIOD_NS, ScriptedDriver
from neural_ctrl_ros.nodes.peer import Peer
from neural_ctrl_ros.nodes.wiring import RELIABLE
from neural_ctrl_ros.simulation.simulator import Simulator
from neural_ctrl_ros.stacks.processes import RunningStack
from neural_ctrl_ros.stacks.stack import StackPlan
from neural_ctrl_ros.studies.faults.rules import past_limit
from neural_ctrl_ros.support.errors import RunError
from neural_ctrl_ros.vehicles.multirotor_drive import ATTITUDE
from neural_ctrl_ros.vehicles.vehicle import Vehicle

_ROUNDING = 1e-6
_LUNGE = 2.0  # times governor.speed, on top of the speed that it had


class Trial:
    """A breach of a rule raises `RunError`."""

    def __init__(
        self,
        plan: StackPlan,
        stack: RunningStack,
        vehicle: Vehicle,
        world: Simulator,
        rng: np.random.Generator,
    ) -> None:
        self.plan, self.stack, self.vehicle, self.world, self.rng = plan, stack, vehicle, world, rng
        self.peer = Peer(plan.namespace, self.check_nodes)
        self.driver = ScriptedDriver(self.peer, vehicle.takes_attitude, RELIABLE)
        self.driver.time_ns *= 10  # room to go back
        self.clock = 1.0

    def start(self) -> None:
        self.controller()
        for name in self.stack.processes.keys() - {"controller"}:
            self.peer.status(name)
        self.fly(0.02)
        if "trajectory" in self.stack.processes:
            self.peer.until(lambda: self.peer.events("trajectory"))
        self.fly(1.0)

    def close(self) -> None:
        self.peer.close()

    def choose(self, *options: Any) -> Any:
        return options[self.rng.integers(len(options))]

    def fly(self, seconds: float) -> float:
        """Returns the highest speed."""
        speeds = [self.speed()]
        for _ in range(round(seconds * 1e9 / PERIOD_NS)):
            command = command_of(self.driver.ask(self.world.odometry), self.vehicle.mass)
            self.world.command[:] = command
            self.world.advance()
            speeds.append(self.speed())
        return max(speeds)

    def drift(self, seconds: float) -> None:
        """No command arrives, and the vehicle's own time-out has acted."""
        for _ in range(round(seconds * 1e9 / PERIOD_NS)):
            self.world.let_go()
            self.world.advance()
            self.driver.time_ns += PERIOD_NS

    def speed(self) -> float:
        return float(np.linalg.norm(self.world.truth[7:10]))

    def controller(self) -> dict[str, str]:
        """Its diagnostics, once it has the present clock; empty while it is not active."""
        return values_of(self.driver.set_clock(self.clock))

    def restart(self, name: str) -> None:
        self.stack.processes[name].kill()
        self.stack.processes[name].wait()
        self.stack.start(next(node for node in self.plan.nodes if node.executable == name))

    def check_nodes(self) -> None:
        for name, process in self.stack.processes.items():
            if process.poll() is not None:
                raise RunError(f"{name} ended with status {process.returncode}")

    def check_rejoining(self, after: str) -> None:
        self.check_speed(self.speed(), self.fly(1.5), after)

    def check_speed(self, before: float, most: float, after: str) -> None:
        if most > before + _LUNGE * self.plan.resolved["controller"]["governor.speed"]:
            raise RunError(f"it lunges from {before:.2f} to {most:.2f} m/s after {after}")

    def check_commands(self) -> None:
        commands = np.array([command_of(each, self.vehicle.mass) for each in self.driver.commands])
        if past_limit(commands, self.vehicle).any():
            raise RunError("a command is not finite, or past its limit")

    def is_neutral(self) -> bool:
        """Whether the last command is zero under water, or level in the air."""
        values = np.array(command_of(self.driver.commands[-1], self.vehicle.mass))
        active = values[[ATTITUDE + 1, ATTITUDE + 2, -1]] if self.vehicle.takes_attitude else values
        return bool(np.abs(active).max() < _ROUNDING)
