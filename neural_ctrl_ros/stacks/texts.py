"""Values that arrive as text, on a command line or in a ROS parameter."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from neural_ctrl_ros.support.errors import InputError
from neural_ctrl_ros.support.files import parse_yaml
from neural_ctrl_ros.trajectories.paths import load_path, shape_from
from neural_ctrl_ros.trajectories.shapes import Shape


def split_assignments(texts: Iterable[str], sign: str) -> dict[str, str]:
    assignments: dict[str, str] = {}
    for text in texts:
        name, found, value = text.partition(sign)
        if not found or not name:
            raise InputError(f"'{text}' should read name{sign}value")
        if assignments.setdefault(name, value) != value:
            raise InputError(f"'{name}' is given twice")
    return assignments


def values_from(texts: dict[str, str]) -> dict[str, Any]:
    return {name: parse_yaml(text, name) for name, text in texts.items()}


def mapping_from_text(text: str, source: str) -> dict[str, Any]:
    content = parse_yaml(text, source)
    if not isinstance(content, dict):
        raise InputError(f"{source} is '{text}': should read {{name: value, ...}}")
    return content


def path_from_text(text: str) -> Shape:
    """A name, a file, or the entries themselves in braces."""
    if text.lstrip().startswith("{"):
        return shape_from(mapping_from_text(text, "path"), Path(), "path")
    return load_path(text)


def under(prefix: str, values: dict[str, Any]) -> dict[str, Any]:
    """Take the names that start with `prefix` out of `values`, and return them without it."""
    names = [name for name in values if name.startswith(prefix)]
    return {name.removeprefix(prefix): values.pop(name) for name in names}
