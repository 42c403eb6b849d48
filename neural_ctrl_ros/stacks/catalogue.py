"""The stacks by name, and their arguments as `ros2 launch` and `neural-ctrl up` give them."""

from collections.abc import Callable
from difflib import get_close_matches
from typing import Any, NamedTuple

from neural_ctrl_ros.stacks.control import plan_control
from neural_ctrl_ros.stacks.sim import SimArguments, plan_sim
from neural_ctrl_ros.stacks.stack import StackArguments, StackPlan
from neural_ctrl_ros.stacks.texts import values_from
from neural_ctrl_ros.support.errors import InputError, unknown
from neural_ctrl_ros.support.settings import validated


class Stack(NamedTuple):
    summary: str
    arguments: type[StackArguments]
    plan: Callable[[Any, dict[str, Any]], StackPlan]


STACKS = {
    "control": Stack(
        "controller, imaginary world and trajectory node, for your own driver or simulator",
        StackArguments,
        plan_control,
    ),
    "sim": Stack("the same on the built-in simulator, flying a scenario", SimArguments, plan_sim),
}


def plan_stack(name: str, texts: dict[str, str]) -> StackPlan:
    """Check everything that can be checked before a node starts. Nothing is written."""
    if name not in STACKS:
        raise unknown("stack", name, STACKS)
    stack = STACKS[name]
    fields = stack.arguments.model_fields
    arguments = validated(stack.arguments, {k: v for k, v in texts.items() if k in fields}, name)
    extra = values_from({k: v for k, v in texts.items() if k not in fields})
    try:
        return stack.plan(arguments, extra)
    except InputError as error:
        for key in extra:
            close = get_close_matches(key.lower(), fields, n=1, cutoff=0.75)
            if f"unknown name '{key}'" in str(error) and "did you mean" not in str(error):
                fix = f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(fields)}"
                raise InputError(f"{name}: unknown argument '{key}': {fix}") from None
        raise
