"""The `stonefish` stack: the control stack on Stonefish, in real time, with the path started."""

import re
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import AfterValidator

from neural_ctrl_ros.bridges.stonefish import wrapper
from neural_ctrl_ros.bridges.stonefish.export import underwater
from neural_ctrl_ros.bridges.stonefish.surroundings import check_scenario
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.stacks.node_settings import NodeSettings
from neural_ctrl_ros.stacks.shipped.sim import SimArguments, plan_sim
from neural_ctrl_ros.stacks.stack import Authority, Stack, StackArguments, StackPlan
from neural_ctrl_ros.stacks.texts import under
from neural_ctrl_ros.support.defaults import SEED_RANGE, redeclared
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import Settings, parameter
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

_NAME = r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*"


def _checked(pattern: str) -> AfterValidator:
    def check(name: str) -> str:
        if not re.fullmatch(pattern, name, re.ASCII):
            raise ValueError("should be a ROS name: letters, digits and _, with / between parts")
        return name

    return AfterValidator(check)


Namespace = Annotated[str, _checked(f"/?|{_NAME}")]
TopicName = Annotated[str, _checked(_NAME)]


class _Shared(Settings):
    seed: int = parameter(0, "draws the current, the waves and the noise", "", SEED_RANGE)
    odometry_topic: TopicName = parameter(
        wrapper.ODOMETRY, "Stonefish's odometry; if relative, in the simulator's namespace"
    )
    thrusters_topic: TopicName = parameter(
        wrapper.THRUSTERS, "likewise, its set-points, which must be newtons"
    )
    add_delay: bool = parameter(True, "hold commands back by the vehicle file's delay")


class StonefishBridgeSettings(NodeSettings, _Shared):
    simulator: Namespace = parameter("/stonefish_ros2", "the namespace of Stonefish's node")
    start: Literal["none", "headless", "window"] = parameter(
        "none", "export the vehicle, and run Stonefish on it for as long as this node runs"
    )
    folder: str = parameter("", "where to keep that export; else it is temporary")
    scenario: str = parameter("", "gives the water, the sensor noise and the duration, if named")
    changes: str = parameter("{}", "changes to the scenario, such as '{water.current: 0.1}'")
    wait_for: str = parameter("", "begin only once these are ready: controller, recorder")
    summary_file: str = parameter("", "where to write the drawn current")


class StonefishArguments(_Shared, StackArguments):
    """Names under `scenario.` change the scenario."""

    scenario: str = parameter("rov_helix", "gives the start, path, water and sensor noise")
    window: bool = parameter(False, "show Stonefish's window, which needs OpenGL 4.3")
    join: Namespace = parameter(
        "", "use the simulator that runs in this namespace, such as /stonefish_ros2"
    )
    authority: Authority = redeclared(StackArguments, "authority", "full")
    namespace: str = redeclared(SimArguments, "namespace", "stonefish")
    duration: float = parameter(0.0, "length of the run; 0 is the scenario's", "s", (0, 1e7))


def plan_stonefish(arguments: StonefishArguments, extra: dict[str, Any]) -> StackPlan:
    """The `sim` stack in real time, with the bridge in its simulator's place."""
    vehicle, changes = underwater(load_vehicle(arguments.vehicle)), under("scenario.", dict(extra))
    check_scenario(load_scenario(arguments.scenario, vehicle, changes), arguments.scenario, changes)
    common = arguments.model_dump(include=set(SimArguments.model_fields))
    stack = plan_sim(SimArguments(**common, realtime=True), extra)
    simulator, *others = stack.nodes
    parameters = {
        **{key: value for key, value in simulator.parameters.items() if key != "realtime"},
        **arguments.model_dump(include=set(_Shared.model_fields)),
        **_simulator(arguments),
        "folder": str(stack.out / "stonefish") if stack.out else "",
    }
    bridge = replace(simulator, executable="stonefish_bridge", parameters=parameters)
    resolved = stack.resolved | {
        "stack": "stonefish",
        "arguments": arguments.model_dump(),
        "scenario": {k: v for k, v in stack.resolved["scenario"].items() if k != "plant"},
    }
    return replace(stack, name="stonefish", nodes=[bridge, *others], resolved=resolved)


def _simulator(arguments: StonefishArguments) -> dict[str, str]:
    if arguments.join:
        if arguments.window:
            raise InputError("a simulator that is joined has its window or not: drop window:=true")
        return {"simulator": f"/{arguments.join.lstrip('/')}"}
    if arguments.use_sim_time:
        raise InputError("Stonefish keeps wall time, and has no /clock: drop use_sim_time:=true")
    if (arguments.odometry_topic, arguments.thrusters_topic) != (
        wrapper.ODOMETRY,
        wrapper.THRUSTERS,
    ):
        raise InputError("odometry_topic and thrusters_topic are for your own scenario: add join:=")
    wrapper.find_simulator(arguments.window)
    return {"simulator": "simulator", "start": "window" if arguments.window else "headless"}


STACK = Stack(
    "the control stack on Stonefish, following a scenario's path",
    StonefishArguments,
    plan_stonefish,
    {"stonefish_bridge": StonefishBridgeSettings},
)
