"""The `simulator` node: one seed of a scenario, in lock-step or in real time."""

import json
import time
from pathlib import Path
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.node import Node

from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.messages import command_of
from neural_ctrl_ros.nodes.clock import ClockOutput
from neural_ctrl_ros.nodes.conversions import set_state, time_message
from neural_ctrl_ros.nodes.diagnostics import OK, Diagnostics, Health
from neural_ctrl_ros.nodes.parameters import NODE_OPTIONS, Parameters
from neural_ctrl_ros.nodes.rally import subscribe_to_rally
from neural_ctrl_ros.nodes.runner import Finished, run_node
from neural_ctrl_ros.nodes.simulator_peers import Peers
from neural_ctrl_ros.nodes.wiring import (
    HISTORY,
    RELIABLE,
    SENSOR,
    deliver,
    publisher,
    steady_timer,
    subscribe,
)
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.simulation.scenario import Scenario
from neural_ctrl_ros.simulation.simulator import DivergenceError, Simulator
from neural_ctrl_ros.stacks.node_settings import SimulatorSettings
from neural_ctrl_ros.stacks.texts import mapping_from_text
from neural_ctrl_ros.support.errors import RunError
from neural_ctrl_ros.support.files import write_atomically
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

COMMAND_TIME_OUT = 0.6  # s, in real time: longer than the slowest odometry's period
_REPEAT_AFTER = 2.0  # s without an answer, in lock-step
_CLOCK_PERIOD = 0.1  # s of wall time between /clock messages, in lock-step


class SimulatorNode(Node):
    def __init__(self, name: str = "simulator", defaults: SimulatorSettings | None = None) -> None:
        super().__init__(name, **NODE_OPTIONS)
        self._settings = settings = Parameters(self).read(defaults or SimulatorSettings())
        self._vehicle = load_vehicle(settings.vehicle)
        changes = mapping_from_text(settings.changes, "changes")
        scenario = load_scenario(settings.scenario, self._vehicle, changes)
        self._world = self._make_world(scenario)
        self._on_simulated_time = self.get_parameter("use_sim_time").value
        self._epoch_ns = 0  # the stamp of step 0
        self._began = self._sent_at = self._clock_sent_at = self._commanded_at = 0.0
        self._stamp: Any = None
        self._answered = False
        self._message = Odometry(child_frame_id="base_link")
        self._message.header.frame_id = "odom"

        qos = RELIABLE if settings.realtime else HISTORY
        self._odometry = publisher(self, topics.ODOM, qos)
        self._truth = publisher(self, topics.GROUND_TRUTH, qos)
        self._tick = publisher(self, topics.TICK, RELIABLE)
        self._clock_output = self._on_simulated_time and ClockOutput(self)
        commands = topics.command_topic(self._vehicle.takes_attitude)
        if settings.realtime:
            subscribe(self, commands, self._on_command, SENSOR)
        else:
            subscribe_to_rally(self, commands, self._on_command)
        self._peers = Peers(self, settings.wait_for, not settings.realtime, self._proceed)
        self._timer = steady_timer(self, 0.1, self._on_patience)
        Diagnostics(self, self._vehicle.name, self._health)

    def finish(self) -> None:
        deliver(self._odometry, self._truth)
        if self._settings.summary_file and self._began:
            summary = {"wall_s": self._sent_at - self._began, "plant": self._world.facts}
            file = Path(self._settings.summary_file)
            try:
                write_atomically(file, json.dumps(summary, indent=1).encode())
            except OSError as error:
                raise RunError(f"{file}: cannot be written: {error.strerror}") from None

    def _make_world(self, scenario: Scenario) -> Simulator:
        return Simulator(scenario, self._vehicle, self._settings.seed)

    def _on_patience(self) -> None:
        if self._stamp is None:
            if self._peers.are_ready():
                self._start()
        elif self._answered:
            self._proceed()
        elif time.monotonic() - self._sent_at > _REPEAT_AFTER:
            self._ask()  # the controller was not listening yet, or is inactive

    def _start(self) -> None:
        world, self._began = self._world, time.monotonic()
        if self._settings.realtime:
            if not self._on_simulated_time:
                self._epoch_ns = time.time_ns() - world.period_ns - round(world.sensing_delay * 1e9)
            self.destroy_timer(self._timer)
            self._timer = steady_timer(self, world.period_ns / 1e9, self._on_period)
        self._publish()

    def _on_command(self, message: Any) -> None:
        realtime = self._settings.realtime
        if realtime or (message.header.stamp == self._stamp and not self._answered):
            command = command_of(message, self._vehicle.mass)
            if all(abs(value) < 1e9 for value in command):
                self._world.command[:] = command
                self._commanded_at = time.monotonic()
            else:
                self._world.let_go()
            self._answered = not realtime
            self._proceed()

    def _proceed(self) -> None:
        world, period = self._world, self._world.period_ns / 1e9
        if self._answered and self._peers.allow((world.step + 1) * period, period):
            if world.step == 1:
                self._began = time.monotonic()
            self._advance()
            self._publish()

    def _on_period(self) -> None:
        """A late timer is made up for, so that the stamps keep pace with the clock."""
        world, now = self._world, time.monotonic()
        if now - self._commanded_at > COMMAND_TIME_OUT:
            world.let_go()
        due = 1 + round((now - self._began) * 1e9 / world.period_ns)
        while world.step < due:
            self._advance()
            self._publish()

    def _advance(self) -> None:
        world = self._world
        if world.step >= world.steps:
            self._peers.say_goodbye()
            raise Finished
        world.advance()
        if world.has_diverged:
            raise DivergenceError(world.step * world.period_ns / 1e9, world.facts)

    def _publish(self) -> None:
        world = self._world
        stamp_ns = self._epoch_ns + world.step * world.period_ns
        self._message.header.stamp = self._stamp = time_message(stamp_ns)
        self._answered = False
        if self._clock_output and (
            self._settings.realtime or time.monotonic() - self._clock_sent_at > _CLOCK_PERIOD
        ):
            self._clock_sent_at = time.monotonic()
            now = time_message(stamp_ns + round(world.sensing_delay * 1e9))
            self._clock_output.publish(now)
        self._ask()
        set_state(self._message, world.truth.tolist())
        self._truth.publish(self._message)

    def _ask(self) -> None:
        self._sent_at = time.monotonic()
        if self._world.measured:
            set_state(self._message, self._world.odometry.tolist())
            self._odometry.publish(self._message)
        elif not self._settings.realtime:
            self._tick.publish(self._stamp)

    def _health(self) -> Health:
        world = self._world
        values = {
            "time_s": world.step * world.period_ns / 1e9,
            "duration_s": world.steps * world.period_ns / 1e9,
        }
        silent = not self._settings.realtime and not self._answered
        waiting = (
            "controller" if silent and self._began and world.step == 1 else self._peers.missing
        )
        return Health(OK, f"waiting for the {waiting}" if waiting else "running", values)


def main() -> None:
    run_node(SimulatorNode)


if __name__ == "__main__":
    main()
