"""The stacks by name, and their arguments as `ros2 launch` and `neural-ctrl up` give them."""

from difflib import get_close_matches
from importlib import import_module
from pkgutil import iter_modules

from neural_ctrl_ros.stacks import shipped
from neural_ctrl_ros.stacks.stack import Stack, StackPlan
from neural_ctrl_ros.stacks.texts import values_from
from neural_ctrl_ros.support.errors import InputError, unknown
from neural_ctrl_ros.support.settings import validated

STACK_NAMES = tuple(module.name for module in iter_modules(shipped.__path__))


def load_stack(name: str) -> Stack:
    if name not in STACK_NAMES:
        raise unknown("stack", name, STACK_NAMES)
    return import_module(f"{shipped.__name__}.{name}").STACK


def plan_stack(name: str, texts: dict[str, str]) -> StackPlan:
    """Check everything that can be checked before a node starts. Nothing is written."""
    stack = load_stack(name)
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
