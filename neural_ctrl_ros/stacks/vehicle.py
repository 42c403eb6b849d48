"""What the stacks for real vehicles share: a bridge, caution, a recording, and the rehearsal."""

import json
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from neural_ctrl_ros.bridges.port import free_port, parse_address
from neural_ctrl_ros.bridges.rehearsal import (
    STAND_IN,
    AutopilotName,
    RehearsalSettings,
    sitl_program,
)
from neural_ctrl_ros.bridges.settings import BridgeSettings
from neural_ctrl_ros.simulation.catalogue import load_scenario
from neural_ctrl_ros.stacks.common import plan_around_controller
from neural_ctrl_ros.stacks.stack import NodePlan, StackArguments, StackPlan
from neural_ctrl_ros.stacks.texts import under
from neural_ctrl_ros.support.defaults import SEED_RANGE
from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.settings import changed, flatten, parameter
from neural_ctrl_ros.vehicles.catalogue import load_vehicle

_BRIDGE_MARGIN = 1.0  # m beyond the controller's fence, in which it can stop


class VehicleArguments(StackArguments):
    """Names under `bridge.` are the bridge's parameters; under `scenario.`, the rehearsal's."""

    connection: str = parameter("", "the link to the vehicle; empty is the bridge's default")
    reach: float = parameter(
        5.0, "the fence: this far along x and y from where it is engaged", "m", (0.1, 1e7)
    )
    reach_vertical: float = parameter(3.5, "likewise, up and down", "m", (0.1, 1e7))
    out: str = parameter("", "a new folder for the bag and the report; empty makes one in runs/")
    sitl: str = parameter("", "rehearse on our simulator: the SITL program's path, or 'stand-in'")
    scenario: str = parameter("", "the rehearsal's plant, surroundings and path")
    seed: int = parameter(0, "draws the rehearsal's plant and noise", "", SEED_RANGE)
    scripted: bool = parameter(True, "a rehearsal engages, flies the path and ends by itself")


def plan_vehicle(
    name: AutopilotName,
    arguments: VehicleArguments,
    extra: dict[str, Any],
    bridge: BridgeSettings,
    scenario: str,
    rehearsed: dict[str, Any] = {},
) -> StackPlan:
    """`bridge` holds the defaults, and `rehearsed` what differs from them in a rehearsal."""
    extra = dict(extra)
    given, changes = under("bridge.", extra), under("scenario.", extra)
    if extra.setdefault("require_engage", True) is not True:
        raise InputError(f"{name}: require_engage cannot be turned off on a vehicle")
    if "vehicle" in given:
        raise InputError(f"{name}: bridge and controller share one vehicle: give vehicle:=")
    out = arguments.out or f"runs/{name}-{datetime.now():%Y%m%d-%H%M%S}"
    own = {
        "vehicle": arguments.vehicle,
        "connection": arguments.connection or bridge.connection,
        "reach": arguments.reach + _BRIDGE_MARGIN,
        "reach_vertical": arguments.reach_vertical + _BRIDGE_MARGIN,
    }
    extra |= {"reach": arguments.reach, "reach_vertical": arguments.reach_vertical}
    arguments = arguments.model_copy(update={"out": out})
    nodes, parameters = [], {"controller": {"duration": arguments.duration}}
    if arguments.sitl:
        if arguments.connection or "connection" in given:
            raise InputError("a rehearsal engages by itself, so it takes no connection:=")
        rehearsal, path = _rehearsal(name, arguments, arguments.scenario or scenario, changes)
        own |= rehearsed | {"connection": f"udpin:127.0.0.1:{rehearsal.port}"}
        update = {"namespace": arguments.namespace or "rehearsal", "path": arguments.path or path}
        arguments = arguments.model_copy(update=update)
        nodes.append(NodePlan("rehearsal", flatten(rehearsal), essential=True))
    elif changes or arguments.scenario:
        raise InputError("a scenario is for a rehearsal: add sitl:=stand-in")
    bridge = changed(bridge, own | given, "bridge")
    parse_address(bridge.connection)
    stack = plan_around_controller(name, arguments, extra, parameters)
    on_clock = flatten(bridge) | {"use_sim_time": arguments.use_sim_time}
    return replace(
        stack,
        nodes=[NodePlan(f"{name}_bridge", on_clock, essential=True), *nodes, *stack.nodes],
        resolved=stack.resolved | {"bridge": flatten(bridge)},
    )


def _rehearsal(
    name: AutopilotName, arguments: VehicleArguments, scenario: str, changes: dict[str, Any]
) -> tuple[RehearsalSettings, str]:
    """With the scenario's path."""
    if arguments.use_sim_time:
        raise InputError("a rehearsal runs in real time: leave out use_sim_time")
    sitl = STAND_IN if arguments.sitl == STAND_IN else sitl_program(Path(arguments.sitl))
    path = load_scenario(scenario, load_vehicle(arguments.vehicle), changes).path
    settings = RehearsalSettings(
        autopilot=name,
        vehicle=arguments.vehicle,
        sitl=sitl,
        port=free_port(),
        scenario=scenario,
        changes=json.dumps(changes),
        seed=arguments.seed,
        scripted=arguments.scripted,
    )
    return settings, path.model_dump_json()
