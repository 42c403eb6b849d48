"""The `imaginary_world` node: learns beside the control loop, in a process of its own."""

import array
import math
import os
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.node import Node
from std_msgs.msg import Float64, MultiArrayDimension, UInt8MultiArray

from neural_ctrl_ros.controllers.interface import Gains
from neural_ctrl_ros.controllers.registry import controller_for
from neural_ctrl_ros.learning.learner import Learner
from neural_ctrl_ros.learning.trainer import make_trainer
from neural_ctrl_ros.logs import topics
from neural_ctrl_ros.logs.events import event_in
from neural_ctrl_ros.logs.messages import command_of, seconds_of, state_of
from neural_ctrl_ros.loop.settings import gains_in, resolve_settings
from neural_ctrl_ros.maths.records import Array
from neural_ctrl_ros.models.file import load_model, save_model
from neural_ctrl_ros.models.forward import ForwardModel
from neural_ctrl_ros.models.update import Update
from neural_ctrl_ros.nodes.diagnostics import ERROR, OK, Diagnostics, Health
from neural_ctrl_ros.nodes.parameters import NODE_OPTIONS, Parameters
from neural_ctrl_ros.nodes.runner import run_node
from neural_ctrl_ros.nodes.wiring import (
    HISTORY,
    LATCHED,
    LEASED,
    SENSOR_BACKLOG,
    Inbox,
    deliver,
    publisher,
    steady_timer,
)
from neural_ctrl_ros.signals.log import Event
from neural_ctrl_ros.stacks.node_settings import ImaginaryWorldSettings
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.processes import release_memory
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

_NICENESS = 10  # the control loop comes first
_BREAKS = ("deactivated", "engaged", "disengaged")


class ImaginaryWorldNode(Node):
    def __init__(self) -> None:
        super().__init__("imaginary_world", **NODE_OPTIONS)
        self._settings = settings = Parameters(self).read(ImaginaryWorldSettings())
        self._vehicle = load_vehicle(settings.vehicle)
        self._file = Path(settings.model_file).expanduser() if settings.model_file else None
        start = self._starting_model()
        self._models = publisher(self, topics.MODEL, LEASED)  # before compiling: a sign of life
        self._horizon = publisher(self, topics.HORIZON, LATCHED) if settings.lockstep else None
        if not settings.lockstep:
            os.nice(_NICENESS)
        self._learner = Learner(self._vehicle, settings.learner, start)
        self._law = ""
        self._trained_for: tuple[str, Gains] | None = None
        self._law_parameters: dict[str, Any] = {}
        self._owes_opening = self._commanded = self._has_applied = False
        self._engaged, self._controller_frame = True, "body"
        self._summary: dict[str, Any] = {"status": "waiting for odometry and commands"}
        self._failure = self._law_failure = ""

        qos = HISTORY if settings.lockstep else SENSOR_BACKLOG
        self._odometry = Inbox(self, topics.ODOM, qos)
        self._commands = Inbox(self, topics.command_topic(self._vehicle.takes_attitude), qos)
        applied = topics.APPLIED_ATTITUDE_THRUST if self._vehicle.takes_attitude else None
        self._applied = Inbox(self, applied or topics.APPLIED_WRENCH, SENSOR_BACKLOG)
        self._events = Inbox(self, topics.CONTROLLER_EVENTS, HISTORY)
        steady_timer(self, 0.04 if settings.lockstep else 0.1, self._on_period)
        Diagnostics(self, self._vehicle.name, self._health)

    def finish(self) -> None:
        deliver(self._models)

    def _starting_model(self) -> ForwardModel | None:
        if self._file and not self._file.parent.is_dir():
            raise InputError(f"model_file is '{self._file}': its folder does not exist")
        if self._file and self._file.exists():
            return load_model(self._file, self._vehicle)
        start = self._settings.start_model
        return load_model(Path(start).expanduser(), self._vehicle) if start else None

    def _on_period(self) -> None:
        learner = self._learner
        for event in filter(None, map(event_in, self._events.messages())):
            self._on_event(event)
        if odometry := self._odometry.messages():
            learner.add_states(_stamps(odometry), np.array([state_of(m) for m in odometry]))
        applied, commanded = self._applied.messages(), self._commands.messages()
        self._has_applied |= bool(applied)
        if commands := applied if self._has_applied else commanded if self._engaged else []:
            values = [command_of(message, self._vehicle.mass) for message in commands]
            learner.add_commands(_stamps(commands), np.array(values))
            self._commanded = True
        if self._owes_opening and math.isfinite(learner.next_due):
            self._announce()
        while learner.ready():
            self._publish(learner.train())
            release_memory()

    def _announce(self) -> None:
        """Hand a new controller what is known. In lock-step, only once all inputs flow."""
        if self._horizon and not self._commanded:
            return
        self._owes_opening, learner = False, self._learner
        if opening := learner.opening():
            self._publish(opening)
        elif self._horizon:
            self._horizon.publish(Float64(data=learner.next_due))

    def _publish(self, update: Update) -> None:
        message = UInt8MultiArray(data=array.array("B", update.to_bytes()))
        law = self._trained_for[0] if self._trained_for else ""
        message.layout.dim = [MultiArrayDimension(label=law, size=len(message.data))]
        self._models.publish(message)
        self._summary = update.summary()
        if self._file and update.promoted and (knowledge := self._learner.knowledge):
            try:
                save_model(self._file, knowledge)
                self._failure = ""
            except InputError as error:
                self._failure = str(error)

    def _on_event(self, event: Event) -> None:
        self._learner.heed(event)
        if event.kind in topics.CONFIGURATIONS:
            self._owes_opening |= event.kind == "reminder" and not self._law
            self._law = event.data.get("source", "")
            self._law_parameters = event.data.get("parameters", {})
            self._engaged = event.data.get("engaged", True)
        elif event.kind == "activated":
            self._owes_opening = True
        elif event.kind == "parameters":
            self._law_parameters |= event.data["changes"]
            self._owes_opening |= bool(event.data["changes"].get("learning"))
        elif event.kind in _BREAKS:
            self._engaged = (
                self._engaged if event.kind == "deactivated" else event.kind == "engaged"
            )
            self._learner.restart(event.time)
        if event.kind in (*topics.CONFIGURATIONS, "parameters") and self._law:
            self._follow_frame(event.time)
            self._follow_law()

    def _follow_frame(self, time: float) -> None:
        """Our own `learner.twist_frame` holds until the controller's is changed."""
        if (frame := self._law_parameters.get("twist_frame", "body")) != self._controller_frame:
            self._controller_frame = frame
            self._learner.read_twist_in(frame, time)

    def _follow_law(self) -> None:
        """Train for whichever law the controller runs, with its present gains."""
        try:
            controller = controller_for(self._law, self._vehicle)
            settings = resolve_settings(self._vehicle, controller, "", self._law_parameters)
            wanted = (controller.name, gains_in(settings, controller))
            if wanted != self._trained_for:
                self._learner.trainer = make_trainer(controller, wanted[1], self._vehicle)
            self._trained_for, self._law_failure = wanted, ""
        except InputError as error:  # raised here, it would end the stack while it drives
            self._learner.trainer = self._trained_for = None
            self._law_failure = f"only the forward model is learned: {error}"
            self.get_logger().error(self._law_failure)

    def _health(self) -> Health:
        values = {k: v for k, v in self._summary.items() if v is not None and k != "status"}
        values["findings"] = "; ".join(values.get("findings", ()))
        failure = self._failure or self._law_failure
        return Health(ERROR if failure else OK, failure or self._summary["status"], values)


def _stamps(messages: list[Any]) -> Array:
    return np.array([seconds_of(message.header.stamp) for message in messages])


def main() -> None:
    run_node(ImaginaryWorldNode)


if __name__ == "__main__":
    main()
