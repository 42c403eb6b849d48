"""call and set."""

from enum import Enum
from typing import Annotated

import typer

from neural_ctrl_ros.cli.commands.options import Json

Namespace = Annotated[str, typer.Option(help="The stack's namespace. Default: the root.")]
Wait = Annotated[float, typer.Option(min=0, max=600, help="Seconds to look for the node.")]


class Truth(str, Enum):
    true = "true"
    false = "false"


def call(
    service: Annotated[str, typer.Argument(help="Such as engage, land or trajectory/start.")],
    value: Annotated[Truth | None, typer.Argument(metavar="[true|false]")] = None,
    namespace: Namespace = "",
    wait: Wait = 10.0,
    json: Json = False,
) -> None:
    """Call a service of a running stack. The exit status is 1 if it refuses.

    \b
    Examples:
      neural-ctrl call engage true
      neural-ctrl call trajectory/start --namespace rehearsal
      neural-ctrl call controller/clear
    """
    from neural_ctrl_ros.cli.operate import run_call

    run_call(service, None if value is None else value is Truth.true, namespace, wait, json)


def set_parameters(
    assignments: Annotated[list[str], typer.Argument(metavar="KEY=VALUE...")],
    node: Annotated[str, typer.Option(help="Whose parameters they are.")] = "controller",
    namespace: Namespace = "",
    wait: Wait = 10.0,
    json: Json = False,
) -> None:
    """Change parameters of a running stack: all of them at once, or none.

    \b
    Examples:
      neural-ctrl set authority=limited
      neural-ctrl set position.kp=3 position.kd=2.5 --namespace rov
      neural-ctrl set path=circle --node trajectory
    """
    from neural_ctrl_ros.cli.operate import run_set

    run_set(assignments, node, namespace, wait, json)


COMMANDS = {"call": call, "set": set_parameters}
