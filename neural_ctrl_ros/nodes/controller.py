"""The `controller` lifecycle node. Configuring compiles the loop; activating starts it afresh."""

from contextlib import suppress
from typing import Any

from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from std_srvs.srv import Trigger

from neural_ctrl_ros.controllers.registry import controller_for
from neural_ctrl_ros.loop.control_loop import ControlLoop
from neural_ctrl_ros.loop.settings import LoopSettings, change_settings, resolve_settings
from neural_ctrl_ros.nodes.controller_memory import CrashMemory, Standing
from neural_ctrl_ros.nodes.controller_outputs import Outputs
from neural_ctrl_ros.nodes.controller_session import Session
from neural_ctrl_ros.nodes.diagnostics import ERROR, OK, Diagnostics, Health
from neural_ctrl_ros.nodes.parameters import NODE_OPTIONS, Parameters
from neural_ctrl_ros.nodes.runner import Finished, is_crashing, run_node
from neural_ctrl_ros.nodes.wiring import steady_timer
from neural_ctrl_ros.safety.authority import Authority
from neural_ctrl_ros.safety.faults import Mode
from neural_ctrl_ros.stacks.node_settings import ControllerNodeSettings
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import changed, flatten
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

_WHILE_INACTIVE = ("controller", "gains", "require_engage", "goal_keeps_height")


class ControllerNode(LifecycleNode):
    def __init__(self) -> None:
        super().__init__("controller", **NODE_OPTIONS)
        self._refuse_impossible_transitions()
        self._ros_parameters = Parameters(self, self._on_change)
        self._memory = CrashMemory(self, Standing(self._ros_parameters.given, False))
        self._own, self._changes = _split(self._memory.standing.parameters)
        self._settings = _own_settings(self._own)
        self._vehicle = load_vehicle(self._settings.vehicle)
        if self._memory.standing != (self._ros_parameters.given, False):
            self._recover()
        self._loop_settings = self._resolve(self._settings, self._changes)
        self._ros_parameters.declare(self._settings, _WHILE_INACTIVE)
        self._ros_parameters.declare(self._loop_settings)

        self._loop: ControlLoop | None = None
        self._session: Session | None = None
        self._failure = ""
        self._outputs = Outputs(self, self._vehicle, self._settings.lockstep)
        self._diagnostics = Diagnostics(self, self._vehicle.name, self._health)
        self.create_service(Trigger, "~/clear", self._on_clear)
        if self._settings.autostart:
            self._build()  # outside the transition, which would swallow the reason for a failure
            self.trigger_configure()
            if not self._memory.standing.halted:
                self.trigger_activate()
        if self._settings.duration:
            steady_timer(self, self._settings.duration, _end)

    def on_configure(self, state: Any) -> Any:
        try:
            self._build()
        except InputError as error:
            self._failure = str(error)
            self.get_logger().error(self._failure)
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: Any) -> Any:
        result = self.on_configure(state)  # in case the law was changed since
        if self._loop is not None:
            self._session = Session(
                self, self._settings, self._loop, self._outputs, self._on_events
            )
            self._note()
        return result

    def on_deactivate(self, state: Any) -> Any:
        if self._session is not None:
            session, self._session = self._session, None
            self._note()
            session.close()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: Any) -> Any:
        self.on_deactivate(state)
        if self._loop is not None:
            self._loop.close()
        self._loop = None
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_cleanup

    def finish(self) -> None:
        self._memory.close(is_crashing())
        self.on_cleanup(None)
        self._outputs.deliver()

    def _recover(self) -> None:
        """After a crash, take no more authority than the command and its files give."""
        parameters, halted = self._memory.standing
        levels = (
            self._resolve(_own_settings(own), changes).authority
            for own, changes in map(_split, (self._ros_parameters.given, parameters))
        )
        authority = min(levels, key=lambda level: Authority[level.upper()])
        self.get_logger().warning(
            f"restarted after a crash: {'inactive, ' if halted else ''}with the authority "
            f"'{authority}' and the parameters that it had, from {self._memory.path}"
        )
        self._changes["authority"] = authority

    def _on_events(self) -> None:
        if self._session is not None:
            self._note()

    def _note(self) -> None:
        """A restart must not undo what the operator or the supervisor has taken away."""
        mode = self._loop.memory.supervisor.mode if self._loop else Mode.NORMAL
        demoted = {} if mode == Mode.NORMAL else {"authority": "shadow"}
        halted = self._settings.autostart and (self._session is None or bool(mode == Mode.STOP))
        self._memory.note(Standing(self._own | self._changes | demoted, halted))

    def _refuse_impossible_transitions(self) -> None:
        """Asked for one by its id, as lifecycle managers do, rclpy raises and ends the process."""
        service = self._service_change_state
        change_state = service.callback

        def try_to_change(request: Any, response: Any) -> Any:
            with suppress(RuntimeError):
                change_state(request, response)
            return response

        service.callback = try_to_change

    def _build(self) -> None:
        if self._loop is None:
            settings = self._settings
            self._loop = ControlLoop(
                self._vehicle, settings.controller, self._changes, settings.gains
            )
            self._failure = ""
            self._loop.record_configuration()
            self._outputs.events(self._loop)

    def _resolve(self, settings: ControllerNodeSettings, changes: dict[str, Any]) -> LoopSettings:
        controller = controller_for(settings.controller, self._vehicle)
        return resolve_settings(self._vehicle, controller, settings.gains, changes)

    def _on_change(self, changes: dict[str, Any]) -> None:
        own, rest = _split(changes)
        if own:
            self._change_own(own, rest)
            return
        self._loop_settings = change_settings(self._loop_settings, self._vehicle, rest)
        if self._loop is not None:
            self._loop.set_parameters(rest)
            self._outputs.events(self._loop)
        self._changes |= rest
        self._note()

    def _change_own(self, own: dict[str, Any], rest: dict[str, Any]) -> None:
        if self._session is not None:
            raise InputError(f"'{next(iter(own))}' cannot change while active: deactivate first")
        if rest:
            raise InputError(f"set '{next(iter(own))}' by itself, and then the other parameters")
        settings = changed(self._settings, own, "controller parameters")
        kept = self._changes
        if (settings.controller, settings.gains) != (
            self._settings.controller,
            self._settings.gains,
        ):
            kept = {k: v for k, v in kept.items() if k.split(".")[0] in LoopSettings.model_fields}
        loop_settings = self._resolve(settings, kept)
        self.on_cleanup(None)
        self._ros_parameters.undeclare(flatten(self._loop_settings))
        self._ros_parameters.declare(loop_settings)
        self._settings, self._changes, self._loop_settings = settings, kept, loop_settings
        self._own |= own
        self._note()

    def _on_clear(self, request: Any, response: Any) -> Any:
        response.success = self._session is not None
        response.message = "the controller is not active"
        if self._session is not None and self._loop is not None:
            cause = self._loop.clear()
            response.message = f"cleared: {cause}" if cause else "nothing was latched"
            self._session.publish_events()
        return response

    def _health(self) -> Health:
        if self._session is not None:
            return self._session.health()
        return Health(ERROR if self._failure else OK, self._failure or "not active", {})


def _end() -> None:
    raise Finished


def _own_settings(values: dict[str, Any]) -> ControllerNodeSettings:
    return changed(ControllerNodeSettings(), values, "controller parameters")


def _split(values: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The node's own parameters, and the loop's."""
    own = {k: v for k, v in values.items() if k in ControllerNodeSettings.model_fields}
    return own, {k: v for k, v in values.items() if k not in own}


def main() -> None:
    run_node(ControllerNode)


if __name__ == "__main__":
    main()
