"""The `qball` stack: the control stack on a Quanser QBall 2, with motion capture."""

from typing import Any

from neural_ctrl_ros.bridges.qball.rehearsal import refuse_firmware
from neural_ctrl_ros.bridges.qball.settings import QballSettings, quadrotor
from neural_ctrl_ros.stacks.stack import Stack, StackPlan
from neural_ctrl_ros.stacks.vehicle import VehicleArguments, plan_vehicle
from neural_ctrl_ros.support.defaults import redeclared
from neural_ctrl_ros.support.settings import parameter
from neural_ctrl_ros.vehicles.catalogue import load_vehicle


class QballArguments(VehicleArguments):
    """Names under `bridge.` are the bridge's parameters; under `scenario.`, the rehearsal's."""

    vehicle: str = redeclared(VehicleArguments, "vehicle", "qball2")
    reach: float = redeclared(VehicleArguments, "reach", 1.5)
    reach_vertical: float = redeclared(VehicleArguments, "reach_vertical", 1.0)
    sitl: str = parameter("", "'stand-in' rehearses on our simulator")


def plan_qball(arguments: QballArguments, extra: dict[str, Any]) -> StackPlan:
    quadrotor(load_vehicle(arguments.vehicle))
    if arguments.sitl:
        refuse_firmware(arguments.sitl)
    rehearsed = {"axes_confirmed": True}
    return plan_vehicle("qball", arguments, extra, QballSettings(), "quad_figure_eight", rehearsed)


STACK = Stack(
    "the control stack on a Quanser QBall 2, with motion capture",
    QballArguments,
    plan_qball,
    {"qball_bridge": QballSettings},
)
