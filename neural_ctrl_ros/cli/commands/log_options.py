"""The options of every command that reads a log."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from enum import Enum
from functools import wraps
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from neural_ctrl_ros.logs.options import LogOptions

LOG_HELP = "A ROS 2 or ROS 1 bag, a run's folder, or a .tlog, .BIN, .ulg or .csv file."

_OPTIONS = {  # by field: flag, placeholder and help
    "vehicle": ("--vehicle", "NAME", "A shipped vehicle, or a vehicle file. Default: the log's."),
    "state": ("--state", "TOPIC", "Where the state is, if the log has several."),
    "reference": ("--reference", "TOPIC", "Likewise for the reference; 'none' for no reference."),
    "commands": ("--commands", "TOPIC", "Likewise for the commands."),
    "mapping": ("--mapping", "FILE", "The columns, units and frames of a CSV file."),
    "start": ("--start", "SECONDS", "Leave out what is earlier on the report's time axis."),
    "end": ("--end", "SECONDS", "Leave out what is later."),
    "namespace": ("--namespace", "NAME", "Which vehicle: of a bag, or a .tlog's system id."),
    "pass_number": ("--pass", "N", "Which pass, where time goes back. Default: the longest."),
    "clock": ("--clock", None, "Which stamps of a bag."),
    "twist_frame": ("--twist-frame", None, "Of the velocities in a bag or a CSV file."),
    "hover_thrust": ("--hover-thrust", "SHARE", "PX4's thrust in hover. Default: the log's."),
    "thrust_curve": ("--thrust-curve", "SHARE", "Of PX4's rotors: 0 is linear, 1 quadratic."),
}


def with_log_options(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the command's parameter `options: LogOptions` as one option for each field."""

    @wraps(command)
    def expanded(**values: Any) -> None:
        given = {name: values.pop(name) for name in _OPTIONS}
        plain = {name: v.value if isinstance(v, Enum) else v for name, v in given.items()}
        command(**values, options=LogOptions(**plain))

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "options"]
    added = [_parameter(field.name, field.type, field.default) for field in fields(LogOptions)]
    expanded.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    expanded.__annotations__ = {p.name: p.annotation for p in (*own, *added)}
    return expanded


def _parameter(name: str, kind: Any, default: Any) -> inspect.Parameter:
    flag, placeholder, text = _OPTIONS[name]
    if get_origin(kind) is Literal:  # typer 0.12 offers the choices of an Enum only
        enum: Any = Enum
        kind = enum(name, {choice: choice for choice in get_args(kind)}, type=str)
    annotation = Annotated[kind, typer.Option(flag, metavar=placeholder, help=text)]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
