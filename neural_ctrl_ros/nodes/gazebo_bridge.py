"""The `gazebo_bridge` node: the simulator node, with Gazebo's physics in place of ours.

In lock-step it tells a paused Gazebo when to step. In real time Gazebo runs freely, and a thread
follows it. The bridge's time counts Gazebo's steps, so it stands still in a pause and never goes
back.
"""

import threading
import time
from typing import Any

from neural_ctrl_ros.bridges.gazebo.simulator import GazeboSimulator, as_exported
from neural_ctrl_ros.bridges.gazebo.world import outline
from neural_ctrl_ros.nodes.diagnostics import WARN, Health
from neural_ctrl_ros.nodes.runner import run_node
from neural_ctrl_ros.nodes.simulator import COMMAND_TIME_OUT, SimulatorNode
from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.stacks.shipped.gazebo import GazeboBridgeSettings, check_options
from neural_ctrl_ros.stacks.texts import path_from_text

_SILENCE = 1.0  # s without a pose, after which Gazebo is reported as paused


class GazeboBridge(SimulatorNode):
    _settings: GazeboBridgeSettings
    _world: GazeboSimulator

    def __init__(self) -> None:
        self._follower = threading.Thread(target=self._follow, daemon=True)
        self._ending: Exception | None = None
        self._commanded_step = 0
        self._timed_out = False
        super().__init__("gazebo_bridge", GazeboBridgeSettings())

    def finish(self) -> None:
        self._world.close()
        if self._follower.is_alive():
            self._follower.join()
        super().finish()

    def _make_world(self, scenario: Scenario) -> GazeboSimulator:
        settings, vehicle = self._settings, self._vehicle
        check_options(settings, settings.realtime, self.get_parameter("use_sim_time").value)
        self._partition = settings.join
        if settings.join:
            return GazeboSimulator(as_exported(scenario), vehicle, settings.seed, lockstep=False)
        shape = path_from_text(settings.path) if settings.path else scenario.path
        world = GazeboSimulator(scenario, vehicle, settings.seed, not settings.realtime)
        self._partition = world.launch(
            outline(shape, scenario.start, vehicle) if settings.window else None
        )
        self.get_logger().info(f"Gazebo runs with GZ_PARTITION={self._partition}")
        return world

    def _on_patience(self) -> None:
        if self._ending:
            raise self._ending
        self._world.check()
        if not (self._settings.realtime and self._began):
            super()._on_patience()

    def _start(self) -> None:
        if not self._settings.realtime:
            super()._start()
            return
        self._began = time.monotonic()
        if self._settings.join:
            self._world.join(self._settings.join)
        self._follower.start()

    def _on_command(self, message: Any) -> None:
        self._commanded_step = self._world.step
        super()._on_command(message)

    def _follow(self) -> None:
        """The watchdog counts Gazebo's time, so that a pause does not set it off."""
        world = self._world
        try:
            while True:
                silence = (world.step - self._commanded_step) * world.period_ns / 1e9
                self._timed_out = silence > COMMAND_TIME_OUT
                if self._timed_out:
                    world.let_go()
                self._advance()
                self._publish()
        except Exception as error:
            self._ending = error

    def _health(self) -> Health:
        level, message, values = super()._health()
        link = self._world.link
        if link and self._follower.is_alive():
            if time.monotonic() - link.heard_at > _SILENCE:
                level, message = WARN, "waiting for Gazebo, which is paused or not running"
            elif self._timed_out:
                level, message = WARN, "no command: the vehicle is let go"
        ours = {"partition": self._partition, "resets": link.restarts if link else 0}
        return Health(level, message, {**values, **ours})


def main() -> None:
    run_node(GazeboBridge)


if __name__ == "__main__":
    main()
